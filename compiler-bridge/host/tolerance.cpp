#include "compiler-bridge/host/tolerance.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "isa/base/element_reader.h"

namespace tilegauge::compiler {
namespace {

/// Few samples show less of the tail, so they get the wider margin.
constexpr size_t kManySamples = 256;
constexpr double kMarginOfMany = 3;
constexpr double kMarginOfFew = 6;
/// So many elements show what is usual.
constexpr size_t kEnoughForMedian = 1 << 18;

struct Grain {
  /// The largest gap between neighbours, relative to them.
  double epsilon = 0;
  /// Below this, a value may have been flushed, or has few digits left.
  double tiny = 0;
  /// The gaps that any result may be off by.
  double gaps = 0;
};

Grain grainOf(ElementType type) {
  switch (type) {
    case ElementType::F64: return {0x1p-52, 0x1p-1022, 8};
    case ElementType::F32: return {0x1p-23, 0x1p-126, 8};
    case ElementType::F16: return {0x1p-10, 0x1p-23, 2};
    case ElementType::BF16: return {0x1p-7, 0x1p-126, 2};
    case ElementType::F8E4M3: return {0x1p-3, 0x1p-9, 1};
    case ElementType::F8E5M2: return {0x1p-2, 0x1p-16, 1};
    default: return {};
  }
}

/// How far a value is off, beyond the last place. Zero if that is within what is ignored, or not finite.
template <typename Real>
double excessOf(Real got, Real want, const Grain& grain, const Tolerance& ignored) {
  const auto excess = static_cast<double>(std::abs(got - want) - grain.epsilon * std::abs(want));
  return std::isfinite(excess) && excess > ignored.atol + ignored.rtol * std::abs(want) ? excess : 0;
}

/// Up to two digits, which is all that a reader needs.
double roundedUp(double value) {
  if (value < 1e-300) return value;
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return std::ceil(value / unit) * unit;
}

}  // namespace

Spread::Spread(const Tensor& reference) : reference_(reference) {}

void Spread::add(Tensor perturbed) {
  samples_ += reference_.type.elements();
  if (furthest_.empty() && perturbed.type == reference_.type && perturbed.data != reference_.data) {
    furthest_ = std::move(perturbed.data);
  } else {
    addBeyond(perturbed, {0, grainOf(reference_.type.element).tiny});
  }
}

void Spread::addJumps(const Tensor& perturbed, double gain) {
  const Tolerance soFar = tolerance();
  addBeyond(perturbed, {gain * soFar.rtol, gain * soFar.atol});
}

void Spread::addBeyond(const Tensor& perturbed, const Tolerance& ignored) {
  if (perturbed.type != reference_.type || perturbed.data == reference_.data) return;
  if (furthest_.empty()) furthest_ = reference_.data;
  const Grain grain = grainOf(reference_.type.element);
  const Tolerance least = {0, grain.tiny};
  const size_t bytes = bytesOf(reference_.type.element);
  withElementReader(reference_.type.element, [&](auto read) {
    for (size_t i = 0; i < furthest_.size() / bytes; ++i) {
      const auto want = read(reference_.data, i);
      if (excessOf(read(perturbed.data, i), want, grain, ignored) >
          excessOf(read(furthest_, i), want, grain, least))
        std::memcpy(&furthest_[i * bytes], &perturbed.data[i * bytes], bytes);
    }
  });
}

double Spread::usualRatio() const {
  const Grain grain = grainOf(reference_.type.element);
  const Tolerance least = {0, grain.tiny};
  const size_t count = furthest_.empty() ? 0 : reference_.type.elements();
  const size_t run = std::max<size_t>(count / kEnoughForMedian, 1);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same input gives the same tolerance.
  std::minstd_rand random(1);
  std::vector<double> ratios;
  withElementReader(reference_.type.element, [&](auto read) {
    for (size_t first = 0; first + run <= count; first += run) {
      const size_t i = first + random() % run;
      const auto want = read(reference_.data, i);
      if (const auto size = static_cast<double>(std::abs(want)); size > 0 && std::isfinite(size))
        ratios.push_back(excessOf(read(furthest_, i), want, grain, least) / size);
    }
  });
  if (ratios.empty()) return 0;
  const auto median = ratios.begin() + static_cast<ptrdiff_t>((ratios.size() - 1) / 2);
  std::ranges::nth_element(ratios, median);
  return *median;
}

double Spread::largestRest(double margin, double ratio) const {
  const Grain grain = grainOf(reference_.type.element);
  const Tolerance least = {0, grain.tiny};
  const size_t count = furthest_.empty() ? 0 : reference_.type.elements();
  return withElementReader(reference_.type.element, [&](auto read) {
    double largest = grain.tiny;
    for (size_t i = 0; i < count; ++i) {
      const auto want = read(reference_.data, i);
      const auto got = read(furthest_, i);
      if (margin * std::abs(got - want) <= largest) continue;
      if (const double excess = excessOf(got, want, grain, least); excess > 0)
        largest = std::max(largest, margin * excess - ratio * static_cast<double>(std::abs(want)));
    }
    return largest;
  });
}

Tolerance Spread::tolerance() const {
  if (!isFloat(reference_.type.element)) return {0, largestRest(1, 0)};
  // The relative part covers the usual element. The absolute part covers what that leaves, as after
  // cancellation.
  const Grain grain = grainOf(reference_.type.element);
  const double margin = samples_ < kManySamples ? kMarginOfFew : kMarginOfMany;
  const double rtol = grain.gaps * grain.epsilon + margin * std::min(2 * usualRatio(), 0.1);
  return {roundedUp(rtol), roundedUp(largestRest(margin, rtol - grain.epsilon))};
}

}  // namespace tilegauge::compiler
