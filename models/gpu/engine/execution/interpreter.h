#pragma once

#include "models/gpu/engine/execution/warp.h"
#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {

/// Runs a warp ahead of timing, into an empty trace, until it must wait or has gone far enough.
/// Throws Fault, and Unsupported at a limit.
WarpState runWarp(Warp& warp, bool inOrder, Trace& trace);

}  // namespace tilegauge::gpu
