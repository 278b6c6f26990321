#pragma once

#include <string>
#include <vector>

#include "isa/base/error.h"
#include "isa/base/machine.h"
#include "tools/report/report.h"

// Text for people. Nothing from a user's file can steer a terminal through it.
namespace tilegauge::report {

/// One screen: time, share of peak, limit, where the cycles went, values and findings.
std::string toText(const Report& report);

/// For each call: every core and channel, and the memory map of every tile. Empty for a machine without them.
std::string detailsOf(const Report& report);

/// `file:line:column: severity: message [rule]`, and a `note:` line for each further place.
std::string toText(const Finding& finding);

/// `file:line:column: error: message`.
std::string toText(const Error& error);

/// Each parameter with its source.
std::string toText(const Machine& machine);

/// A line for each.
std::string toText(const std::vector<Machine>& machines);

}  // namespace tilegauge::report
