#include "models/gpu/engine/execution/memory_access.h"

#include <algorithm>
#include <bit>

#include "models/gpu/engine/execution/lane_transfer.h"
#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::Action;
using ptx::LaneMask;
using ptx::Lanes;
using ptx::Space;

bool isStrong(const Issue& issue) { return issue.memory().semantics != ptx::Semantics::Weak; }

LaneMask lanesStoringUndefined(const Issue& issue) {
  LaneMask lanes = 0;
  for (const Operand value : issue.step.sources.subspan(1)) lanes |= issue.frame.undefined.lanes(value);
  return lanes;
}

void load(const Issue& issue, const Target& target, DoubtfulReads& doubtful) {
  const LaneMask lanes = target.shape.lanes;
  loadLanes(issue, target);
  watchLanes(issue, target, lanes);
  if (!issue.warp.block.launch.checksValues) return;
  for (const uint32_t lane : Lanes(isStrong(issue) ? lanes : 0))
    observe(issue, lane, target.region, target.offsetOf(lane));
  checkReads(issue, target, lanes, doubtful);
  noteReads(issue, target, lanes);
}

void store(const Issue& issue, const Target& target) {
  const LaneMask lanes = target.shape.lanes;
  sim::Storage& storage = target.region.storage;
  ChangedBytes changed;
  announce(issue, target, storeLanes(issue, target, changed));
  if (!issue.warp.block.launch.checksValues) return;
  if (target.shape.isDense) storage.define(target.begin(), target.end());
  for (const uint32_t lane : Lanes(target.shape.isDense || storage.isAllDefined() ? 0 : lanes)) {
    storage.defineBytes(target.offsetOf(lane), target.shape.bytes);
  }
  for (const uint32_t lane : Lanes(lanesStoringUndefined(issue) & lanes)) {
    storeUndefined(issue, lane, storage, target.offsetOf(lane), target.region.space == Space::Global);
  }
  checkWrites(issue, target, lanes, changed);
  for (const uint32_t lane : Lanes(isStrong(issue) ? lanes : 0))
    publish(issue, lane, target.region, target.offsetOf(lane));
}

/// An exchange overwrites what was there. Any other atomic computes with it.
void defineCombined(const Issue& issue, const Target& target, uint32_t lane, const DoubtfulReads& doubtful) {
  sim::Storage& storage = target.region.storage;
  const uint64_t offset = target.offsetOf(lane);
  const bool isGlobal = target.region.space == Space::Global;
  if (const uint32_t bytes = storage.undefinedBytes(offset, target.shape.bytes)) {
    if (issue.step.instruction->statement->has("exch")) {
      storage.define(offset, offset + target.shape.bytes);
    } else if (isGlobal) {
      issue.warp.block.launch.reporter.undefinedUse(issue, lane, doubtful.reads[lane].origin, Use::Result);
      storage.define(offset, offset + target.shape.bytes);
    } else {
      storage.undefine(offset, bytes, doubtful.reads[lane].origin);
    }
  }
  if (ptx::hasLane(lanesStoringUndefined(issue), lane))
    storeUndefined(issue, lane, storage, offset, isGlobal);
}

/// Whether the atomic can do nothing to the checks but enter the history.
bool isOnlyHistory(const Issue& issue, const Region& region) {
  return issue.memory().elements == 1 && !passesKnowledge(issue, region) && region.storage.isAllDefined() &&
         !issue.frame.undefined.any() && region.flights == nullptr &&
         !issue.warp.block.launch.contested.isSealed();
}

void checkCombined(const Issue& issue, const Target& target, const ChangedBytes& changed, LaneMask altering,
                   DoubtfulReads& doubtful) {
  const bool isQuiet = isOnlyHistory(issue, target.region);
  for (LaneMask left = target.shape.lanes; left != 0; left &= left - 1) {
    if (isQuiet) left = joinAtomics(issue, target, left, altering);
    if (left == 0) break;
    const uint32_t lane = ptx::firstLane(left);
    const uint64_t offset = target.offsetOf(lane);
    observe(issue, lane, target.region, offset);
    checkReads(issue, target, ptx::laneBit(lane), doubtful);
    if (changed[lane] == 0 && target.region.storage.undefinedBytes(offset, target.shape.bytes) == 0) {
      noteReads(issue, target, ptx::laneBit(lane));
    } else {
      checkWrites(issue, target, ptx::laneBit(lane), changed);
    }
    defineCombined(issue, target, lane, doubtful);
    publish(issue, lane, target.region, offset);
  }
}

void combine(const Issue& issue, const Target& target, DoubtfulReads& doubtful) {
  ChangedBytes changed;
  const LaneMask altering = combineLanes(issue, target, changed);
  if (issue.warp.block.launch.checksValues) checkCombined(issue, target, changed, altering, doubtful);
  watchLanes(issue, target, altering == 0 ? target.shape.lanes : 0);
  announce(issue, target, altering);
}

/// Lets the host fetch what the lanes will touch side by side, and what the next warp probably will.
void warm(const Target& target) {
  constexpr uint32_t kFewLines = 4;
  Region& region = target.region;
  if (region.sparse) return;
  const std::byte* data = region.storage.data();
  if (target.shape.lineCount <= kFewLines) {
    const uint64_t bytes = target.end() - target.begin();
    if (!target.shape.isDense || target.end() + bytes > region.storage.size()) return;
    sim::warm(data + target.end(), bytes);
    if (region.history.keepsReads()) region.history.warm(target.end(), bytes);
    return;
  }
  // A small array stays in the host's cache.
  constexpr uint64_t kSmallBytes = 64 << 10;
  if (region.storage.size() <= kSmallBytes || !region.history.keepsReads()) return;
  for (const uint32_t lane : Lanes(target.shape.lanes)) {
    region.storage.warm(target.offsetOf(lane));
    region.history.warm(target.offsetOf(lane), 1);
  }
}

[[gnu::always_inline]] inline void record(const Issue& issue, const Target& target, Access& access,
                                          std::vector<LineAccess>& lines) {
  const AccessShape& shape = target.shape;
  KernelLaunch::Counters& counters = issue.warp.block.launch.counters;
  const Space space = target.region.space;
  if (access.lineCount == 0) access.space = space;
  access.passes += target.region.isWritable() ? shape.passes : shape.addresses;
  access.collisions = std::max(access.collisions, shape.collisions);
  if (space == Space::Shared) counters.sharedBankConflicts += shape.bankConflicts;
  if (target.region.hasPeers && target.region.owner != &issue.warp.block) {
    access.isRemote = 1;
    if (issue.warp.block.launch.checksValues)
      target.region.owner->tenancy.noteVisit(issue, ptx::firstLane(shape.lanes));
  }
  if (space != Space::Global) return;
  if (issue.step.action == Action::Load) counters.globalLoadSectors += shape.sectors;
  const uint64_t first = (target.region.physicalAddress + target.offset) / kLineBytes;
  for (const AccessShape::Line line : std::span(shape.lines).first(shape.lineCount))
    lines.push_back({first + line.line, line.sectors});
  access.lineCount += shape.lineCount;
}

/// Word i of all 32 stacks of a warp makes one line.
void recordLocal(const Issue& issue, const LocalTarget& target, uint32_t lane, Access& access,
                 std::vector<LineAccess>& lines) {
  constexpr uint64_t kFirstLine = uint64_t{1} << 40;
  constexpr uint64_t kLinesForCalls = 256;
  const Block& block = issue.warp.block;
  const uint64_t stride = (block.launch.code.routines.front().frameBytes / 4 + kLinesForCalls) | 1;
  const uint64_t first = kFirstLine + (block.seat * block.warps.size() + issue.warp.index) * stride +
                         (target.frame.stackBytes + target.offset) / 4;
  for (uint64_t line = first; line < first + (issue.step.bytes + 3) / 4; ++line) {
    auto found = std::find_if(lines.begin() + access.firstLine, lines.end(),
                              [&](const LineAccess& known) { return known.line == line; });
    if (found == lines.end()) found = lines.insert(found, {line, 0});
    found->sectors |= 1U << (lane * 4 / kSectorBytes);
  }
  access.lineCount = lines.size() - access.firstLine;
}

void accessLocal(const Issue& issue, const LocalTarget& target, uint32_t lane, DoubtfulReads& doubtful) {
  sim::Storage& storage = target.frame.locals;
  const uint64_t offset = target.frame.placeOf(target.offset, lane);
  std::byte* at = storage.data() + offset;
  if (issue.step.action == Action::Load) {
    loadLane(issue, lane, at);
    if (issue.warp.block.launch.checksValues)
      checkDefined(issue, lane, storage, offset, target.place(), doubtful);
    return;
  }
  // What a callee keeps in its own frame does not outlive a trip of its caller's loop.
  const auto& probe = issue.warp.spin.probe;
  if (storeLane(issue, lane, at) != 0 && probe && target.frame.depth <= probe->frame->depth)
    noteChange(issue.warp);
  storage.define(offset, offset + issue.step.bytes);
  if (issue.frame.undefined.any()) storeUndefined(issue, lane, storage, offset, false);
}

}  // namespace

void watchLanes(const Issue& issue, const Target& target, LaneMask lanes) {
  if (!issue.warp.spin.probe || !target.region.isWritable()) return;
  for (const uint32_t lane : Lanes(lanes))
    watch(issue.warp, target.region, target.offsetOf(lane), target.shape.bytes, issue.step.site);
}

void announce(const Issue& issue, const Target& target, LaneMask altering) {
  for (const uint32_t lane : Lanes(target.region.watched == nullptr ? 0 : target.shape.lanes))
    noteWrite(*target.region.watched, issue, lane, target.offsetOf(lane), target.shape.bytes);
  if (altering == 0) return;
  noteChange(issue.warp);
  for (const uint32_t lane : Lanes(target.region.sleepers.empty() ? 0 : altering))
    wakeSleepers(target.region, target.offsetOf(lane));
}

void recordTarget(const Issue& issue, const Target& target, Access& access, std::vector<LineAccess>& lines) {
  record(issue, target, access, lines);
}

bool loadParameter(const Issue& issue, void* result, Access& access) {
  KernelLaunch& launch = issue.warp.block.launch;
  const Step& step = issue.step;
  const uint64_t address = issue.frame.read(step.inputs[0], 0) + issue.memory().offset;
  Region* region = launch.memory.regionNear(address);
  if (region == nullptr || region->space != Space::Param || (address & (step.bytes - 1)) != 0) return false;
  const auto offset = static_cast<int64_t>(address - region->address);
  if (!region->holds(offset, offset + step.bytes)) return false;
  ++launch.sequence;
  const auto lanes = static_cast<uint8_t>(std::popcount(issue.active));
  access = {.space = Space::Param, .lanes = lanes, .passes = 1, .collisions = lanes};
  broadcast(step, region->storage.data() + offset, result);
  return true;
}

void accessMemory(const Issue& issue, Access& access, std::vector<LineAccess>& lines) {
  KernelLaunch& launch = issue.warp.block.launch;
  const Action action = issue.step.action;
  ++launch.sequence;
  access = {.space = Space::Local,
            .lanes = static_cast<uint8_t>(std::popcount(issue.active)),
            .firstLine = static_cast<uint32_t>(lines.size())};
  if (launch.checksValues && releases(issue.memory().semantics)) fence(issue, false, true);

  DoubtfulReads doubtful;
  const LaneMask local = localLanes(issue);
  for (const uint32_t lane : Lanes(local)) {
    const LocalTarget target = resolveLocal(issue, lane);
    if (!issue.memory().isCallParameter) recordLocal(issue, target, lane, access, lines);
    if (issue.step.movesValues) accessLocal(issue, target, lane, doubtful);
  }
  for (LaneMask left = issue.active & ~local; left != 0;) {
    const Target target = resolve(issue, left);
    left &= ~target.shape.lanes;
    record(issue, target, access, lines);
    if (!issue.step.movesValues) continue;
    if (target.region.space == Space::Global) warm(target);
    if (action == Action::Load) {
      load(issue, target, doubtful);
    } else if (action == Action::Store) {
      store(issue, target);
    } else {
      combine(issue, target, doubtful);
    }
  }
  doubtful.applyTo(issue);
}

}  // namespace tilegauge::gpu
