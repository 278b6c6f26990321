#pragma once

#include <mlir/IR/Operation.h>

#include <optional>
#include <vector>

#include "compiler-bridge/aie/design/table.h"
#include "isa/aie/design.h"
#include "isa/base/executable.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::compiler {

/// Runs an `aie.runtime_sequence` and sets `design.sequence` to the steps that it takes. `arguments` has one
/// entry for each of the sequence's, of which only the scalars are read. If it is empty and a scalar is
/// needed, there are no steps and the verdict says so. Throws Refusal, and Unsupported past a limit.
void lowerSequence(mlir::Operation* sequence, const std::optional<std::vector<Argument>>& arguments,
                   const DeviceTable& table, const aie::Spec& spec, aie::Design& design);

}  // namespace tilegauge::compiler
