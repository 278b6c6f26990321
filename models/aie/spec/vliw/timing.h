#pragma once

#include <cstdint>
#include <vector>

#include "isa/core/program.h"
#include "models/aie/spec/spec.h"

// How long a core takes, as a VLIW with load, store, scalar, vector and matrix slots.
namespace tilegauge::aie {

/// The call of an external costs its jump and its return here: what lies between is the kernel's.
core::Costs costsOf(const Spec& spec, const core::Program& program);

/// C[m][n] += A[m][k] x B[k][n], with all three in memory.
struct ProductShape {
  /// `Packed` is in tiles of the matrix instruction's shape. `Rows` has unit stride along n in B and C, and
  /// `Dots` along k in A and B.
  enum class Layout : uint8_t { Packed, Rows, Dots, Scalar };

  int64_t m = 1;
  int64_t k = 1;
  int64_t n = 1;
  ElementType operands = ElementType::I32;
  ElementType result = ElementType::I32;
  Layout layout = Layout::Packed;
  /// The operands are first rounded to blocks with one exponent, if the chip can do that.
  bool bfp16 = false;
};
uint64_t productCycles(const Spec& spec, const ProductShape& product);

/// A loop that loads an element of each input, applies the operations one after the other, and stores.
struct StreamShape {
  int64_t elements = 0;
  ElementType type = ElementType::I32;
  int32_t inputs = 1;
  /// 0 for a reduction.
  int32_t outputs = 1;
  std::vector<core::Operation> operations;
  bool isVector = true;
  /// Its pointers are not `restrict`, so that each trip's loads wait for the stores of the last.
  bool mayAlias = false;
};
uint64_t streamCycles(const Spec& spec, const StreamShape& stream);

}  // namespace tilegauge::aie
