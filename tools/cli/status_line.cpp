#include "tools/cli/status_line.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "tools/cli/streams.h"

namespace tilegauge::cli {
namespace {

constexpr size_t kBarWidth = 30;

/// A job in the background would draw over its user's prompt.
bool isOnTerminal() {
  const char* kind = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return false;
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground <= 0 || foreground == getpgrp();
}

/// A line that wraps could not be erased.
size_t usableColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col - 1 : 79;
}

}  // namespace

void StatusLine::draw(const std::string& text) {
  if (text == shown_ || (shown_.empty() && !isOnTerminal())) return;
  complain('\r' + text.substr(0, usableColumns()) + "\x1b[K");
  shown_ = text;
}

std::string barOf(double share) {
  return fmt::format(
      "[{:<{}}]", std::string(static_cast<size_t>(kBarWidth * std::clamp(share, 0.0, 1.0)), '#'), kBarWidth);
}

std::string minutesOf(std::chrono::duration<double> time) {
  const long seconds = std::lround(time.count());
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

}  // namespace tilegauge::cli
