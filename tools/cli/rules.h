#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/cli/commands.h"
#include "tools/driver/driver.h"

namespace tilegauge::cli {

/// `tilegauge explain [RULE] [--out DIR]`.
Exit explain(const std::vector<std::string>& operands, const std::string& out);

/// The values of --rule, each RULE=off|warning|error. Throws InputError.
std::map<std::string, driver::RuleLevel> readRuleLevels(const std::vector<std::string>& words);

}  // namespace tilegauge::cli
