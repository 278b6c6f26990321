#include "models/gpu/engine/execution/access_shape.h"

#include <algorithm>
#include <bit>
#include <cstring>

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
constexpr uint32_t kMostMisses = 16;

/// A word for each lane. As a mask of lanes it says which of them have something in common with that one.
using Words = uint32_t __attribute__((ext_vector_type(kWarpSize)));
using Flags = bool __attribute__((ext_vector_type(kWarpSize)));

constexpr Words kLane = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
constexpr uint32_t kLineBits = kLineBytes - 1;

template <typename Comparison>
[[gnu::always_inline]] inline LaneMask lanesWhere(const Comparison& holds) {
  return __builtin_bit_cast(LaneMask, __builtin_convertvector(holds < 0, Flags));
}

/// Sorts lanes into classes by the bits of their addresses, a bit at a time and all lanes at once.
class Classes {
 public:
  Classes(const AccessPattern& pattern, int32_t lowest) : lanes_(pattern.lanes) {
    // Whole lines are added so that none is negative, which would make all high bits vary.
    const uint32_t first = pattern.phase - (lowest & ~kLineBits);
    std::memcpy(&offsets_, pattern.deltas.data(), sizeof offsets_);
    offsets_ += first;
    varying_ = __builtin_reduce_or(offsets_ ^ first);
  }

  const Words& offsets() const { return offsets_; }

  /// Keeps, of each lane's peers, those that agree with it in these bits.
  void narrow(Words& peers, uint32_t bits) const {
    for (const uint32_t bit : Lanes(bits & varying_)) {
      const auto isSet = (offsets_ & (1U << bit)) != 0;
      peers &= __builtin_convertvector(isSet, Words) ^ ~lanesWhere(isSet);
    }
  }

  /// The first lane of each class.
  LaneMask leaders(const Words& peers) const {
    return lanesWhere((peers & ((Words(1) << kLane) - 1)) == 0) & lanes_;
  }

 private:
  Words offsets_;
  LaneMask lanes_;
  uint32_t varying_;
};

struct Passes {
  uint32_t taken = 0;
  uint32_t least = 0;
};

/// The warp is served `width` lanes at a time, and each part takes a pass for each word of its busiest bank.
Passes countPasses(const Classes& classes, const Words& sameBank, const Words& sameWord, uint32_t width) {
  const LaneMask firstPart = ptx::kAllLanes >> (kWarpSize - width);
  const Words part = Words(firstPart) << (kLane & ~(width - 1));
  const LaneMask words = classes.leaders(sameWord & part);
  const Words depth = __builtin_elementwise_popcount(sameBank & part & words);
  Passes passes;
  for (uint32_t first = 0; first < kWarpSize; first += width) {
    const uint32_t taken =
        __builtin_reduce_max(depth & __builtin_convertvector(part == firstPart << first, Words));
    passes.taken += taken;
    passes.least += taken != 0 ? 1 : 0;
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

void countBanks(AccessShape& shape, const Classes& classes, const Words& sameLine) {
  const uint32_t unit = std::max<uint32_t>(shape.bytes, kBankBytes);
  Words sameBank = shape.lanes;
  classes.narrow(sameBank, kLineBits & ~(unit - 1));
  Words same = sameBank & sameLine;
  const uint32_t width = kBanks * kBankBytes / unit;
  const Passes passes = countPasses(classes, sameBank, same, width);
  shape.passes = passes.taken;
  shape.bankConflicts = passes.taken - passes.least;
  // Two parts of a wide access go together when neighbouring lanes ask for one address.
  if (width < kWarpSize && (sharesWithNeighbour(shape, 1) || sharesWithNeighbour(shape, 2)))
    shape.passes = std::min(passes.taken, countPasses(classes, sameBank, same, 2 * width).taken);

  classes.narrow(same, unit - 1);
  shape.addresses = std::popcount(classes.leaders(same));
  shape.collisions = shape.addresses == std::popcount(shape.lanes)
                         ? 1
                         : __builtin_reduce_max(__builtin_elementwise_popcount(same));
}

void countLines(AccessShape& shape, const Classes& classes, const Words& sameLine) {
  const Words sectorOf = (classes.offsets() & kLineBits) / kSectorBytes;
  Words sectors = 0;
  for (uint32_t sector = 0; sector < kLineBytes / kSectorBytes; ++sector)
    sectors |=
        __builtin_convertvector((sameLine & lanesWhere(sectorOf == sector)) != 0, Words) & (1U << sector);
  std::array<uint32_t, kWarpSize> sectorsOf;
  std::memcpy(sectorsOf.data(), &sectors, sizeof sectors);
  uint32_t lines = 0;
  uint32_t count = 0;
  for (const uint32_t lane : Lanes(classes.leaders(sameLine))) {
    shape.lines[lines++] = {(shape.deltas[lane] + shape.phase) >> std::countr_zero(kLineBytes),
                            sectorsOf[lane]};
    count += std::popcount(sectorsOf[lane]);
  }
  shape.lineCount = lines;
  shape.sectors = count;
}

void findRuns(AccessShape& shape, const Words& offsets) {
  const Words steps =
      offsets - __builtin_shufflevector(offsets, offsets, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
                                        15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  const LaneMask follows = lanesWhere(steps == shape.bytes) & shape.lanes & shape.lanes << 1;
  const LaneMask repeats = lanesWhere(steps == 0);
  const LaneMask firsts = shape.lanes & ~follows;
  shape.runCount = std::popcount(firsts);
  AccessShape::Run* run = shape.runArray.data();
  for (const uint32_t first : Lanes(shape.runCount <= AccessShape::kMostRuns ? firsts : 0))
    *run++ = {static_cast<uint8_t>(first), static_cast<uint8_t>(1 + std::countr_one(follows >> first >> 1))};
  shape.uniformOctets = shape.consecutiveOctets = 0;
  for (uint32_t octet = 0; octet < kWarpSize / AccessShape::kOctet; ++octet) {
    const LaneMask afterFirst = 0xFEU << (octet * AccessShape::kOctet);
    shape.uniformOctets |= uint32_t{(repeats & afterFirst) == afterFirst} << octet;
    shape.consecutiveOctets |= uint32_t{(follows & afterFirst) == afterFirst} << octet;
  }
}

/// Sets all but `isKept`.
void workOut(const AccessPattern& pattern, AccessShape& shape) {
  static_cast<AccessPattern&>(shape) = pattern;
  int32_t lowest = 0;
  int32_t highest = 0;
  uint32_t lowBits = 0;
  for (const int32_t delta : pattern.deltas) {
    lowest = std::min(lowest, delta);
    highest = std::max(highest, delta);
    lowBits |= delta;
  }
  shape.begin = lowest;
  shape.end = int64_t{highest} + pattern.bytes;
  shape.isAligned = (lowBits & (pattern.bytes - 1)) == 0;
  const Classes classes(pattern, lowest);
  Words sameLine = pattern.lanes;
  classes.narrow(sameLine, ~kLineBits);
  findRuns(shape, classes.offsets());
  countBanks(shape, classes, sameLine);
  countLines(shape, classes, sameLine);
  shape.isDense = shape.end - shape.begin == shape.addresses * pattern.bytes;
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
  AccessShape shape = {};
  workOut(pattern, shape);
  return shape;
}

const AccessShape& ShapeCache::search(uint32_t site, const AccessPattern& pattern) {
  Site& user = sites_[site];
  const bool isFull = user.shapesKept == kMostShapesOfSite || shapes_.size() == kMostShapes;
  // Where addresses come from data, it is seldom worth looking.
  if (user.misses < kMostMisses || user.misses % kMostMisses == 0) {
    const uint32_t hash = hashOf(pattern);
    const auto found = byHash_.find(hash);
    if (found != byHash_.end() && pattern == *found->second) {
      user.misses = 0;
      return *(user.last = found->second);
    }
    if (!isFull) {
      ++user.shapesKept;
      AccessShape& shape = shapes_.emplace_back(shapeOf(pattern));
      shape.isKept = true;
      return *(user.last = byHash_[hash] = &shape);
    }
  }
  ++user.misses;
  workOut(pattern, scratch_);
  return scratch_;
}

}  // namespace tilegauge::gpu
