#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/pattern/rewrite.h"

// Patterns as a compiler holds them: each dimension has an offset, which counts its strides, and any entry
// may be unknown. The rewrites give the forms that iree-amd-aie gives.
namespace tilegauge::pattern {

/// A number that is not negative, or an unknown one.
struct Term {
  int64_t value = 0;
  /// Null for a constant. Terms with one symbol are equal.
  const void* symbol = nullptr;

  bool isConstant() const { return symbol == nullptr; }
  bool is(int64_t constant) const { return isConstant() && value == constant; }
  bool operator==(const Term&) const = default;
};

struct Axis {
  Term offset;
  Term size;
  Term stride;

  bool operator==(const Axis&) const = default;
};

/// Visits sum((offset_d + i_d) * stride_d). Outermost first. With no axes, it says nothing of addresses.
using Symbolic = std::vector<Axis>;

/// From offset 0. Nothing if a size or a stride is unknown.
std::optional<Strided> shapeOf(const Symbolic& pattern);

/// Nothing if any entry is unknown.
std::optional<Strided> stridedOf(const Symbolic& pattern);

/// The start goes to the innermost axis whose stride divides it, or else to an axis of its own.
Symbolic symbolicOf(const Strided& pattern);

/// Drops constant axes of size 1. Their offsets move into the first axis whose stride divides the sum, or
/// else stay as one axis.
Symbolic foldUnits(const Symbolic& pattern);

/// As for `Strided`. An outer axis is merged only if its offset is 0, or both offsets are constant.
Symbolic foldLinear(const Symbolic& pattern, const SizeLimit& limit);

/// As for `Strided`. The inner part keeps the offset.
Symbolic splitOversized(const Symbolic& pattern, const SizeLimit& limit);

/// `first` and then `second`, with units folded: a longer outermost axis, or a new one of size 2. Their
/// starts must be a constant apart. The result has no symbol that `first` lacks.
std::optional<Symbolic> combine(Symbolic first, Symbolic second);

}  // namespace tilegauge::pattern
