#pragma once

#include <optional>

#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/amdaie/ops.h"
#include "compiler-bridge/tensor/ir.h"
#include "isa/pattern/strided.h"

// The host buffers of a function of `amdaie` ops.
namespace tilegauge::compiler {

struct HostMemory {
  size_t argument = 0;
  /// Null for 0.
  Value byteOffset;
};

/// Makes the workgroup's `npu_instructions`, if it has any, the device's runtime sequence.
void copyTransaction(amdaie::WorkgroupOp workgroup, aie_ir::DeviceOp device);

/// One for each binding number up to the highest that a subspan or an address patch names. `memref<*xi8>`
/// stands for any buffer. A function without subspans starts with its own arguments.
SmallVector<Type> argumentTypesOf(mlir::func::FuncOp function);

/// Empty if the fifo is not made from a binding or an argument.
std::optional<HostMemory> hostMemoryOf(Value fifo);

/// The same bytes in elements of another size, `shift` bytes further. Empty if they are no whole elements.
std::optional<pattern::Strided> rescale(const pattern::Strided& access, int64_t fromBytes, int64_t toBytes,
                                        int64_t shift);

}  // namespace tilegauge::compiler
