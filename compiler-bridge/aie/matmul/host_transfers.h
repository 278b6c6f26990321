#pragma once

#include "compiler-bridge/aie/matmul/geometry.h"

namespace tilegauge::compiler {

/// The connections between the host and L2.
struct HostConnections {
  /// One for each of an operand's fifos.
  std::array<Values, 2> operands;
  /// One for each column of cores.
  Values results;
};

/// In the order in which the cores need them.
void listTransfers(Workgroup& workgroup, const Product& product, const ProductGeometry& geometry,
                   const HostConnections& connections);

}  // namespace tilegauge::compiler
