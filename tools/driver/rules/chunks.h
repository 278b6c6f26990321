#pragma once

#include <cstdint>
#include <vector>

#include "tools/driver/driver.h"

namespace tilegauge::driver {

/// One input for each part between the lines `// -----`, with the path and the line numbers of the whole. A
/// workload comes once for each part of its program. Parts with nothing but comments are left out, unless
/// they expect a diagnostic. Throws InputError if no part is left.
std::vector<Input> splitInput(const Input& input);

/// The first line that is not blank, in the file that was split.
uint32_t firstLineOf(const Input& chunk);

}  // namespace tilegauge::driver
