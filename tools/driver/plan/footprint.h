#pragma once

#include "tools/driver/plan/plan.h"
#include "tools/report/report.h"

// The bytes that a plan holds and moves.
namespace tilegauge::driver {

/// For a run with values. An estimate has no limit but the machine's.
inline constexpr uint64_t kMaxRunBytes = uint64_t{16} << 30;

/// Empty if the buffers are within the limit. Otherwise it names the largest.
std::string describeExcess(const Plan& plan);

/// A buffer goes to the device if it has contents, and comes back if a call changed it.
/// `buffers` is null for an estimate.
report::Copies copiesOf(const Plan& plan, const FinalBuffers* buffers, uint32_t threads = 1);

}  // namespace tilegauge::driver
