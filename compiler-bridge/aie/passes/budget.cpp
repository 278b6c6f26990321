#include "compiler-bridge/aie/passes/budget.h"

#include "compiler-bridge/aie/passes/ring.h"
#include "isa/aie/limits.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {

using pattern::Strided;

std::optional<Strided> constantPartOf(pattern::Symbolic access) {
  std::erase_if(access,
                [](const pattern::Axis& axis) { return !axis.offset.isConstant() && axis.size.is(1); });
  for (pattern::Axis& axis : access) {
    if (!axis.offset.isConstant()) axis.offset = {0};
  }
  return pattern::stridedOf(access);
}

Budget::Budget(DoublyStridedOp op, Side side, const DmaOptions& options)
    : op_(op), side_(side), isCircular_(op.isCircular()), boundsCircular_(options.boundsCircular) {
  const Fifo fifo = op.getFifo(side);
  if (!fifo) return;
  elementBits_ = fifo.getType().getElementBits();
  depth_ = fifo.getType().getDepth();
  if (elementBits_ > 0) kind_ = tileKindOf(fifo);
}

bool Budget::exceedsDimensions(size_t rank) const {
  return op_.exceedsDimensions(side_, rank) || (boundsCircular_ && kind_ && rank > maxRankOf(*kind_));
}

int64_t Budget::maxSizeAt(size_t inner) const {
  const aie::DescriptorLimits limits = aie::limitsOf(*kind_);
  const size_t outermost = limits.dimensions - 1;
  if (isCircular_ || inner < outermost) return limits.maxWrap;
  if (inner == outermost) return pattern::kUnbounded;
  // iree-amd-aie stops one short of what the iteration's field holds.
  return inner < maxRankOf(*kind_) ? aie::kMaxIterationWrap - 1 : 0;
}

pattern::SizeLimit Budget::sizeLimit() const {
  if (!kind_) return {};
  return [*this](size_t inner) { return maxSizeAt(inner); };
}

bool Budget::isInRange(const Strided& shape) const {
  const aie::DescriptorLimits limits = aie::limitsOf(*kind_);
  int32_t inner = 0;
  for (const auto& [size, stride] : llvm::reverse(shape.dimensions)) {
    if (size == 1 || stride == 0) continue;
    const bool isUnrolled = isCircular_ && inner >= limits.dimensions;
    if (size > maxSizeAt(inner++) || (stride > limits.maxStep && !isUnrolled)) return false;
  }
  return true;
}

std::optional<Strided> Budget::legalForm(const Strided& access) const {
  const Strided folded = pattern::canonical(access);
  if (!kind_ || exceedsDimensions(folded.dimensions.size())) return std::nullopt;
  Strided outer{access.offset, {}};
  Strided inner;
  if (isCircular_) {
    // How much of the repetition is free depends on the fifo's other copies. At best, it all is.
    if (!fits(ringOf(folded, leadingRepetitionsOf(folded)), elementBits_, *kind_, depth_))
      return std::nullopt;
    const Ring ring = ringOf(folded, 1);
    outer = ring.starts;
    inner = *aie::legalPattern(ring.each, elementBits_, *kind_);
  } else {
    const std::optional<aie::TaskPattern> task = aie::legalTask(folded, elementBits_, *kind_);
    if (!task) return std::nullopt;
    if (task->outer.size != 1) outer.dimensions = {task->outer};
    inner = task->access;
  }
  llvm::append_range(outer.dimensions, inner.dimensions);
  return outer;
}

std::optional<pattern::Symbolic> Budget::legalForm(const pattern::Symbolic& access) const {
  if (access.empty()) return access;
  std::optional<Strided> known = constantPartOf(access);
  if (known) known = legalForm(*known);
  if (!known) return std::nullopt;
  pattern::Symbolic legal = pattern::symbolicOf(*known);
  for (const pattern::Axis& axis : access) {
    if (axis.offset.isConstant() || axis.stride.is(0)) continue;
    const auto holder = llvm::find_if(legal, [&](const pattern::Axis& each) {
      return each.stride == axis.stride && each.offset.is(0) && !each.size.is(1);
    });
    if (holder != legal.end()) {
      holder->offset = axis.offset;
    } else {
      legal.push_back({axis.offset, {1}, axis.stride});
    }
  }
  return legal;
}

}  // namespace tilegauge::amdaie
