#pragma once

#include "isa/ptx/matrix/form.h"
#include "isa/ptx/matrix/fragment.h"

namespace tilegauge::ptx {

/// D = A x B + C, for one warp's `mma`, `wmma.mma` or `wgmma`. An empty `c` stands for zeros. Any register
/// of D may be one of the inputs.
///
/// Products are exact. They are summed in f32 in the order of k, each step rounded to the nearest, and the
/// sum is added to C. An f16 result is rounded from that. f64 is a chain of fused multiply-adds from C.
void multiplyMatrices(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c);
/// The same for `wgmma`, with the rows of B that `operandRows` gives.
void multiplyMatrices(const MatrixForm& form, Fragment d, ConstFragment a, const std::byte* memory,
                      std::span<const uint32_t> rows, ConstFragment c);

/// The same for marks: an element of D becomes all ones if any bit is set in its row of A, its column of B or
/// its element of C, and otherwise zero.
void spreadMarks(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c);

}  // namespace tilegauge::ptx
