#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "isa/core/execution/strips/plan.h"

namespace tilegauge::core {

/// The columns of the strip at hand.
struct Strip {
  const StripPlan& plan;
  uint64_t* lanes = nullptr;
  /// At least two. It may shrink while the tasks run.
  size_t trips = 0;
  /// The core's mode.
  numeric::Rounding rounding = numeric::Rounding::NearestEven;

  uint64_t* operator[](StripPlan::Column column) const { return lanes + plan.layouts[column].start; }
  StripPlan::Shape shapeOf(StripPlan::Column column) const { return plan.layouts[column].shape; }
  /// Of a column of any shape.
  uint64_t lastOf(StripPlan::Column column) const {
    const uint64_t* values = (*this)[column];
    if (shapeOf(column) == StripPlan::Shape::Varying) return values[trips - 1];
    return values[0] + (trips - 1) * (values[1] - values[0]);
  }
};

/// Tasks that take turns in each trip.
class Turns {
 public:
  Turns(std::span<const StripPlan::Task> tasks, const Strip& strip) : count_(tasks.size()) {
    std::ranges::transform(tasks, calls_.begin(), [&](const StripPlan::Task& task) {
      const auto [a, b, c] = task.operands;
      return Call{task.semantics->lane,          strip[task.result], strip[a], strip[b], strip[c],
                  task.formUnder(strip.rounding)};
    });
  }

  void take(size_t trip) const {
    for (const auto& [function, result, a, b, c, form] : std::span(calls_).first(count_))
      result[trip] = function(a[trip], b[trip], c[trip], form);
  }

 private:
  struct Call {
    decltype(Semantics::lane) function;
    uint64_t* result;
    const uint64_t* a;
    const uint64_t* b;
    const uint64_t* c;
    Form form;
  };

  size_t count_;
  std::array<Call, StripPlan::kLongestCycle> calls_;
};

}  // namespace tilegauge::core
