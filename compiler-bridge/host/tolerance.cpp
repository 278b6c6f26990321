#include "compiler-bridge/host/tolerance.h"

#include <algorithm>
#include <cmath>

#include "isa/base/element.h"

namespace tilegauge::compiler {
namespace {

/// Few samples show less of the tail, so they get the wider margin.
constexpr size_t kManySamples = 256;
constexpr double kMarginOfMany = 3;
constexpr double kMarginOfFew = 6;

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

Number elementOf(const Tensor& tensor, size_t index) {
  return valueOf(tensor.type.element, loadElement(tensor.type.element, tensor.data, index));
}

/// Up to two digits, which is all that a reader needs.
double roundedUp(double value) {
  if (value < 1e-300) return value;
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return std::ceil(value / unit) * unit;
}

}  // namespace

Spread::Spread(const Tensor& reference) : reference_(reference) {}

void Spread::add(const Tensor& perturbed) {
  samples_ += reference_.type.elements();
  addBeyond(perturbed, {0, grainOf(reference_.type.element).tiny});
}

void Spread::addJumps(const Tensor& perturbed, double gain) {
  const Tolerance soFar = tolerance();
  addBeyond(perturbed, {gain * soFar.rtol, gain * soFar.atol});
}

void Spread::addBeyond(const Tensor& perturbed, const Tolerance& ignored) {
  if (perturbed.type != reference_.type || perturbed.data == reference_.data) return;
  excess_.resize(reference_.type.elements());
  const Grain grain = grainOf(reference_.type.element);
  for (size_t i = 0; i < excess_.size(); ++i) {
    const Number want = elementOf(reference_, i);
    const auto excess =
        static_cast<double>(std::abs(elementOf(perturbed, i) - want) - grain.epsilon * std::abs(want));
    if (std::isfinite(excess) && excess > ignored.atol + ignored.rtol * std::abs(want))
      excess_[i] = std::max(excess_[i], excess);
  }
}

Tolerance Spread::tolerance() const {
  if (!isFloat(reference_.type.element)) return {0, excess_.empty() ? 0 : std::ranges::max(excess_)};
  const auto magnitude = [&](size_t i) { return static_cast<double>(std::abs(elementOf(reference_, i))); };

  // The relative part covers the usual element. The absolute part covers what that leaves, as after
  // cancellation.
  std::vector<double> ratios;
  for (size_t i = 0; i < excess_.size(); ++i) {
    if (const double size = magnitude(i); size > 0 && std::isfinite(size))
      ratios.push_back(excess_[i] / size);
  }
  double relative = 0;
  if (!ratios.empty()) {
    const auto median = ratios.begin() + static_cast<ptrdiff_t>((ratios.size() - 1) / 2);
    std::ranges::nth_element(ratios, median);
    relative = std::min(2 * *median, 0.1);
  }
  const Grain grain = grainOf(reference_.type.element);
  const double margin = samples_ < kManySamples ? kMarginOfFew : kMarginOfMany;
  const double rtol = grain.gaps * grain.epsilon + margin * relative;
  double atol = grain.tiny;
  for (size_t i = 0; i < excess_.size(); ++i) {
    if (excess_[i] > 0) atol = std::max(atol, margin * excess_[i] - (rtol - grain.epsilon) * magnitude(i));
  }
  return {roundedUp(rtol), roundedUp(atol)};
}

}  // namespace tilegauge::compiler
