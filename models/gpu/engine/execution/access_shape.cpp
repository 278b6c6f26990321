#include "models/gpu/engine/execution/access_shape.h"

#include <algorithm>
#include <bit>

#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {
namespace {

using ptx::kWarpSize;
using ptx::LaneMask;
using ptx::Lanes;

constexpr uint32_t kBanks = 32;
constexpr uint32_t kBankBytes = 4;
/// An instruction whose addresses come from data would otherwise fill the cache.
constexpr uint32_t kMostShapesOfSite = 64;
constexpr size_t kMostShapes = 16384;

using Keys = std::array<int32_t, kWarpSize>;

LaneMask lanesWithKey(const Keys& keys, int32_t key) {
  LaneMask equal = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) equal |= LaneMask{keys[lane] == key} << lane;
  return equal;
}

/// Calls `visit` with each set of lanes that share a key.
template <typename Visit>
void forEachClass(const Keys& keys, LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const LaneMask same = lanesWithKey(keys, keys[ptx::firstLane(lanes)]) & lanes;
    visit(same);
    lanes &= ~same;
  }
}

Keys inUnitsOf(const AccessPattern& pattern, uint32_t unit) {
  Keys keys;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane)
    keys[lane] = (pattern.deltas[lane] + pattern.phase) >> std::countr_zero(unit);
  return keys;
}

struct Passes {
  uint32_t taken = 0;
  uint32_t least = 0;
};

/// The warp is served `width` lanes at a time, and each part takes a pass for each word of its busiest bank.
Passes countPasses(const AccessPattern& pattern, uint32_t width) {
  const uint32_t unit = std::max<uint32_t>(pattern.bytes, kBankBytes);
  const Keys units = inUnitsOf(pattern, unit);
  Passes passes;
  for (uint32_t first = 0; first < kWarpSize; first += width) {
    const LaneMask part = pattern.lanes & (ptx::kAllLanes >> (kWarpSize - width) << first);
    std::array<uint8_t, kBanks> words = {};
    forEachClass(units, part, [&](LaneMask same) {
      ++words[units[ptx::firstLane(same)] & (kBanks * kBankBytes / unit - 1)];
    });
    passes.taken += *std::ranges::max_element(words);
    passes.least += part != 0 ? 1 : 0;
  }
  return passes;
}

bool sharesWithNeighbour(const AccessPattern& pattern, uint32_t distance) {
  for (const uint32_t lane : Lanes(pattern.lanes)) {
    if (ptx::hasLane(pattern.lanes, lane ^ distance) &&
        pattern.deltas[lane] != pattern.deltas[lane ^ distance])
      return false;
  }
  return true;
}

void countBanks(AccessShape& shape) {
  const uint32_t width = kBanks * kBankBytes / std::max<uint32_t>(shape.bytes, kBankBytes);
  const Passes passes = countPasses(shape, width);
  shape.passes = passes.taken;
  shape.bankConflicts = passes.taken - passes.least;
  // Two parts of a wide access go together when neighbouring lanes ask for one address.
  if (width < kWarpSize && (sharesWithNeighbour(shape, 1) || sharesWithNeighbour(shape, 2))) {
    shape.passes = std::min(passes.taken, countPasses(shape, 2 * width).taken);
  }
}

void countLines(AccessShape& shape) {
  const Keys lines = inUnitsOf(shape, kLineBytes);
  const Keys sectors = inUnitsOf(shape, kSectorBytes);
  forEachClass(lines, shape.lanes, [&](LaneMask same) {
    AccessShape::Line& line = shape.lines[shape.lineCount++];
    line = {lines[ptx::firstLane(same)], 0};
    for (const uint32_t lane : Lanes(same))
      line.sectors |= 1U << (sectors[lane] & (kLineBytes / kSectorBytes - 1));
    shape.sectors += std::popcount(line.sectors);
  });
}

void findRuns(AccessShape& shape) {
  LaneMask follows = 0;
  LaneMask repeats = 0;
  for (uint32_t lane = 1; lane < kWarpSize; ++lane) {
    follows |= LaneMask{shape.deltas[lane] - shape.deltas[lane - 1] == shape.bytes} << lane;
    repeats |= LaneMask{shape.deltas[lane] == shape.deltas[lane - 1]} << lane;
  }
  follows &= shape.lanes & shape.lanes << 1;
  for (const uint32_t first : Lanes(shape.lanes & ~follows)) {
    shape.runArray[shape.runCount++] = {static_cast<uint8_t>(first),
                                        static_cast<uint8_t>(1 + std::countr_one(follows >> first >> 1))};
  }
  for (uint32_t octet = 0; octet < kWarpSize / AccessShape::kOctet; ++octet) {
    const LaneMask afterFirst = 0xFEU << (octet * AccessShape::kOctet);
    shape.uniformOctets |= uint32_t{(repeats & afterFirst) == afterFirst} << octet;
    shape.consecutiveOctets |= uint32_t{(follows & afterFirst) == afterFirst} << octet;
  }
}

uint32_t hashOf(const AccessPattern& pattern) {
  uint32_t hash = pattern.lanes * 0x9E3779B1U + (pattern.bytes << 8 | pattern.phase) * 0x85EBCA77U;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const uint32_t mixed = (pattern.deltas[lane] + lane * 0x27D4EB2FU) * 0xC2B2AE3DU;
    hash += mixed ^ (mixed >> 15);
  }
  return hash;
}

}  // namespace

AccessShape shapeOf(const AccessPattern& pattern) {
  AccessShape shape = {pattern};
  uint32_t lowBits = 0;
  for (const int32_t delta : pattern.deltas) lowBits |= delta;
  const auto [lowest, highest] = std::ranges::minmax(pattern.deltas);
  shape.begin = lowest;
  shape.end = int64_t{highest} + pattern.bytes;
  shape.isAligned = lowBits % pattern.bytes == 0;
  findRuns(shape);
  forEachClass(pattern.deltas, pattern.lanes, [&](LaneMask same) {
    ++shape.addresses;
    shape.collisions = std::max<int>(shape.collisions, std::popcount(same));
  });
  shape.isDense = shape.end - shape.begin == shape.addresses * pattern.bytes;
  countBanks(shape);
  countLines(shape);
  return shape;
}

const AccessShape& ShapeCache::search(uint32_t site, const AccessPattern& pattern) {
  Site& user = sites_[site];
  const uint32_t hash = hashOf(pattern);
  const auto found = byHash_.find(hash);
  if (found != byHash_.end() && pattern == *found->second) return *(user.last = found->second);
  if (user.shapesKept == kMostShapesOfSite || shapes_.size() == kMostShapes)
    return scratch_ = shapeOf(pattern);
  ++user.shapesKept;
  AccessShape& shape = shapes_.emplace_back(shapeOf(pattern));
  shape.isKept = true;
  return *(user.last = byHash_[hash] = &shape);
}

}  // namespace tilegauge::gpu
