#pragma once

#include "compiler-bridge/aie/tiling/array.h"

// Control flow and scatters in one core, whose memory holds all their tensors. The transfers of a design are
// fixed before it runs, so nothing else can follow a branch or an address that depends on data.
namespace tilegauge::compiler {

/// The bytes of a core's memory that the op needs.
int64_t residentBytes(Operation* op, const ValueSet& stored);

/// The op's results have their places. Throws Unsupported if it needs more than a core has.
void runResident(Array& array, Operation* op);

}  // namespace tilegauge::compiler
