#include "tools/driver/values/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "isa/base/element_reader.h"
#include "isa/base/text.h"
#include "tools/driver/data/contents.h"

namespace tilegauge::driver {
namespace {

/// Also adds to the comparison's errors.
template <typename Real>
bool matches(Real got, Real want, const Tolerance& tolerance, report::Comparison& comparison) {
  if (!std::isfinite(got) || !std::isfinite(want))
    return got == want || (std::isnan(got) && std::isnan(want));
  const Real error = std::abs(got - want);
  const double capped = std::min<Real>(error, std::numeric_limits<double>::max());
  comparison.largestError = std::max(comparison.largestError, capped);
  comparison.meanError += (got < want ? -capped : capped) / comparison.elements;
  return error <= tolerance.atol + tolerance.rtol * std::abs(want);
}

std::string describeMismatch(const report::Comparison& comparison, const sim::FinalBuffer& got,
                             const Tensor& want, uint64_t first) {
  const auto element = [&](const Tensor& tensor) {
    return formatElement(tensor.type.element, loadElement(tensor.type.element, tensor.data, first));
  };
  const bool isUnwritten = !got.unwritten.empty() && got.unwritten[first];
  return fmt::format(
      "buffer {} differs from {} in {} of {}: first at {}, which {} where {} is expected (rtol {:.3g}, atol "
      "{:.3g})",
      quote(comparison.buffer), comparison.against, comparison.mismatches,
      counted(comparison.elements, "element"), formatIndex(want.type.shape, first),
      isUnwritten ? "nothing wrote" : "is " + element(got.tensor), element(want), comparison.rtol,
      comparison.atol);
}

/// Empty unless most are NaN, as where seeded inputs lie outside a function's domain.
std::string remarkOnNans(const Tensor& expected) {
  if (!isFloat(expected.type.element)) return "";
  const uint64_t count = expected.type.elements();
  uint64_t nans = 0;
  withElementReader(expected.type.element, [&](auto read) {
    for (uint64_t i = 0; i < count; ++i) nans += std::isnan(read(expected.data, i)) ? 1 : 0;
  });
  if (2 * nans <= count) return "";
  return fmt::format("; {} expected values are NaN, so a match says little: give the inputs a 'range'",
                     nans == count ? "all" : "most");
}

}  // namespace

double typicalSize(const Tensor& tensor) {
  const ElementType type = tensor.type.element;
  const uint64_t count = tensor.type.elements();
  std::vector<double> sizes;
  sizes.reserve(count);
  withElementReader(type, [&](auto read) {
    for (uint64_t i = 0; i < count; ++i) {
      const auto size = static_cast<double>(std::abs(read(tensor.data, i)));
      if (size != 0 && std::isfinite(size)) sizes.push_back(size);
    }
  });
  if (sizes.empty()) return 0;
  const auto median = sizes.begin() + (sizes.size() - 1) / 2;
  std::ranges::nth_element(sizes, median);
  return *median;
}

std::optional<Tolerance> statedTolerance(const Expectation& expectation) {
  if (!expectation.rtol && !expectation.atol) return std::nullopt;
  return Tolerance{expectation.rtol.value_or(0), expectation.atol.value_or(0), "from the workload"};
}

Tolerance defaultTolerance(const Tensor& expected) {
  const ElementType type = expected.type.element;
  if (!isFloat(type)) return {0, 0, "integers"};
  // Wide types accumulate their own rounding errors. Narrow ones are mostly rounded once, from a wider sum.
  const double steps = bytesOf(type) >= 4 ? 256 : bytesOf(type) == 2 ? 2 : 1;
  const double rtol = steps * numeric::epsilon(formatOf(type));
  return {rtol, rtol * typicalSize(expected), fmt::format("the default for {}", nameOf(type))};
}

Measurement measure(const std::string& buffer, const sim::FinalBuffer& got, const Standard& want) {
  const ElementType type = want.values.type.element;
  Measurement measured{{buffer, want.source, want.values.type.elements(), 0, want.tolerance.rtol,
                        want.tolerance.atol, want.tolerance.reason + remarkOnNans(want.values)}};
  report::Comparison& comparison = measured.comparison;
  if (got.unwritten.empty() && got.tensor.data == want.values.data) return measured;
  withElementReader(type, [&](auto read) {
    for (uint64_t i = 0; i < comparison.elements; ++i) {
      if ((got.unwritten.empty() || !got.unwritten[i]) &&
          matches(read(got.tensor.data, i), read(want.values.data, i), want.tolerance, comparison)) {
        continue;
      }
      if (comparison.mismatches++ == 0) measured.first = i;
    }
  });
  return measured;
}

void compare(const std::string& buffer, const sim::FinalBuffer& got, const Standard& want,
             report::Report& report) {
  const auto [comparison, first] = measure(buffer, got, want);
  report.comparisons.push_back(comparison);
  if (comparison.mismatches == 0) return;
  report.verdict.findings.push_back({"value-mismatch", Severity::Error,
                                     describeMismatch(comparison, got, want.values, first), want.locations});
}

}  // namespace tilegauge::driver
