#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/ipu/spec/schedule.h"

namespace tilegauge::ipu {

/// A guess at the host's work, in the units of the step limit. No result depends on it.
class Forecast {
 public:
  explicit Forecast(const Schedule& schedule);

  /// Of one execution of a step, with all that it holds.
  double workOf(uint32_t step) const { return works_[step]; }
  /// 0 if data decide how often a loop runs.
  double whole() const { return whole_; }

 private:
  double sumOf(std::span<const uint32_t> steps) const;

  std::vector<double> works_;
  double whole_ = 0;
};

}  // namespace tilegauge::ipu
