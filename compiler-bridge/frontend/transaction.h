#pragma once

#include "compiler-bridge/dialects/aie/array_ops.h"

namespace tilegauge::compiler {

/// Turns a device's `npu_instructions`, a transaction in aie-rt's binary form, into the ops of its runtime
/// sequence. Throws InputError if the binary is damaged, and Unsupported if it is absent or not understood.
void decodeTransaction(aie_ir::DeviceOp device);

}  // namespace tilegauge::compiler
