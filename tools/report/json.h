#pragma once

#include <string>
#include <vector>

#include "isa/base/machine.h"
#include "tools/report/report.h"

namespace tilegauge::report {

/// As configs/schemas/report.json describes.
std::string toJson(const Report& report);

/// A machine file that stands alone.
std::string toJson(const Machine& machine);

/// The name, family and description of each.
std::string toJson(const std::vector<Machine>& machines);

}  // namespace tilegauge::report
