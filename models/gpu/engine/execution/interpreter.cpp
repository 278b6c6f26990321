#include "models/gpu/engine/execution/interpreter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/base/error.h"
#include "models/gpu/engine/execution/calls.h"
#include "models/gpu/engine/execution/collective.h"
#include "models/gpu/engine/execution/gate.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/execution/memory_access.h"
#include "models/gpu/engine/execution/special_values.h"
#include "models/gpu/engine/execution/tensor_steps.h"
#include "models/gpu/engine/execution/undefined_flow.h"

namespace tilegauge::gpu {
namespace {

using ptx::Action;
using ptx::LaneMask;

constexpr uint64_t kInstructionsAhead = 256;
constexpr size_t kVisitsAhead = 64;
/// After this many trips of a polling loop, the warp's other lanes get a turn.
constexpr uint32_t kMostSelfishTrips = 64;
/// One warp may take this share of the step limit, or this many steps, so that a small endless loop ends
/// soon.
constexpr uint64_t kWarpShare = 40;
constexpr uint64_t kLeastWarpLimit = 50'000'000;

constexpr size_t kMostResults = 4;
constexpr size_t kMostSources = 6;

void compute(const Frame& frame, const Step& step, LaneMask active) {
  std::array<const void*, kMostSources> sources;
  std::array<void*, kMostResults> results;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < step.sources.size(); ++i) sources[i] = frame.at(step.sources[i]);
  if ((frame.isWhole(active) || step.ownsResults) && step.results.size() == 1) {
    results[0] = frame.at(step.results[0]);
    step.compute(results.data(), sources.data(), step.modifiers);
    return;
  }
  std::array<LaneArray<uint64_t>, kMostResults> scratch;
  for (size_t i = 0; i < kMostResults; ++i) results[i] = scratch[i].data();
  step.compute(results.data(), sources.data(), step.modifiers);
  for (size_t i = 0; i < step.results.size(); ++i) frame.blend(step.results[i], results[i], active);
}

void branchByIndex(const Issue& issue, Path path) {
  const std::vector<uint32_t>& targets = issue.step.instruction->targets;
  for (const uint32_t lane : ptx::Lanes(issue.active)) {
    const uint64_t index = issue.frame.read(issue.step.sources[0], lane);
    if (index >= targets.size()) {
      issue.warp.block.launch.reporter.fault(
          "out-of-bounds", issue, lane,
          fmt::format("branches to entry {} of a list of {} targets", index, targets.size()));
    }
    path.lanes = ptx::laneBit(lane);
    issue.warp.jump(path, targets[index]);
  }
}

class Interpreter {
 public:
  Interpreter(Warp& warp, Trace& trace)
      : warp_(warp), launch_(warp.block.launch), code_(launch_.code), trace_(trace) {}

  WarpState run(bool inOrder) {
    const uint64_t farEnough = warp_.instructions + kInstructionsAhead;
    Path path;
    // Whether `path` is out of the warp's list, and its next to run.
    bool hasPath = false;
    while (warp_.instructions < farEnough && trace_.visits.size() < kVisitsAhead) {
      if (!std::exchange(hasPath, false)) {
        const std::optional<Path> ready = warp_.takeReady();
        if (!ready) {
          if (!trace_.visits.empty()) break;
          if (warp_.alive == 0 || !(arriveAtBarrier(warp_) || gatherAligned(warp_))) return stop();
          continue;
        }
        path = *ready;
      }
      const CodeSegment& segment = code_.segments[path.segment];
      const bool isDue = trace_.visits.empty() && (inOrder || segment.turn == CodeSegment::Turn::OnTime);
      if (segment.turn != CodeSegment::Turn::Ahead && path.step == segment.firstStep && !isDue) {
        warp_.place(path);
        if (trace_.visits.empty()) return WarpState::NeedsTurn;
        break;
      }
      if (path.isAtLatch && !comeRound(path, segment)) continue;
      if (segment.isGated && path.step == segment.firstStep && !passGate(warp_, path)) continue;
      hasPath = runSegment(path, segment);
    }
    if (hasPath) warp_.place(path);
    checkStepLimit();
    return WarpState::Running;
  }

 private:
  WarpState stop() {
    if (warp_.alive != 0) {
      warp_.isBlocked = true;
      if (warp_.lanesIn(Path::State::Asleep) != 0) return WarpState::Spinning;
      return warp_.lanesIn(Path::State::AtGate) != 0 ? WarpState::AtEvent : WarpState::AtBarrier;
    }
    if (!std::exchange(warp_.hasExited, true)) warp_.block.dismiss(warp_);
    return WarpState::Exited;
  }

  /// Returns whether the path goes on now.
  bool comeRound(Path& path, const CodeSegment& header) {
    path.isAtLatch = false;
    path.rank = header.place.rank;
    if (!warp_.spin.passesUnwatched(header) && fallsAsleep(warp_, path)) return false;
    if (!header.polls || warp_.lanesIn(Path::State::Ready) == 0 || ++warp_.selfishTrips < kMostSelfishTrips)
      return true;
    warp_.selfishTrips = 0;
    path.turn = ++warp_.turns;
    warp_.place(path);
    return false;
  }

  void checkStepLimit() const {
    const uint64_t limit = launch_.options.stepLimit;
    const uint64_t warpLimit = std::max(limit / kWarpShare, kLeastWarpLimit);
    if (launch_.counters.warpInstructions <= limit && warp_.instructions <= warpLimit) return;
    const uint32_t site = code_.kernel.segments[trace_.visits.back().segment].end - 1;
    const std::string who = launch_.reporter.nameThread(warp_.block.index, warp_.firstThread());
    throw Unsupported(
        launch_.reporter.locate(site).front(),
        warp_.instructions > warpLimit
            ? fmt::format("the warp of {} is still running after {} instructions, its share of the step "
                          "limit (--step-limit)",
                          who, warpLimit)
            : fmt::format(
                  "the call is still running after {} warp instructions, the step limit (--step-limit)",
                  limit));
  }

  /// Returns whether the path is the next to run, and so has not been placed.
  bool runSegment(Path& path, const CodeSegment& segment) {
    const auto firstAccess = static_cast<uint32_t>(trace_.accesses.size());
    trace_.visits.push_back({path.segment, path.lanes, firstAccess});
    if (segment.accesses != 0) trace_.accesses.resize(firstAccess + segment.accesses);
    if (path.step == segment.firstStep) {
      warp_.instructions += segment.instructions;
      launch_.counters.warpInstructions += segment.instructions;
    }
    Frame& frame = *path.frame;
    const Step* end = code_.steps.data() + segment.endStep;
    for (const Step* step = code_.steps.data() + path.step; step != end; ++step) {
      if (!frame.undefined.any() && !warp_.holdsAccumulators) {
        step = runQuickSteps(frame, step, end, path.lanes, firstAccess);
        if (step == end) break;
      }
      const LaneMask active =
          step->guard ? path.lanes & (frame.predicate(step->guard) ^ step->guardFlip) : path.lanes;
      if (frame.undefined.any()) traceUndefined({warp_, frame, *step, active}, path.lanes);
      if (active == 0) continue;
      if (warp_.holdsAccumulators) checkAccumulators({warp_, frame, *step, active});
      if (step->action == Action::Compute) {
        compute(frame, *step, active);
      } else if (step->action >= Action::Load && step->action <= Action::Atomic) {
        accessMemory({warp_, frame, *step, active}, trace_.accesses[firstAccess + step->access],
                     trace_.lines);
      } else if (step->action == Action::Branch && active == path.lanes) {
        return goOn(path, step->instruction->targets.front());
      } else {
        Path taking = path;
        taking.lanes = active;
        taking.step = step - code_.steps.data();
        if (execute({warp_, frame, *step, active}, taking)) continue;
        path.lanes &= ~active;
        if (path.lanes == 0) return false;
      }
    }
    return goOn(path, path.segment + 1);
  }

  bool goOn(Path& path, uint32_t segment) { return warp_.goOn(path, segment, code_.segments[segment]); }

  /// For a frame in which all is defined. Returns the first step that has no quick way.
  const Step* runQuickSteps(Frame& frame, const Step* step, const Step* end, LaneMask lanes,
                            uint32_t firstAccess) {
    const bool isWhole = frame.isWhole(lanes);
    LaneArray<uint64_t> scratch;
    for (; step != end && step->form != Step::Form::Other; ++step) {
      const bool isDirect = isWhole || step->ownsResults;
      void* result = isDirect ? frame.at(step->output) : scratch.data();
      if (step->form == Step::Form::Simple) {
        const std::array<const void*, 3> sources = {frame.at(step->inputs[0]), frame.at(step->inputs[1]),
                                                    frame.at(step->inputs[2])};
        step->compute(&result, sources.data(), step->modifiers);
      } else if (!loadParameter({warp_, frame, *step, lanes}, result,
                                trace_.accesses[firstAccess + step->access])) {
        break;
      }
      if (!isDirect) frame.blend(step->output, scratch.data(), lanes);
    }
    return step;
  }

  /// Returns whether the active lanes go on to the next step. If not, it has placed them elsewhere.
  bool execute(const Issue& issue, Path& path) {
    if (issue.step.action >= Action::Multiply) return executeTogether(issue, path);
    switch (issue.step.action) {
      case Action::ReadSpecial:
      case Action::AddressOf:
      case Action::ActiveMask: readMachineState(issue); return true;
      case Action::Fence:
        if (launch_.checksValues)
          fence(issue, acquires(issue.memory().semantics), releases(issue.memory().semantics));
        return true;
      case Action::Sleep:
        trace_.visits.back().sleepNanoseconds =
            issue.frame.read(issue.step.sources[0], ptx::firstLane(issue.active));
        return true;
      case Action::Hint: return true;
      case Action::Branch: warp_.jump(path, issue.step.instruction->targets.front()); return false;
      case Action::IndexedBranch: branchByIndex(issue, path); return false;
      case Action::Call: call(issue, path); return false;
      case Action::Return: returnToCaller(issue, path); return false;
      case Action::Exit: exitThreads(issue); return false;
      case Action::Trap:
        launch_.reporter.fault("gpu.assertion", issue, ptx::firstLane(issue.active), "executes a trap");
      case Action::Barrier:
        path.state = Path::State::AtBarrier;
        warp_.place(path);
        return false;
      default:
        if (tryCollective(issue)) return true;
        path.state = Path::State::AtCollective;
        warp_.place(path);
        while (completeCollectives(warp_)) {
        }
        return false;
    }
  }

  bool executeTogether(const Issue& issue, Path& path) {
    if (lacksLanes(issue, trace_.visits.back().lanes)) {
      path.state = Path::State::AtAligned;
      warp_.place(path);
      return false;
    }
    executeTensorStep(issue, trace_, trace_.visits.back().firstAccess);
    return true;
  }

  Warp& warp_;
  KernelLaunch& launch_;
  const Code& code_;
  Trace& trace_;
};

}  // namespace

WarpState runWarp(Warp& warp, bool inOrder, Trace& trace) { return Interpreter(warp, trace).run(inOrder); }

}  // namespace tilegauge::gpu
