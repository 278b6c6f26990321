#pragma once

#include <string>

#include "tools/report/result.h"

namespace tilegauge::report {

/// For standard error: what its kernels printed, its findings, and what ended it or left it without a
/// verdict.
std::string diagnosticsOf(const Result& result);

/// The report, and how it stands to its baseline. Empty if there is no report.
std::string toText(const Result& result);

/// One line of a batch. The name is padded to `width`.
std::string lineOf(const Result& result, size_t width);

/// What follows the last input: for a batch the count of each status, and for any run the baseline's fate.
std::string summaryOf(const Results& results);

}  // namespace tilegauge::report
