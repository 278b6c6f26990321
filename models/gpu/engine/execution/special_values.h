#pragma once

#include "models/gpu/engine/execution/warp.h"

namespace tilegauge::gpu {

/// Executes the steps whose result comes from the machine: ReadSpecial, AddressOf and ActiveMask.
void readMachineState(const Issue& issue);

}  // namespace tilegauge::gpu
