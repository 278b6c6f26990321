#pragma once

#include <string>

#include "tools/report/result.h"

namespace tilegauge::report {

/// JUnit XML, with a test case for each input. A wrong program is a failure, and no verdict an error.
std::string toJunit(const Results& results);

}  // namespace tilegauge::report
