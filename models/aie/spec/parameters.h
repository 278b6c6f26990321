#pragma once

#include <vector>

#include "isa/base/parameter_reader.h"

namespace tilegauge::aie {

/// Every parameter of an AIE array, with related ones together.
std::vector<ParameterHelp> parameterHelp();

}  // namespace tilegauge::aie
