#include "tools/report/svg.h"

#include <algorithm>
#include <cmath>

namespace tilegauge::report {

LogAxis::LogAxis(const std::vector<double>& values) {
  if (!values.empty()) {
    least_ = std::log10(std::ranges::min(values));
    most_ = std::log10(std::ranges::max(values));
  }
  const double margin = std::max({0.05 * (most_ - least_), (0.4 - (most_ - least_)) / 2, 0.05});
  least_ -= margin;
  most_ += margin;
}

double LogAxis::least() const { return std::pow(10, least_); }
double LogAxis::most() const { return std::pow(10, most_); }
double LogAxis::lengthOf(double ratio) const { return std::log10(ratio) / (most_ - least_); }

std::vector<double> LogAxis::ticks() const {
  const double decades = most_ - least_;
  std::vector<double> digits = {1, 1.5, 2, 3, 5, 7};
  if (decades > 1.2) digits = {1, 2, 5};
  if (decades > 2.7) digits = {1};
  std::vector<double> values;
  for (int decade = std::floor(least_); decade <= most_; decade += static_cast<int>(std::ceil(decades / 9))) {
    for (const double digit : digits) {
      const double exponent = decade + std::log10(digit);
      if (exponent >= least_ && exponent <= most_) values.push_back(std::pow(10, exponent));
    }
  }
  return values;
}

}  // namespace tilegauge::report
