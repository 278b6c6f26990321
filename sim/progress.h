#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "sim/outcome.h"

namespace tilegauge::sim {

/// Thrown to leave a call that `Options::proceed` has ended. No engine lets it out.
struct Interrupted {};

/// Tells `Options::proceed` how far one call has come.
class Progress {
 public:
  Progress(const Options& options, size_t call, size_t calls)
      : options_(options), call_(call), calls_(calls) {}

  bool isWatched() const { return static_cast<bool>(options_.proceed); }

  /// Throws Interrupted if the call is to end. `whole` is 0 where it cannot be known.
  void report(Cycle cycles, double done, double whole) const {
    const auto share = whole > 0 ? std::optional(std::min(1.0, done / whole)) : std::nullopt;
    if (isWatched() && !options_.proceed({call_, calls_, cycles, share})) throw Interrupted();
  }

 private:
  const Options& options_;
  size_t call_;
  size_t calls_;
};

}  // namespace tilegauge::sim
