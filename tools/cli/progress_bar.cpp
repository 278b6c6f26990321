#include "tools/cli/progress_bar.h"

#include <fmt/format.h>

namespace tilegauge::cli {

void ProgressBar::show(const driver::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (last_.total == 0) start_ = now;
  const size_t simulated = progress.done - progress.reused;
  if (simulated != 0 && progress.done != last_.done)
    left_ = (now - start_) / simulated * (progress.total - progress.done);
  last_ = progress;
  if (progress.done == progress.total) return hide();
  std::string text = fmt::format("{} {}/{}", barOf(static_cast<double>(progress.done) / progress.total),
                                 progress.done, progress.total);
  if (progress.failed != 0) text += fmt::format(", {} failed", progress.failed);
  if (simulated != 0) {
    text += fmt::format(", {} left", minutesOf(left_));
  } else if (now - start_ >= std::chrono::seconds(1)) {
    text += fmt::format(", {} so far", minutesOf(now - start_));
  }
  line_.draw(text);
}

}  // namespace tilegauge::cli
