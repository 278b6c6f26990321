#include "models/ipu/engine/compute_sets.h"

#include <algorithm>
#include <utility>

#include "isa/ipu/wording.h"
#include "models/ipu/spec/step_cost.h"
#include "sim/progress.h"

namespace tilegauge::ipu {
namespace {

/// Less than this does not pay for waking a thread.
constexpr uint64_t kStepsOfAThread = 20'000;

void lower(std::atomic<size_t>& bound, size_t to) {
  for (size_t now = bound; to < now && !bound.compare_exchange_weak(now, to);) continue;
}

}  // namespace

/// What one thread works with.
struct ComputeSets::Member {
  Member(ComputeSets& sets, bool isCaller)
      : limit(0,
              [this, &sets, isCaller] {
                if (isCaller) sets.askCaller();
                if (item >= sets.firstVoid_) throw sim::Interrupted();
              }),
        runner(sets.schedule_, sets.hasValues_, sets.memories_, limit),
        landing(sets.schedule_.layouts) {}

  size_t item = 0;
  StepLimit limit;
  VertexRunner runner;
  Memories::Landing landing;
};

ComputeSets::ComputeSets(const Schedule& schedule, bool hasValues, Memories& memories, History& history,
                         StepLimit& limit, sim::Crew& crew, Verdict& verdict)
    : schedule_(schedule),
      hasValues_(hasValues),
      memories_(memories),
      history_(history),
      limit_(limit),
      crew_(crew),
      verdict_(verdict),
      members_(crew.threads()),
      lastSteps_(schedule.steps.size()) {
  memberAt(0);
}

ComputeSets::~ComputeSets() = default;

ComputeSets::Member& ComputeSets::memberAt(uint32_t index) {
  if (!members_[index]) members_[index] = std::make_unique<Member>(*this, index == 0);
  return *members_[index];
}

const Workers& ComputeSets::workers() const { return members_[0]->runner.workers(); }

void ComputeSets::gatherTallies() {
  for (const std::unique_ptr<Member>& member : std::span(members_).subspan(1)) {
    if (member) members_[0]->runner.workers().takeTalliesOf(member->runner.workers());
  }
}

void ComputeSets::run(uint32_t number, uint64_t expectedSteps, const Charge& charge, const Pulse& pulse) {
  const ScheduledStep& step = schedule_.steps[number];
  runs_.clear();
  for (auto first = step.vertices.begin(); first != step.vertices.end();) {
    const auto isElsewhere = [&](const PlacedVertex& other) {
      return other.vertex->tile != first->vertex->tile;
    };
    const auto last = std::find_if(first, step.vertices.end(), isElsewhere);
    runs_.push_back({.vertices = {std::exchange(first, last), last}});
  }
  pulse_ = &pulse;
  firstVoid_ = runs_.size();
  ended_ = 0;
  steps_ = 0;

  // Without values, one vertex's time stands for that of all later ones like it.
  const uint64_t steps = lastSteps_[number] == 0 ? expectedSteps : lastSteps_[number];
  crew_.share(
      runs_.size(), hasValues_ ? steps / kStepsOfAThread : 1,
      [this, &step](size_t item, uint32_t member) { return runTile(step, item, memberAt(member)); },
      [this] { askCaller(); });
  if (stop_) std::rethrow_exception(stop_);
  lastSteps_[number] = steps_ + kStepsOfATile * step.vertices.size();
  for (TileRun& run : runs_) takeUp(run, charge);
}

/// False if the call ends with this tile or an earlier one.
bool ComputeSets::runTile(const ScheduledStep& step, size_t item, Member& member) {
  TileRun& run = runs_[item];
  member.item = item;
  member.limit.follow(limit_);
  try {
    memories_.fetchFor(run.vertices.front().vertex->tile, member.landing);
    Supervisor supervisor(schedule_.spec);
    std::pair<uint64_t, const Vertex*> longest = {0, run.vertices.front().vertex};
    for (const PlacedVertex& placed : run.vertices) {
      const VertexCost cost = member.runner.run(step, placed, run.notes);
      supervisor.run(cost);
      if (cost.cycles > longest.first) longest = {cost.cycles, placed.vertex};
    }
    run.cost = {supervisor.cycles(), longest.second};
  } catch (...) {
    run.failure = std::current_exception();
    lower(firstVoid_, item + 1);
  }
  run.steps = member.limit.spent() - limit_.spent();
  run.lastSpentOn = member.limit.lastSpentOn();
  ++ended_;
  return (steps_ += run.steps) <= limit_.left() && item + 1 < firstVoid_;
}

void ComputeSets::askCaller() {
  try {
    if (!stop_) (*pulse_)(static_cast<double>(ended_) / static_cast<double>(runs_.size()));
  } catch (...) {
    stop_ = std::current_exception();
    firstVoid_ = 0;
  }
}

void ComputeSets::takeUp(TileRun& run, const Charge& charge) {
  if (run.steps > 0) limit_.count(run.steps, *run.lastSpentOn);
  for (Finding& warning : run.notes.warnings) report(verdict_, std::move(warning));
  for (const auto& [vertex, read] : run.notes.undefinedReads) history_.record(*vertex, read);
  if (!run.failure) return charge(run.cost);
  try {
    std::rethrow_exception(run.failure);
  } catch (Fault& fault) {
    if (run.notes.toExplain) history_.explain(*run.notes.toExplain, fault.finding);
    throw;
  }
}

}  // namespace tilegauge::ipu
