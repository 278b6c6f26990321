#pragma once

#include <cstdint>

#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::ptx {

/// Cuts the instructions from `first` on, which are one routine's, into segments.
/// Their `targets` come in as instruction indices and leave as segments.
void splitIntoSegments(Kernel& kernel, uint32_t routine, uint32_t first);

}  // namespace tilegauge::ptx
