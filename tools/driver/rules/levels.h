#pragma once

#include <map>
#include <string>
#include <string_view>

#include "isa/base/json.h"
#include "tools/driver/driver.h"

// Rules that the user has turned off, made warnings or made errors.
namespace tilegauge::driver {

using RuleLevels = std::map<std::string, RuleLevel>;

/// "off", "warning" or "error".
std::string_view nameOf(RuleLevel level);

/// Throws InputError at `where` for a word that names no level.
RuleLevel parseRuleLevel(std::string_view word, const Location& where);

/// The `rules` of a workload.
RuleLevels readRuleLevels(const Json& rules);

/// Throws InputError, with the nearest name, for a rule that there is not.
void checkRuleNames(const RuleLevels& levels);

/// Makes warnings of the errors that are off or warnings, so that more trials follow a run that finished.
void excuseErrors(const RuleLevels& levels, Verdict& verdict);

/// The last step of a command. A second time, it touches only findings that have been added since.
void applyRuleLevels(const RuleLevels& levels, report::Report& report);

/// Before its text is made. Throws Unsupported if the error that ended the compilation is one no longer.
void applyRuleLevels(const RuleLevels& levels, Compilation& compilation);

/// Whether an error kept the command from the values, the time or the checks that it is there to give.
bool wasStopped(const report::Report& report);

}  // namespace tilegauge::driver
