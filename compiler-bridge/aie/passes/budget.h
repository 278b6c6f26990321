#pragma once

#include <optional>

#include "compiler-bridge/aie/passes/passes.h"
#include "compiler-bridge/dialects/amdaie/ops.h"
#include "isa/pattern/symbolic.h"

namespace tilegauge::amdaie {

/// Leaves out the unknown offsets, and the unit axes that only carry one. Nothing if a size or stride is
/// unknown.
std::optional<pattern::Strided> constantPartOf(pattern::Symbolic access);

/// The patterns that the passes may give one side of a copy.
class Budget {
 public:
  Budget(DoublyStridedOp op, Side side, const DmaOptions& options);

  /// False if the op's tile, or the width of its elements, is not known.
  bool isKnown() const { return kind_.has_value(); }

  bool exceedsDimensions(size_t rank) const;

  /// iree-amd-aie's limit on sizes, in elements. Empty if nothing is known.
  pattern::SizeLimit sizeLimit() const;

  /// iree-amd-aie's test of sizes and strides, in elements. It passes over units and zero strides.
  bool isInRange(const pattern::Strided& shape) const;

  /// The exact rule: the same addresses in dimensions that descriptors hold, if there are such. An unknown
  /// offset is taken to be a whole number of words.
  std::optional<pattern::Symbolic> legalForm(const pattern::Symbolic& access) const;

 private:
  std::optional<pattern::Strided> legalForm(const pattern::Strided& access) const;
  int64_t maxSizeAt(size_t inner) const;

  mutable DoublyStridedOp op_;
  Side side_;
  bool isCircular_;
  bool boundsCircular_;
  std::optional<aie::TileKind> kind_;
  int64_t elementBits_ = 0;
  int64_t depth_ = 1;
};

}  // namespace tilegauge::amdaie
