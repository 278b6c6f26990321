#pragma once

#include <string>
#include <vector>

#include "isa/base/machine.h"
#include "tools/driver/family/family.h"
#include "tools/driver/plan/plan.h"

namespace tilegauge::driver {

/// Writes `folder`/workload.json and its files, which run as they stand and keep the plan's expectations.
/// It replaces no file unless an earlier export made the folder's workload, and never one of `inputs`.
void exportWorkload(const Plan& plan, const Lowered& lowered, const Machine& machine, bool isBuiltIn,
                    const std::string& folder, const std::vector<std::string>& inputs);

}  // namespace tilegauge::driver
