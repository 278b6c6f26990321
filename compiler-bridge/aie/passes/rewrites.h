#pragma once

#include "compiler-bridge/aie/passes/passes.h"
#include "compiler-bridge/dialects/amdaie/ops.h"

// The steps of the DMA passes, each on one copy. They leave the op alone where they fail.
namespace tilegauge::amdaie {

/// Folds and splits its dimensions. Returns whether that changed it.
bool canonicalizeCopy(DoublyStridedOp op, const DmaOptions& options);

/// Replaces both with one copy in the place of `first`, and returns that. `second` is the next copy on its
/// connection, in its block, with no barrier between them.
DoublyStridedOp combineCopies(DoublyStridedOp first, DoublyStridedOp second, const DmaOptions& options);

/// Moves it in front of the loop around it, where it makes all the trips. The caller has seen that no other
/// use of the connection stands in the way, and moves the waits.
bool subsumeLoop(DoublyStridedOp op, const DmaOptions& options);

/// Whether it is a task that moves a whole object, and has no pattern that could say how often.
bool hasImplicitLength(DoublyStridedOp op);

}  // namespace tilegauge::amdaie
