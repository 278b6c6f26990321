#pragma once

#include "compiler-bridge/aie/matmul/matmul.h"

namespace tilegauge::compiler {

/// Adds the product's fifos, cores and transfers. The control code gets a circular DMA for each tile that
/// moves, in the loops of the four levels: only their composition makes a design of it.
void distributeProduct(Workgroup& workgroup, const Product& product, const ProductPlan& plan,
                       const aie::Spec& spec);

}  // namespace tilegauge::compiler
