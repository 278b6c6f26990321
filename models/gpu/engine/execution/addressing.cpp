#include "models/gpu/engine/execution/addressing.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/base/text.h"
#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::kWarpSize;
using ptx::LaneMask;
using ptx::Lanes;
using ptx::Space;

/// Lanes further apart than this become separate targets.
constexpr int64_t kWidestDelta = int64_t{1} << 30;

[[noreturn]] void fault(const char* rule, const Issue& issue, uint32_t lane, const std::string& where) {
  const char* verb = issue.step.action == ptx::Action::Load ? "reads" : "writes";
  issue.warp.block.launch.reporter.fault(
      rule, issue, lane, fmt::format("{} {} at {}", verb, counted(issue.step.bytes, "byte"), where));
}

[[noreturn]] void faultOutside(const Issue& issue, uint32_t lane, const Region* region, uint64_t address) {
  if (region == nullptr) {
    const char* why = ptx::windowOf(address) == 0 ? "a null or truncated pointer" : "which is in no buffer";
    if (ptx::windowOf(address) == ptx::kSharedWindow)
      why = "a shared address, which names no shared variable here";
    fault("out-of-bounds", issue, lane, fmt::format("address {:#x}, {}", address, why));
  }
  const Place place = {region, nullptr, static_cast<int64_t>(address - region->address)};
  if (region->isFreed) fault("out-of-bounds", issue, lane, describe(place) + " that has been freed");
  const uint64_t bytes = region->storage.size() - region->lead;
  const std::string size =
      region->elementBytes != 0 ? counted(bytes / region->elementBytes, "element") : counted(bytes, "byte");
  fault("out-of-bounds", issue, lane,
        fmt::format("{}, {} its {}", describe(place),
                    place.offset < region->lead ? "before the start of" : "past the end of", size));
}

[[noreturn]] void faultMisaligned(const Issue& issue, uint32_t lane, const Place& place, uint64_t address) {
  const uint32_t size = issue.step.bytes;
  fault("misaligned", issue, lane,
        fmt::format("{}, whose address is {} past a multiple of {}", describe(place), address % size, size));
}

/// Returns whether the lanes are near enough to each other.
template <typename Address>
bool takeDeltas(const Address* addresses, bool wraps, AccessPattern& pattern) {
  const Address first = addresses[ptx::firstLane(pattern.lanes)];
  Address far = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Address delta = (addresses[lane] - first) & (Address{0} - ((pattern.lanes >> lane) & 1));
    pattern.deltas[lane] = static_cast<int32_t>(delta);
    far |= delta + kWidestDelta;
  }
  return (wraps ? static_cast<uint32_t>(far) : far) < 2 * kWidestDelta;
}

const AccessShape* findShape(const Issue& issue, LaneMask lanes, const Region& region, uint64_t offset) {
  AccessPattern pattern;
  pattern.lanes = lanes;
  pattern.bytes = issue.step.bytes;
  pattern.phase = offset % (region.space == Space::Shared ? 4 : kLineBytes);
  const Operand address = issue.step.sources[0];
  const bool isNear = address.width == ptx::Width::Word
                          ? takeDeltas(issue.frame.lanesOf<uint32_t>(address), true, pattern)
                          : takeDeltas(issue.frame.lanesOf<uint64_t>(address),
                                       issue.memory().space == Space::Shared, pattern);
  return isNear ? &issue.warp.block.launch.shapes.find(issue.step.site, pattern) : nullptr;
}

LaneMask lanesWithin(const Issue& issue, LaneMask lanes, const Region& region, int64_t firstOffset) {
  LaneMask within = 0;
  for (const uint32_t lane : Lanes(lanes)) {
    const auto offset = static_cast<int64_t>(genericAddress(issue, lane) - region.address);
    const bool isNear = offset > firstOffset - kWidestDelta && offset < firstOffset + kWidestDelta;
    if (isNear && region.holds(offset, offset + issue.step.bytes)) within |= ptx::laneBit(lane);
  }
  return within;
}

/// The variable that holds an offset or, failing that, the nearest before it or the first.
const CodeRoutine::Variable* variableNear(const Frame& frame, int32_t offset) {
  const std::vector<CodeRoutine::Variable>& variables = frame.routine->variables;
  if (variables.empty()) return nullptr;
  const auto after = std::ranges::upper_bound(variables, std::max(offset, 0), {}, [](const auto& variable) {
    return static_cast<int32_t>(variable.offset);
  });
  return &*(after - 1);
}

Frame* frameAt(Frame& top, uint32_t depth) {
  Frame* frame = &top;
  while (frame != nullptr && frame->depth != depth) frame = frame->parent;
  return frame;
}

}  // namespace

uint64_t genericAddress(const Issue& issue, uint32_t lane) {
  const Operand base = issue.step.sources[0];
  const ptx::MemoryOperation& memory = issue.memory();
  const uint64_t address =
      (base.bank == Operand::Bank::Variable ? issue.frame.addressOf(base) : issue.frame.read(base, lane)) +
      memory.offset;
  if (memory.space == Space::Shared)
    return ptx::startOfWindow(ptx::kSharedWindow) + static_cast<uint32_t>(address);
  if (memory.space == Space::Local)
    return ptx::startOfWindow(ptx::kLocalWindow) + static_cast<uint32_t>(address);
  return address;
}

LaneMask localLanes(const Issue& issue) {
  if (issue.memory().space != Space::Generic) return issue.memory().space == Space::Local ? issue.active : 0;
  LaneMask local = 0;
  for (const uint32_t lane : Lanes(issue.active))
    local |= LaneMask{ptx::windowOf(genericAddress(issue, lane)) == ptx::kLocalWindow} << lane;
  return local;
}

Region* findRegionNear(Block& block, uint64_t address) {
  if (ptx::windowOf(address) != ptx::kSharedWindow) return block.launch.memory.regionNear(address);
  return block.shared.empty() ? nullptr : &block.shared[block.launch.sharedLayout.nearest(address)];
}

Target resolve(const Issue& issue, LaneMask lanes) {
  const uint32_t first = ptx::firstLane(lanes);
  const uint32_t size = issue.step.bytes;
  const uint64_t address = genericAddress(issue, first);
  const Space space = issue.memory().space;
  const bool mayBeShared = space == Space::Shared || space == Space::Generic;
  Region* region = mayBeShared ? findRegionNear(issue.warp.block, address)
                               : issue.warp.block.launch.memory.regionNear(address);
  if (region == nullptr) faultOutside(issue, first, nullptr, address);
  const auto offset = static_cast<int64_t>(address - region->address);
  if (!region->holds(offset, offset + size)) {
    // A shared address below zero has wrapped.
    faultOutside(issue, first, region,
                 region->space == Space::Shared ? region->address + static_cast<int32_t>(offset) : address);
  }
  if (issue.step.action != ptx::Action::Load && !region->isWritable()) {
    fault("out-of-bounds", issue, first,
          describe({region, nullptr, offset}) + ", which a kernel cannot write");
  }

  const AccessShape* shape = findShape(issue, lanes, *region, offset);
  if (shape == nullptr || !region->holds(offset + shape->begin, offset + shape->end)) {
    shape = findShape(issue, lanesWithin(issue, lanes, *region, offset), *region, offset);
  }
  if ((offset & (size - 1)) != 0 || !shape->isAligned) {
    for (const uint32_t lane : Lanes(shape->lanes)) {
      const int64_t own = offset + shape->deltas[lane];
      if (own % size != 0) faultMisaligned(issue, lane, {region, nullptr, own}, own);
    }
  }
  return {*region, static_cast<uint64_t>(offset), *shape};
}

std::optional<LocalTarget> findLocal(Frame& top, uint64_t address, uint32_t size) {
  if (ptx::windowOf(address) != ptx::kLocalWindow) return std::nullopt;
  Frame* frame = frameAt(top, (static_cast<uint32_t>(address) >> Frame::kOffsetBits) - 1);
  const uint32_t offset = address & lowBits(Frame::kOffsetBits);
  const CodeRoutine::Variable* variable = frame == nullptr ? nullptr : variableNear(*frame, offset);
  if (variable == nullptr || offset + size > variable->offset + variable->bytes) return std::nullopt;
  return LocalTarget{*frame, *variable, offset};
}

LocalTarget resolveLocal(const Issue& issue, uint32_t lane) {
  const uint64_t address = genericAddress(issue, lane);
  const uint32_t size = issue.step.bytes;
  if (issue.step.action == ptx::Action::Atomic)
    fault("out-of-bounds", issue, lane, "a local address, where an atomic needs global or shared memory");
  if (const std::optional<LocalTarget> target = findLocal(issue.frame, address, size)) {
    if ((target->offset & (size - 1)) != 0) faultMisaligned(issue, lane, target->place(), address);
    return *target;
  }
  // Rounding up finds the frame of an index that is a little below zero too.
  const uint32_t nearest =
      (static_cast<uint32_t>(address) + (1U << (Frame::kOffsetBits - 2))) >> Frame::kOffsetBits;
  const auto offset = static_cast<int32_t>(static_cast<uint32_t>(address) - (nearest << Frame::kOffsetBits));
  const Frame* frame = frameAt(issue.frame, nearest - 1);
  const CodeRoutine::Variable* variable = frame == nullptr ? nullptr : variableNear(*frame, offset);
  if (variable == nullptr)
    fault("out-of-bounds", issue, lane,
          fmt::format("local address {:#x}, which is in no live variable", static_cast<uint32_t>(address)));
  fault("out-of-bounds", issue, lane,
        fmt::format("{}, outside its {}",
                    describe({nullptr, &variable->name, int64_t{offset} - variable->offset}),
                    counted(variable->bytes, "byte")));
}

}  // namespace tilegauge::gpu
