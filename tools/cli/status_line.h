#pragma once

#include <chrono>
#include <string>

namespace tilegauge::cli {

/// One line on standard error, if that is a terminal. It is erased with its owner.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { draw(""); }

  /// An empty text erases it.
  void draw(const std::string& text);

 private:
  std::string shown_;
};

/// "[######    ]", for a share from 0 to 1.
std::string barOf(double share);

/// "1:05".
std::string minutesOf(std::chrono::duration<double> time);

}  // namespace tilegauge::cli
