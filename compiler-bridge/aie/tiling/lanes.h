#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// Replaces a loop from 0 to a constant, whose trips need nothing from each other, by one pass of vector
/// code. A loop in which the trips would branch apart stays as it is.
///
/// Its memrefs have rank 1. An address is `index_cast(base + offset)`, and the access is contiguous where
/// `base` is the same in all trips and `offset` is the loop's variable, as every store must be.
void vectorizeLanes(scf::ForOp loop);

}  // namespace tilegauge::compiler
