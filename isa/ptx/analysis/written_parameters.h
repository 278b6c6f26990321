#pragma once

#include <optional>
#include <vector>

#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::ptx {

/// The kernel's parameters from which it derives an address in global memory that it writes. Nothing if that
/// cannot be told, as where it writes through a pointer that it has loaded.
///
/// It is a good guess and no proof: an offset can lead from one buffer to another.
std::optional<std::vector<const Variable*>> findWrittenParameters(const Kernel& kernel);

}  // namespace tilegauge::ptx
