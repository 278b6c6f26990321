#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/outcome.h"

namespace tilegauge::sim {

/// Whole shares of `total` in proportion to `weights`. They sum to `total`, unless all weights are 0.
std::vector<Cycle> apportion(std::span<const uint64_t> weights, Cycle total);

/// Averages what `units` parallel units did in `cycles` each. `charged` is summed over the units, by reason;
/// what is left over goes to `rest`. The result sums to `cycles`, has the largest first and leaves out zeros.
std::vector<Stall> averageStalls(std::span<const std::string_view> reasons, std::span<const uint64_t> charged,
                                 std::string_view rest, uint64_t units, Cycle cycles);

/// A weight for each file and line.
using LineWeights = std::map<std::pair<std::string, uint32_t>, uint64_t>;

/// Shares `cycles` among the lines, and returns the forty that took longest, the longest first.
std::vector<LineCycles> slowestLines(const LineWeights& byLine, Cycle cycles);

}  // namespace tilegauge::sim
