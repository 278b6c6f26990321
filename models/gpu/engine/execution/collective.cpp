#include "models/gpu/engine/execution/collective.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::Action;
using ptx::kWarpSize;
using ptx::laneBit;
using ptx::LaneMask;
using ptx::Lanes;

/// All sources are read before any result is written, as the two may be one register.
struct Meeting {
  LaneMask present = 0;
  /// The mask that each lane gave, less the lanes that are not here.
  LaneArray<uint32_t> members;
  LaneArray<uint64_t> values;
  LaneArray<uint64_t> results;
  LaneMask predicates = 0;
  /// Entries of `undefined` and `undefinedResults` are set only for these lanes.
  LaneMask undefinedLanes = 0;
  LaneMask undefinedResultLanes = 0;
  std::array<Undefined, kWarpSize> undefined;
  std::array<Undefined, kWarpSize> undefinedResults;

  void taint(uint32_t lane, Undefined value) {
    undefinedResultLanes |= value ? laneBit(lane) : 0;
    undefinedResults[lane] = value;
  }
};

void gather(const Issue& part, Meeting& meeting) {
  const auto sources = part.step.sources;
  const uint32_t* members = part.frame.lanesOf<uint32_t>(sources[0]);
  for (const uint32_t lane : Lanes(part.active)) {
    meeting.members[lane] = members[lane] & meeting.present;
    meeting.values[lane] = sources.size() > 1 ? part.frame.read(sources[1], lane) : 0;
  }
  if (sources.size() == 1) return;
  const LaneMask undefined = part.frame.undefined.lanes(sources[1]) & part.active;
  meeting.undefinedLanes |= undefined;
  for (const uint32_t lane : Lanes(undefined))
    meeting.undefined[lane] = part.frame.undefined.at(sources[1], lane);
}

void scatter(const Issue& part, const Meeting& meeting) {
  const auto results = part.step.results;
  for (const uint32_t lane : Lanes(part.active)) part.frame.write(results[0], lane, meeting.results[lane]);
  if (results.size() > 1) part.frame.blend(results[1], &meeting.predicates, part.active);
  for (const Operand result : results) part.frame.undefined.define(result, part.active);
  for (const uint32_t lane : Lanes(meeting.undefinedResultLanes & part.active)) {
    const Undefined value = meeting.undefinedResults[lane];
    part.frame.undefined.set(results[0], lane, value);
    if (part.step.action == Action::Match) part.frame.undefined.set(results[1], lane, {1, value.origin});
  }
}

/// The lane that a shuffle reads, or -1 if that is outside the lane's segment.
int sourceLane(ptx::ShuffleMode mode, int lane, uint32_t b, uint32_t c) {
  const int offset = b % kWarpSize;
  const int segment = (c >> 8) % kWarpSize;
  const int bound = (lane & segment) | (c % kWarpSize & ~segment);
  if (mode == ptx::ShuffleMode::Up) return lane - offset >= bound ? lane - offset : -1;
  int source = (lane & segment) | (offset & ~segment);
  if (mode != ptx::ShuffleMode::Index)
    source = mode == ptx::ShuffleMode::Down ? lane + offset : lane ^ offset;
  return source <= bound ? source : -1;
}

void shuffle(const Issue& part, Meeting& meeting) {
  const auto mode = static_cast<ptx::ShuffleMode>(part.step.instruction->variant);
  const auto sources = part.step.sources;
  const uint32_t* b = part.frame.lanesOf<uint32_t>(sources[2]);
  const uint32_t* c = part.frame.lanesOf<uint32_t>(sources[3]);
  Block& block = part.warp.block;
  for (const uint32_t lane : Lanes(part.active)) {
    const int found = sourceLane(mode, lane, b[lane], c[lane]);
    const uint32_t source = found < 0 ? lane : found;
    meeting.predicates |= LaneMask{found >= 0} << lane;
    meeting.results[lane] = ptx::hasLane(meeting.present, source) ? meeting.values[source] : 0;
    if (ptx::hasLane(meeting.undefinedLanes, source)) meeting.taint(lane, meeting.undefined[source]);
    if (!ptx::hasLane(meeting.members[lane], source) && block.launch.checksValues) {
      meeting.taint(lane,
                    {lowBits(32),
                     block.addOrigin(
                         {Origin::Kind::AbsentLane, part.step.site, part.thread(lane), {.offset = source}})});
    }
  }
  for (const Operand steering : sources.subspan(2)) {
    for (const uint32_t lane : Lanes(part.frame.undefined.lanes(steering) & part.active)) {
      meeting.taint(lane, {lowBits(32), part.frame.undefined.at(steering, lane).origin});
    }
  }
}

LaneMask lanesHolding(const Meeting& meeting, LaneMask members, uint64_t value) {
  LaneMask holding = 0;
  for (const uint32_t lane : Lanes(members)) holding |= LaneMask{meeting.values[lane] == value} << lane;
  return holding;
}

struct Outcome {
  uint64_t value = 0;
  bool predicate = false;
  /// The lanes that get the same.
  LaneMask lanes = 0;
};

uint64_t vote(ptx::VoteMode mode, LaneMask ayes, LaneMask members) {
  if (mode == ptx::VoteMode::Ballot) return ayes;
  const bool all = ayes == members;
  if (mode == ptx::VoteMode::All) return all ? 1 : 0;
  return (mode == ptx::VoteMode::Any ? ayes != 0 : all || ayes == 0) ? 1 : 0;
}

Outcome reduce(const ptx::Instruction& instruction, const Meeting& meeting, uint32_t lane) {
  const LaneMask members = meeting.members[lane];
  switch (instruction.action) {
    case Action::Vote:
      return {
          vote(static_cast<ptx::VoteMode>(instruction.variant), lanesHolding(meeting, members, 1), members),
          false, members};
    case Action::Match: {
      const LaneMask peers = lanesHolding(meeting, members, meeting.values[lane]);
      if (static_cast<ptx::MatchMode>(instruction.variant) == ptx::MatchMode::Any)
        return {peers, false, peers};
      return {peers == members ? members : 0, peers == members, members};
    }
    case Action::Redux: {
      uint64_t total = meeting.values[lane];
      for (const uint32_t other : Lanes(members & ~laneBit(lane)))
        total = instruction.combine(total, meeting.values[other], 0) & lowBits(32);
      return {total, false, members};
    }
    default: return {ptx::firstLane(members), lane == ptx::firstLane(members), laneBit(lane)};
  }
}

/// A ballot keeps each lane's doubt in its own bit, and one defined vote can decide `any` or `all`.
uint64_t undefinedBits(const ptx::Instruction& instruction, const Meeting& meeting, LaneMask members) {
  const LaneMask doubtful = meeting.undefinedLanes & members;
  if (instruction.action != Action::Vote) return lowBits(32);
  const auto mode = static_cast<ptx::VoteMode>(instruction.variant);
  if (mode == ptx::VoteMode::Ballot) return doubtful;
  return mode != ptx::VoteMode::Uniform &&
                 lanesHolding(meeting, members & ~doubtful, mode == ptx::VoteMode::Any ? 1 : 0) != 0
             ? 0
             : 1;
}

void combine(const Issue& part, Meeting& meeting) {
  const ptx::Instruction& instruction = *part.step.instruction;
  for (LaneMask left = part.active; left != 0;) {
    const uint32_t first = ptx::firstLane(left);
    const LaneMask members = meeting.members[first];
    const Outcome outcome = reduce(instruction, meeting, first);
    const LaneMask doubtful = meeting.undefinedLanes & members;
    const Undefined undefined = doubtful == 0 ? Undefined{}
                                              : Undefined{undefinedBits(instruction, meeting, members),
                                                          meeting.undefined[ptx::firstLane(doubtful)].origin};
    for (const uint32_t lane : Lanes(outcome.lanes & left)) {
      if (meeting.members[lane] != members) continue;
      meeting.results[lane] = outcome.value;
      meeting.predicates |= LaneMask{outcome.predicate} << lane;
      meeting.taint(lane, undefined);
      left &= ~laneBit(lane);
    }
  }
}

void meet(std::span<const Issue> parts) {
  Warp& warp = parts.front().warp;
  Meeting meeting;
  for (const Issue& part : parts) meeting.present |= part.active;
  for (const Issue& part : parts) gather(part, meeting);
  const bool isBarrier = parts.front().step.action == Action::WarpBarrier;
  for (LaneMask left = warp.block.launch.checksValues ? meeting.present : 0; left != 0;) {
    const LaneMask members = meeting.members[ptx::firstLane(left)];
    isBarrier ? synchronizeLanes(warp, members) : shareKnowledge(warp, members);
    left &= ~members;
  }
  if (isBarrier) return;
  for (const Issue& part : parts)
    part.step.action == Action::Shuffle ? shuffle(part, meeting) : combine(part, meeting);
  for (const Issue& part : parts) scatter(part, meeting);
}

/// The lanes of a waiting path that execute the same kind of collective as `model`, with this mask.
LaneMask lanesJoining(const Warp& warp, const Path& path, const Step& model, LaneMask mask) {
  const Step& step = warp.block.launch.code.steps[path.step];
  if (path.state != Path::State::AtCollective || step.action != model.action ||
      step.instruction->variant != model.instruction->variant)
    return 0;
  LaneMask joining = 0;
  for (const uint32_t lane : Lanes(path.lanes))
    joining |= LaneMask{path.frame->read(step.sources[0], lane) == mask} << lane;
  return joining;
}

bool completeOne(Warp& warp, const Step& model, LaneMask mask) {
  LaneMask come = 0;
  for (const Path& path : warp.paths) come |= lanesJoining(warp, path, model, mask);
  if ((mask & warp.alive & ~come) != 0) return false;
  const auto waiting = warp.takeAll(Path::State::AtCollective);
  std::vector<Issue> parts;
  for (Path path : waiting) {
    Path joining = path;
    joining.lanes &= come;
    path.lanes &= ~come;
    if (path.lanes != 0) warp.place(path);
    if (joining.lanes == 0) continue;
    parts.push_back({warp, *path.frame, warp.block.launch.code.steps[path.step], joining.lanes});
    ++joining.step;
    joining.state = Path::State::Ready;
    warp.place(joining);
  }
  meet(parts);
  // Other paths took part, so the trip says nothing about the next one.
  noteChange(warp);
  return true;
}

}  // namespace

LaneMask membersOf(const Warp& warp, const Path& path) {
  LaneMask members = 0;
  for (const uint32_t lane : Lanes(path.lanes))
    members |= path.frame->read(warp.block.launch.code.steps[path.step].sources[0], lane);
  return members;
}

bool tryCollective(const Issue& issue) {
  const uint32_t* masks = issue.frame.lanesOf<uint32_t>(issue.step.sources[0]);
  LaneMask named = 0;
  LaneMask namingSelf = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    named |= ptx::hasLane(issue.active, lane) ? masks[lane] : 0;
    namingSelf |= masks[lane] & laneBit(lane);
  }
  if (const LaneMask absent = issue.active & ~namingSelf) {
    const uint32_t lane = ptx::firstLane(absent);
    issue.warp.block.launch.reporter.fault(
        "gpu.member-mask", issue, lane,
        fmt::format("is lane {}, which its member mask {:#010x} leaves out", lane, masks[lane]));
  }
  if ((named & issue.warp.alive & ~issue.active) != 0) return false;
  if (issue.step.movesValues) meet({&issue, 1});
  return true;
}

bool completeCollectives(Warp& warp) {
  for (const Path& path : warp.paths) {
    if (path.state != Path::State::AtCollective) continue;
    const Step& step = warp.block.launch.code.steps[path.step];
    for (LaneMask left = path.lanes; left != 0;) {
      const LaneMask mask = path.frame->read(step.sources[0], ptx::firstLane(left));
      if (completeOne(warp, step, mask)) return true;
      left &= ~lanesJoining(warp, path, step, mask);
    }
  }
  return false;
}

}  // namespace tilegauge::gpu
