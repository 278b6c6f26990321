#include "tools/cli/watcher.h"

#include <fmt/format.h>
#include <unistd.h>

#include "isa/base/text.h"
#include "tools/cli/interrupts.h"
#include "tools/cli/streams.h"
#include "tools/report/table.h"

namespace tilegauge::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 100ms;
/// A short run shows no progress.
constexpr auto kQuiet = 500ms;
/// For a simulation to ask whether it may proceed.
constexpr auto kGrace = 1500ms;
/// For one that has been told no to hand over its profile and its timeline, on a busy computer too.
constexpr auto kWindingUp = 30'000ms;

std::string describe(const sim::Advance& advance) {
  std::string text = advance.share
                         ? fmt::format("{} {:.0f}% of ", barOf(*advance.share), 100 * *advance.share)
                         : "simulating ";
  return text + fmt::format("call {}/{}, {} cycles", advance.call + 1, advance.calls,
                            report::grouped(advance.cycles));
}

}  // namespace

Watcher::Watcher(report::Report start, double timeoutSeconds, Present present)
    : timeoutSeconds_(timeoutSeconds), present_(std::move(present)), soFar_(std::move(start)) {
  catchInterrupts();
  thread_ = std::thread([this] { watch(); });
}

void Watcher::attach(driver::Options& options) {
  options.print = [this](std::string_view text) {
    const std::scoped_lock lock(mutex_);
    line_.draw("");
    complain(printable(text, "\n\t"));
    if (!text.empty()) isInsideLine_ = !text.ends_with('\n');
  };
  options.proceed = [this](const sim::Advance& advance) {
    const std::scoped_lock lock(mutex_);
    advance_ = advance;
    isWindingUp_ = isToEnd();
    return !isWindingUp_;
  };
  options.checkpoint = [this](const report::Report& soFar, std::string_view activity) {
    const std::scoped_lock lock(mutex_);
    soFar_ = soFar;
    activity_ = activity;
    advance_.reset();
  };
}

void Watcher::stop() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    isOver_ = true;
    clear();
  }
  wake();
  thread_.join();
}

bool Watcher::hasTimedOut() const {
  return timeoutSeconds_ > 0 && Clock::now() - start_ >= std::chrono::duration<double>(timeoutSeconds_);
}

bool Watcher::isToEnd() const { return isInterrupted() || hasTimedOut(); }

void Watcher::watch() {
  std::optional<Clock::time_point> askedAt;
  for (;;) {
    doze(kTick);
    const std::scoped_lock lock(mutex_);
    if (isOver_) return;
    if (!askedAt && isToEnd()) askedAt = Clock::now();
    if (!askedAt || (advance_ && Clock::now() - *askedAt < (isWindingUp_ ? kWindingUp : kGrace))) {
      showProgress();
      continue;
    }
    // The lock is kept, so the run stops at its next word to us.
    clear();
    report::markPartial(soFar_, advance_ ? "simulating" : activity_);
    _exit(static_cast<int>(present_(std::move(soFar_), hasTimedOut())));
  }
}

void Watcher::showProgress() {
  const Clock::duration spent = Clock::now() - start_;
  if (spent < kQuiet || isInsideLine_) return;
  line_.draw(fmt::format("{} {}", minutesOf(spent), advance_ ? describe(*advance_) : activity_));
}

void Watcher::clear() {
  line_.draw("");
  if (std::exchange(isInsideLine_, false)) complain("\n");
}

}  // namespace tilegauge::cli
