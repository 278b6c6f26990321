#pragma once

#include <vector>

#include "compiler-bridge/reference.h"

namespace tilegauge::compiler {

/// Learns how far rounding can move one result, from runs that round differently.
class Spread {
 public:
  explicit Spread(const Tensor& reference);

  void add(Tensor perturbed);

  /// From a run with `gain` times the noise, takes only the changes that are out of all proportion to it.
  /// They show an element so near a jump that a few ordinary runs may miss it.
  void addJumps(const Tensor& perturbed, double gain);

  /// Covers every run so far with a margin, and at least the rounding of the result itself. For integers, it
  /// is zero unless a run moved one. It has no `reason`.
  Tolerance tolerance() const;

 private:
  void addBeyond(const Tensor& perturbed, const Tolerance& ignored);
  /// The median of the changes, relative to their elements.
  double usualRatio() const;
  /// The most that `margin` times a change exceeds `ratio` times its element.
  double largestRest(double margin, double ratio) const;

  const Tensor& reference_;
  /// For each element, the value of the run that moved it furthest. Empty while none has moved any.
  std::vector<std::byte> furthest_;
  size_t samples_ = 0;
};

}  // namespace tilegauge::compiler
