#pragma once

#include <mlir/IR/Operation.h>

#include "isa/base/finding.h"

namespace tilegauge::amdaie {

/// Holds each side of each strided copy under `root` against the descriptors of its tile. It needs no tiles,
/// channels or cores, so it also judges fragments. A copy of the control code is judged as it is written, but
/// for unit and linear dimensions. One between fifos has yet to be composed, so any form of its pattern will
/// do.
Verdict checkCopies(mlir::Operation* root);

}  // namespace tilegauge::amdaie
