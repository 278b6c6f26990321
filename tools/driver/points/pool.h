#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "tools/driver/points/options.h"
#include "tools/driver/points/result.h"

namespace tilegauge::driver {

/// Those that this process may run on.
size_t usableCores();

/// Does `work` for each task in a process of its own, as SystemC has one kernel and a crash must end one task
/// only. What `work` throws becomes a result. `done` is called in this process, in the order in which they
/// finish. No child outlives the call or this process.
void runInProcesses(std::span<const size_t> tasks, const BatchOptions& options,
                    const std::function<PointResult(size_t)>& work,
                    const std::function<void(size_t, PointResult)>& done);

}  // namespace tilegauge::driver
