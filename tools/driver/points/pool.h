#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "tools/driver/points/options.h"
#include "tools/driver/points/result.h"

// Tasks in processes of their own, as SystemC has one kernel and a crash must end one task only. No child
// outlives the call or this process.
namespace tilegauge::driver {

/// Those that this process may run on.
size_t usableCores();

/// Why work that has run this long has no result.
std::string describeTimeout(double seconds);

struct PoolOptions {
  /// The processes at a time. 0 is one for each usable core.
  size_t jobs = 0;
  /// For each task, by the clock on the wall. 0 is no limit.
  double timeoutSeconds = 0;
  /// Is asked several times a second. After false no task starts, and those that run get a SIGTERM and a
  /// moment to end.
  std::function<bool()> proceed;
};

/// How the process of a task ended.
struct Ending {
  enum class Kind { Finished, Stopped, TimedOut, Died };

  Kind kind = Kind::Finished;
  /// The last message that it sent in full.
  std::string reply;
  /// For the last two kinds.
  std::string cause;
  double seconds = 0;
};

using Send = std::function<void(std::string_view)>;

/// `work` runs in the child, and may send replies as it goes. `done` is called in this process, in the order
/// in which they end.
void runPool(std::span<const size_t> tasks, const PoolOptions& options,
             const std::function<void(size_t, const Send&)>& work,
             const std::function<void(size_t, Ending)>& done);

/// The same for points. What `work` throws becomes a result.
void runInProcesses(std::span<const size_t> tasks, const BatchOptions& options,
                    const std::function<PointResult(size_t)>& work,
                    const std::function<void(size_t, PointResult)>& done);

}  // namespace tilegauge::driver
