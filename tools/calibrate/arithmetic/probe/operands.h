#pragma once

#include <cstddef>
#include <vector>

#include "tools/calibrate/arithmetic/probe/probe.h"

namespace tilegauge::probe {

inline constexpr size_t kCases = 8192;
inline constexpr size_t kBlockThreads = 256;

/// `kCases` sets of operands: combinations of edge values, then seeded random ones that favour ties,
/// cancellation and the ends of each range. A recording holds only for exactly these values.
const Columns& operandsFor(const std::vector<ptx::Type>& types);

}  // namespace tilegauge::probe
