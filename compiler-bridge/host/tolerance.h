#pragma once

#include <vector>

#include "compiler-bridge/reference.h"

namespace tilegauge::compiler {

/// Learns how far rounding can move one result, from runs that round differently.
class Spread {
 public:
  explicit Spread(const Tensor& reference);

  void add(const Tensor& perturbed);

  /// Covers every run so far with a margin, and at least the rounding of the result itself. For integers, it
  /// is zero unless a run moved one. It has no `reason`.
  Tolerance tolerance() const;

 private:
  const Tensor& reference_;
  /// For each element, the most that a run differed by, beyond the last place.
  std::vector<double> excess_;
  size_t samples_ = 0;
};

}  // namespace tilegauge::compiler
