#pragma once

#include <map>
#include <string>

#include "sim/outcome.h"
#include "tools/driver/plan/plan.h"
#include "tools/report/report.h"

// Both add comparisons and findings to the report of a run that finished.
namespace tilegauge::driver {

/// Holds each buffer that has an `expect` against it.
void compareWithExpectations(const Plan& plan, const FinalBuffers& buffers, report::Report& report);

/// Holds the other outputs of functions against the host, and lists in `not_checked` those that it cannot,
/// which is all of them unless `isEnabled`.
void compareWithReference(const Plan& plan, const FinalBuffers& buffers, bool isEnabled,
                          report::Report& report);

}  // namespace tilegauge::driver
