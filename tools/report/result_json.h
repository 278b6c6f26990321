#pragma once

#include <string>
#include <vector>

#include "tools/report/result.h"

namespace tilegauge::report {

/// As configs/schemas/report.json describes: the one report, or a batch's with each input's inside it.
std::string toJson(const Results& results);

/// As configs/schemas/baseline.json describes. It keeps what a gate needs, in an order that does not change
/// with the figures. Each result needs a time.
std::string toBaseline(const std::vector<Result>& entries);

/// For another process: `unpack` gives it back, with any bytes in its names. It lacks an equivalence.
std::string pack(const Result& result);

}  // namespace tilegauge::report
