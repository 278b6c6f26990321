#pragma once

#include <string>

#include "isa/base/machine.h"

namespace tilegauge::driver {

/// "gpu-1-9f3a2c1d07be": the family, the revision of the code that compiles for it and times it, and a digest
/// of the values of the machine's parameters. Times are comparable only where this is the same.
std::string modelOf(const Machine& machine);

}  // namespace tilegauge::driver
