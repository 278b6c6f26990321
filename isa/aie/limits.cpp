#include "isa/aie/limits.h"

#include <algorithm>
#include <span>

#include "isa/aie/encode.h"
#include "isa/pattern/addresses.h"
#include "isa/pattern/rewrite.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::aie {
namespace {

using pattern::Dimension;
using pattern::Strided;
using pattern::times;

/// Deals the dimensions of a canonical pattern out to those of the hardware, splitting them where it must.
class Splitter {
 public:
  Splitter(int64_t elementBits, TileKind kind) : bits_(elementBits), limits_(limitsOf(kind)) {}

  /// Places `next`, then `outer` from its back. The largest inner sizes are tried first.
  bool place(Dimension next, std::span<const Dimension> outer) {
    const auto left = static_cast<size_t>(limits_.dimensions) - placed_.size();
    if (outer.size() >= left) return false;
    if (left == 1) {
      if (!isStep(next.stride)) return false;
      placed_.push_back(next);
      return true;
    }
    const int64_t most = placed_.empty() ? limits_.maxWrap * kWordBits / bits_ : limits_.maxWrap;
    for (int64_t size = std::min(next.size, most); size >= 1; --size) {
      if (next.size % size != 0 || !holds({size, next.stride})) continue;
      // A size of 1 moves the rest outwards, to the dimension that has no wrap.
      placed_.push_back({size, placed_.empty() && size == 1 ? 1 : next.stride});
      if (size != next.size ? place({next.size / size, times(next.stride, size)}, outer)
                            : outer.empty() || place(outer.back(), outer.first(outer.size() - 1))) {
        return true;
      }
      placed_.pop_back();
    }
    return false;
  }

  std::vector<Dimension> dimensions() const { return {placed_.rbegin(), placed_.rend()}; }

  bool isStep(int64_t stride) const {
    const int64_t bits = times(stride, bits_);
    return bits > 0 && bits % kWordBits == 0 && bits / kWordBits <= limits_.maxStep;
  }

 private:
  bool holds(Dimension dimension) const {
    if (!placed_.empty()) return isStep(dimension.stride);
    if (dimension.size * bits_ % kWordBits != 0) return false;
    return dimension.size == 1 || dimension.stride == 1 || (bits_ == kWordBits && isStep(dimension.stride));
  }

  int64_t bits_;
  DescriptorLimits limits_;
  /// Innermost first.
  std::vector<Dimension> placed_;
};

}  // namespace

bool fitsDescriptor(const Strided& access, int64_t elementBits, TileKind kind) {
  Descriptor descriptor{
      .elementBits = elementBits, .access = access, .length = access.count(), .mayBeLinear = true};
  if (pattern::isContiguous(access)) descriptor.access.dimensions.clear();
  return std::holds_alternative<BufferDescriptor>(encode(descriptor, {kind}));
}

std::optional<Strided> legalPattern(const Strided& access, int64_t elementBits, TileKind kind) {
  const int64_t count = access.count();
  Strided linear{access.offset, {{count, 1}}};
  if (count < 1 || !fitsDescriptor(linear, elementBits, kind)) return std::nullopt;
  if (pattern::isContiguous(access)) return linear;
  const std::vector<Dimension> dimensions = pattern::canonical(access).dimensions;
  Splitter splitter(elementBits, kind);
  if (!splitter.place(dimensions.back(), std::span(dimensions).first(dimensions.size() - 1)))
    return std::nullopt;
  return Strided{access.offset, splitter.dimensions()};
}

std::optional<TaskPattern> legalTask(const Strided& access, int64_t elementBits, TileKind kind) {
  if (auto whole = legalPattern(access, elementBits, kind)) return TaskPattern{std::move(*whole), {1, 0}};
  Strided inner = pattern::canonical(access);
  if (access.count() < 1 || inner.dimensions.empty()) return std::nullopt;
  const Dimension outermost = inner.dimensions[0];
  const Splitter splitter(elementBits, kind);
  for (int64_t runs = std::min(outermost.size, outermost.stride == 0 ? kMaxRuns : kMaxIterationWrap);
       runs > 1; --runs) {
    if (outermost.size % runs != 0) continue;
    inner.dimensions[0].size = outermost.size / runs;
    const int64_t stride = times(outermost.stride, outermost.size / runs);
    if (stride != 0 && !splitter.isStep(stride)) continue;
    if (auto run = legalPattern(inner, elementBits, kind))
      return TaskPattern{std::move(*run), {runs, stride}};
  }
  return std::nullopt;
}

}  // namespace tilegauge::aie
