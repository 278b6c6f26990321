#pragma once

#include "models/gpu/engine/execution/reporter.h"
#include "models/gpu/engine/execution/warp.h"

// How undefined values travel through registers, and where they become findings.
namespace tilegauge::gpu {

/// For a frame that holds undefined bits, before the step executes. `lanes` are the path's, whatever the
/// guard. Arithmetic passes the bits on. An undefined guard, address or other steering operand is reported.
void traceUndefined(const Issue& issue, ptx::LaneMask lanes);

/// Reports the lanes in which the operand is undefined.
void requireDefined(const Issue& issue, Operand operand, ptx::LaneMask lanes, Use use);

}  // namespace tilegauge::gpu
