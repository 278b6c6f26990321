#pragma once

#include <string>
#include <vector>

#include "tools/cli/commands.h"

namespace tilegauge::cli {

/// Lists the examples and the other files that came with this program, or prints one example's folder.
Exit examples(const std::vector<std::string>& operands);

}  // namespace tilegauge::cli
