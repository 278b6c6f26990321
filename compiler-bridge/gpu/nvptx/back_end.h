#pragma once

#include <mlir/IR/Operation.h>

#include <cstdint>
#include <string>

namespace tilegauge::compiler {

enum class Optimization {
  /// Every load and store stays, also those that LLVM would erase for having no defined meaning.
  None,
  Full
};

/// LLVM's part: PTX for a module in the LLVM and NVVM dialects, with the math library inlined.
/// Throws Unsupported for a call of a function that the device does not have.
std::string translateToPtx(mlir::Operation* module, uint32_t computeCapability, Optimization optimization);

}  // namespace tilegauge::compiler
