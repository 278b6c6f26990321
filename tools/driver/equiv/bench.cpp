#include "tools/driver/equiv/bench.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/driver/equiv/pairing.h"
#include "tools/driver/equiv/rounding.h"
#include "tools/driver/rules/levels.h"
#include "tools/driver/values/judge.h"

namespace tilegauge::driver::equiv {
namespace {

/// bf16's. No machine accumulates in less.
constexpr int kLeastPrecision = 8;

bool isAsItWas(const Buffer& before, const sim::FinalBuffer& after) {
  if (!before.isUnwritten()) return after.tensor.data == toTensor(before).data;
  return std::cmp_equal(std::ranges::count(after.unwritten, true), before.type.elements());
}

}  // namespace

Bench::Bench(Sides& sides, const EquivOptions& options)
    : sides_(sides), options_(options), shared_(pairBuffers(sides, options)) {}

void Bench::give(const Stimulus& stimulus) {
  for (Side& side : sides_) {
    for (const Shared& buffer : shared_) side.give(buffer, stimulus.contents.at(buffer.name));
  }
}

Trial Bench::run(Stimulus stimulus, uint64_t stepLimit) {
  give(stimulus);
  const bool isFirst = stimulus.kind == Stimulus::Kind::Given;
  Trial trial{std::move(stimulus)};
  for (const Side& side : sides_) {
    HostOutcome& run = trial.runs[side.index()];
    run = side.run({.stepLimit = stepLimit, .print = isFirst ? options_.both.print : nullptr});
    if (isFirst && run.outcome.finished) checkExpectations(side, trial.stimulus, run.outcome);
    if (run.outcome.finished) excuseErrors(side.options.rules, run.outcome.verdict);
  }
  if (trial.hasFinished()) gather(trial);
  return trial;
}

void Bench::checkExpectations(const Side& side, const Stimulus& stimulus, sim::Outcome& outcome) const {
  const auto expects = [](const auto& entry) { return entry.second.values.has_value(); };
  if (std::ranges::none_of(side.plan.expectations, expects)) return;
  for (const Shared& buffer : shared_) {
    const Buffer& own = side.own(buffer);
    if (own.isUnwritten() || toTensor(own).data == toTensor(stimulus.contents.at(buffer.name)).data) continue;
    outcome.verdict.notChecked.push_back(
        {"'expect'", "buffer '" + buffer.name + "' has the other side's contents"});
    return;
  }
  report::Report scratch;
  compareWithExpectations(side.plan, outcome.buffers, scratch);
  outcome.verdict.append(scratch.verdict);
}

void Bench::gather(Trial& trial) const {
  std::array<FinalBuffers, 2> all = {std::exchange(trial.runs[0].outcome.buffers, {}),
                                     std::exchange(trial.runs[1].outcome.buffers, {})};
  for (const Shared& buffer : shared_) {
    const Buffer& before = trial.stimulus.contents.at(buffer.name);
    if (isAsItWas(before, all[0].at(buffer.last[0])) && isAsItWas(before, all[1].at(buffer.last[1])))
      continue;
    trial.written.insert(buffer.name);
    for (size_t side = 0; side < all.size(); ++side) {
      sim::FinalBuffer& kept = trial.runs[side].outcome.buffers[buffer.name];
      kept = std::move(all[side].at(buffer.last[side]));
      kept.tensor.type = buffer.type;
    }
  }
}

sim::Outcome Bench::watch(const Stimulus& stimulus, size_t side, const Shared& buffer, uint64_t element) {
  give(stimulus);
  return sides_[side]
      .run({.stepLimit = options_.both.stepLimit, .watch = sim::Watch{buffer.last[side], element}})
      .outcome;
}

Tolerances Bench::hostTolerances(const Trial& trial) {
  give(trial.stimulus);
  const size_t first = sides_[1].isOnHost() && !sides_[0].isOnHost() ? 1 : 0;
  for (const size_t side : {first, 1 - first}) {
    const Tolerances own =
        sides_[side].isOnHost() ? trial.runs[side].tolerances : sides_[side].measureTolerances();
    Tolerances tolerances;
    for (const Shared& buffer : shared_) {
      if (own.contains(buffer.last[side])) tolerances[buffer.name] = own.at(buffer.last[side]);
    }
    if (!tolerances.empty()) return tolerances;
  }
  return {};
}

std::optional<Tolerance> Bench::statedTolerance(const Shared& buffer) const {
  if (options_.rtol || options_.atol)
    return Tolerance{options_.rtol.value_or(0), options_.atol.value_or(0), "from the options"};
  std::optional<Tolerance> widest;
  for (const Side& side : sides_) {
    const auto expectation = side.plan.expectations.find(buffer.last[side.index()]);
    if (expectation == side.plan.expectations.end()) continue;
    if (const auto stated = driver::statedTolerance(expectation->second))
      widest = wider(widest.value_or(*stated), *stated);
  }
  return widest;
}

ElementType Bench::narrowestFloat(const Trial& trial, const Shared& buffer) const {
  ElementType narrowest = buffer.type.element;
  const auto consider = [&](ElementType type) {
    if (isFloat(type) && precisionOf(type) < precisionOf(narrowest)) narrowest = type;
  };
  for (const Shared& other : shared_) {
    if (trial.written.contains(other.name)) consider(other.type.element);
  }
  for (const Side& side : sides_) {
    for (const auto& [name, own] : side.plan.buffers) {
      if (own.isUnwritten()) consider(own.type.element);
    }
  }
  return narrowest;
}

int Bench::trustedPrecision(const Trial& trial, const Shared& buffer,
                            const std::optional<Tolerance>& known) const {
  const int stored = precisionOf(narrowestFloat(trial, buffer));
  if (!known || known->rtol == 0) return stored;
  return std::min(stored, std::max(kLeastPrecision, 2 - static_cast<int>(std::ceil(std::log2(known->rtol)))));
}

double Bench::termsOf(const Shared& buffer) const {
  uint64_t most = 1;
  for (const Side& side : sides_) {
    for (const auto& [name, own] : side.plan.buffers) most = std::max(most, own.type.elements());
  }
  return std::ceil(static_cast<double>(most) / std::sqrt(std::max<double>(buffer.type.elements(), 1)));
}

}  // namespace tilegauge::driver::equiv
