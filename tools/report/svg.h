#pragma once

#include <array>
#include <string_view>
#include <vector>

// What the plots share.
namespace tilegauge::report {

/// Paths of a circle, a square, a triangle and a diamond, each from its centre.
inline constexpr std::array<std::string_view, 4> kMarks = {
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5l4.5 8h-9z", "m0-5l5 5-5 5-5-5z"};

class LogAxis {
 public:
  /// Covers the values, which are positive, with a margin at each end.
  explicit LogAxis(const std::vector<double>& values);

  double least() const;
  double most() const;
  /// The part of the axis that a factor spans.
  double lengthOf(double ratio) const;
  /// From 0 at its start to 1 at its end.
  double placeOf(double value) const { return lengthOf(value / least()); }
  /// Round values, about ten at most.
  std::vector<double> ticks() const;

 private:
  /// Powers of ten.
  double least_ = 0;
  double most_ = 0;
};

}  // namespace tilegauge::report
