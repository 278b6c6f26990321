#pragma once

#include <chrono>

#include "tools/cli/status_line.h"
#include "tools/driver/points/options.h"

namespace tilegauge::cli {

/// How many points or inputs are done. It is gone when the last one is.
class ProgressBar {
 public:
  void show(const driver::Progress& progress);
  /// Makes way for other text, until it is shown again.
  void hide() { line_.draw(""); }
  const driver::Progress& last() const { return last_; }

 private:
  driver::Progress last_;
  std::chrono::steady_clock::time_point start_;
  /// As it was reckoned when the last one finished.
  std::chrono::duration<double> left_{};
  StatusLine line_;
};

}  // namespace tilegauge::cli
