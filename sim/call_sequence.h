#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>

#include "sim/outcome.h"
#include "sim/progress.h"

namespace tilegauge::sim {

/// Calls that are checked and run one at a time, so that a long list takes no more memory than a short one.
/// The outcome is as if all had been checked before the first ran.
class CallSequence {
 public:
  /// Adds its call to the outcome, and says there whether it finished.
  using Body = std::function<void(const Progress&, Outcome&)>;

  explicit CallSequence(const Options& options) : options_(options) {}

  /// The next call breaks a rule. So no call counts as run, and what is returned is the whole outcome.
  Outcome& refuse();
  /// Runs the next call, unless an earlier one has ended the run. About `later` calls follow.
  void run(size_t later, const Location& where, const Body& body);
  bool isInterrupted() const { return outcome_.interrupted; }

  /// `takeBuffers` is asked if there are values. Throws what ended a call, unless one was refused.
  Outcome finish(const std::function<std::map<std::string, FinalBuffer>()>& takeBuffers) &&;

 private:
  const Options& options_;
  size_t added_ = 0;
  /// With those that are still to come.
  size_t calls_ = 0;
  Location lastPlace_;
  Outcome outcome_;
  std::optional<Outcome> refusal_;
  std::exception_ptr failure_;
};

}  // namespace tilegauge::sim
