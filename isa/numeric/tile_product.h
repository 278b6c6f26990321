#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/numeric/float_format.h"

namespace tilegauge::numeric {

/// C += A x B over any strided layout, packed ones included, as one vectorised product.
///
/// Integers wrap in C's width. Floats are multiplied and summed in f32, each step rounded to the nearest, in
/// the order of the reduced axes. A narrower C is rounded once, at the end.
class TileProduct {
 public:
  enum class Type : uint8_t { I8, U8, I16, U16, I32, I64, F16, BF16, F32 };

  /// One loop, and how many elements it moves each operand by. One that does not move C is reduced.
  struct Axis {
    int64_t size = 1;
    int64_t a = 0;
    int64_t b = 0;
    int64_t c = 0;
  };

  /// The types are all integers or all floats. Axes are outermost first, and visit no element of C twice but
  /// by reduction.
  TileProduct(Type a, Type b, Type c, std::span<const Axis> axes);

  /// The caller has checked the bounds. C overlaps neither input.
  void accumulate(const std::byte* a, const std::byte* b, std::byte* c,
                  Rounding rounding = Rounding::NearestEven) const;

  /// With a byte of marks for each byte of the operands: where an element of C depends on a marked one, its
  /// bytes get `mark`.
  void propagate(const uint8_t* a, const uint8_t* b, uint8_t* c, uint8_t mark) const;

  uint64_t macs() const { return batch_.a.size() * m_.a.size() * n_.a.size() * k_.a.size(); }

 private:
  /// The offsets, in elements, of each point of a group of axes.
  struct Offsets {
    std::vector<int64_t> a{0};
    std::vector<int64_t> b{0};
    std::vector<int64_t> c{0};
  };

  template <typename Wide>
  void accumulateAs(const std::byte* a, const std::byte* b, std::byte* c, Rounding rounding) const;

  Type a_;
  Type b_;
  Type c_;
  Offsets batch_;
  Offsets m_;
  Offsets n_;
  Offsets k_;
};

}  // namespace tilegauge::numeric
