#pragma once

#include <string>
#include <string_view>

#include "tools/report/result.h"

namespace tilegauge::report {

/// SARIF 2.1.0, as GitHub's code scanning takes it. Paths are relative to the git repository that holds the
/// current folder, or else to that folder. It reads the lines that findings point at, for their fingerprints.
std::string toSarif(const Results& results, std::string_view toolVersion);

}  // namespace tilegauge::report
