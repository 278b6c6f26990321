#pragma once

#include <string>
#include <vector>

#include "sim/outcome.h"

// The parts of a machine, one by one, as text.
namespace tilegauge::report {

/// The busiest units of each kind, `most` at most: the share that each worked, and what it waited for.
std::vector<std::string> unitLines(const sim::CallOutcome& call, size_t most);

/// The fullest tiles, `most` at most, with their largest allocations.
std::vector<std::string> fullestTileLines(const sim::CallOutcome& call, size_t most);

/// Every allocation of every tile, by address.
std::vector<std::string> memoryMapLines(const sim::CallOutcome& call);

}  // namespace tilegauge::report
