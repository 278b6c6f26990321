#pragma once

#include <cstdint>

#include "isa/base/tensor.h"
#include "isa/core/memory.h"
#include "isa/numeric/float_format.h"

namespace tilegauge::aie::stock {

/// Elements in a core's memory, and their marks.
struct Operand {
  std::byte* bytes = nullptr;
  uint8_t* marks = nullptr;
  ElementType type = ElementType::I32;
  int64_t elements = 0;

  size_t size() const { return elements * bytesOf(type); }

  /// A double holds every value of up to 32 bits.
  double at(int64_t index) const;
  /// An integer wraps.
  void set(int64_t index, double value, numeric::Rounding rounding) const;

  bool isMarked(int64_t index) const;
  bool hasMarks() const;
  void mark(int64_t index, bool isUndefined) const;
};

}  // namespace tilegauge::aie::stock
