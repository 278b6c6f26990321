#pragma once

#include <mlir/IR/Operation.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tilegauge::compiler {

enum class Optimization {
  /// Every load and store stays, also those that LLVM would erase for having no defined meaning.
  None,
  Full
};

/// By kernel, the bytes behind each parameter, or 0 where that is not known.
using ParameterBytes = std::map<std::string, std::vector<uint64_t>>;

/// LLVM's part: PTX for a module in the LLVM and NVVM dialects, with the math library inlined.
/// Throws Unsupported for a call of a function that the device does not have.
std::string translateToPtx(mlir::Operation* module, uint32_t computeCapability, Optimization optimization,
                           const ParameterBytes& bytes);

}  // namespace tilegauge::compiler
