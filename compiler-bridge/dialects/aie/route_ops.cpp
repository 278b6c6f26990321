#include "compiler-bridge/dialects/aie/route_ops.h"

#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aie_ir {

void AieDialect::addRouteOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/aie/route_ops.cpp.inc"
      >();
}

}  // namespace tilegauge::compiler::aie_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aie/route_ops.cpp.inc"
