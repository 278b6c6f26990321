#pragma once

#include <mlir/IR/Operation.h>

#include <optional>
#include <vector>

#include "compiler-bridge/design.h"
#include "isa/base/executable.h"

namespace tilegauge::compiler {

/// Lowers an `aie.device` and one of its runtime sequences, or none. `arguments` has one entry for each of
/// the sequence's; without them, no host buffer is bound. What is wrong with the design is in its verdict.
aie::Design lowerDevice(mlir::Operation* device, mlir::Operation* sequence,
                        const std::optional<std::vector<Argument>>& arguments, const aie::Spec& spec,
                        const Externals& externals);

}  // namespace tilegauge::compiler
