#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/base/tensor.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {

/// What a buffer holds.
struct Contents {
  /// Bytes, for elements that have no ElementType.
  TensorType type;
  int64_t elements = 0;
  int64_t elementBits = 32;

  bool operator==(const Contents&) const = default;
};

/// In bytes. Saturates.
inline int64_t sizeOf(const TensorType& type) {
  return std::min<uint64_t>(type.bytes(), pattern::kUnbounded);
}

}  // namespace tilegauge::compiler
