#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/ptx/matrix/form.h"
#include "isa/ptx/matrix/fragment.h"

// The usual products, on a host whose vectors hold half a register. They give the bits that `multiplyTiles`
// gives.
namespace tilegauge::ptx {

/// Whether this host has AVX-512, and the form has 16 rows of f16, bf16 or tf32 that are summed in f32.
bool hasWideProduct(const MatrixForm& form);

/// As `multiplyTiles`.
void multiplyWide(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c);
/// The same where B lies in memory, as `loadMatrices` would take it from there.
void multiplyWide(const MatrixForm& form, Fragment d, ConstFragment a, const std::byte* memory,
                  const uint32_t* rows, ConstFragment c);

}  // namespace tilegauge::ptx
