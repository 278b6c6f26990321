#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "tools/cli/commands.h"
#include "tools/cli/status_line.h"
#include "tools/driver/driver.h"

namespace tilegauge::cli {

/// A thread beside one run. It shows the run's progress, and sees that an interrupt or a timeout ends it
/// promptly. A simulation ends itself when asked. Other work, such as compiling, cannot be asked, so then the
/// watcher presents the last checkpoint and ends the process.
class Watcher {
 public:
  /// Is called on the watcher's thread with a partial report, and must not throw.
  using Present = std::function<Exit(report::Report, bool hasTimedOut)>;

  /// A timeout of 0 is none.
  Watcher(report::Report start, double timeoutSeconds, Present present);
  ~Watcher() { stop(); }

  /// Sets `print`, `proceed` and `checkpoint`.
  void attach(driver::Options& options);
  /// Gives the terminal back. It does not return if the watcher has taken over.
  void stop();
  bool hasTimedOut() const;

 private:
  using Clock = std::chrono::steady_clock;

  void watch();
  bool isToEnd() const;
  void showProgress();
  void clear();

  const Clock::time_point start_ = Clock::now();
  const double timeoutSeconds_;
  const Present present_;
  /// Guards the rest.
  std::mutex mutex_;
  report::Report soFar_;
  std::string activity_ = "reading the input";
  /// Empty unless a machine is being simulated.
  std::optional<sim::Advance> advance_;
  StatusLine line_;
  /// A kernel has printed part of a line.
  bool isInsideLine_ = false;
  bool isWindingUp_ = false;
  bool isOver_ = false;
  std::thread thread_;
};

}  // namespace tilegauge::cli
