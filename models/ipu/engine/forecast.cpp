#include "models/ipu/engine/forecast.h"

#include <algorithm>

#include "models/ipu/engine/limits.h"

namespace tilegauge::ipu {
namespace {

/// What a function does is known only once it has run.
constexpr uint64_t kStepsOfAFunction = 20'000;

uint64_t ownWorkOf(const Schedule& schedule, const ScheduledStep& step) {
  const auto [exchanged, copied, host] = step.traffic.bytes;
  uint64_t work = kStepsOfAStep + (exchanged + copied + host) / kBytesPerStep;
  for (const PlacedVertex& placed : step.vertices) {
    const uint32_t codelet = placed.vertex->codelet;
    work += schedule.graph.codelets[codelet].isLibrary
                ? kStepsOfATile + schedule.costs[codelet].cycles / kLibraryCyclesPerStep
                : kStepsOfAFunction;
  }
  return work;
}

}  // namespace

Forecast::Forecast(const Schedule& schedule) : works_(schedule.steps.size()) {
  bool isKnown = true;
  for (size_t number = works_.size(); number-- > 0;) {
    const ScheduledStep& step = schedule.steps[number];
    double inner = 0;
    for (const std::vector<uint32_t>& body : step.bodies) inner = std::max(inner, sumOf(body));
    if (const auto* loop = std::get_if<Repeat>(&step.step->action))
      inner *= static_cast<double>(std::max<int64_t>(0, loop->count));
    isKnown = isKnown && !std::holds_alternative<While>(step.step->action);
    works_[number] = static_cast<double>(ownWorkOf(schedule, step)) + inner;
  }
  if (isKnown) whole_ = sumOf(schedule.program);
}

double Forecast::sumOf(std::span<const uint32_t> steps) const {
  double sum = 0;
  for (const uint32_t number : steps) sum += works_[number];
  return sum;
}

}  // namespace tilegauge::ipu
