#pragma once

#include "tools/cli/command_line.h"
#include "tools/cli/commands.h"

namespace tilegauge::cli {

/// `run`, `check`, `estimate` and `equiv`: the commands that give reports.
Exit gate(const CommandLine& line);

}  // namespace tilegauge::cli
