#pragma once

#include <string>

#include "tools/report/html/sketch.h"
#include "tools/report/html/sources.h"
#include "tools/report/report.h"

namespace tilegauge::report {

/// One page that needs no other file and runs no script. Without a sketch of the run it has no timeline, and
/// no heat maps if an error stopped the run.
std::string toHtml(const Report& report, const Sources& sources = Sources(), const Sketch* sketch = nullptr);

}  // namespace tilegauge::report
