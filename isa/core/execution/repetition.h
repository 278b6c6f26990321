#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "isa/core/step.h"

namespace tilegauge::core {

/// Finds a core that has come back to a state that it was in, by Brent's method: a state is remembered at
/// ever longer intervals, and compared whenever the core passes the same place.
class Repetition {
 public:
  /// At the end of a trip of a loop that may never end.
  bool repeatsAt(const Step* edge, const Execution& execution);
  /// Others may have acted.
  void forget() {
    edge_ = nullptr;
    trips_ = 0;
    nextMemory_ = kFirstMemory;
  }

 private:
  /// A loop with a request in each trip never gets this far.
  static constexpr uint64_t kFirstMemory = 2;

  const Step* edge_ = nullptr;
  uint64_t trips_ = 0;
  uint64_t nextMemory_ = kFirstMemory;
  std::vector<uint64_t> values_;
  std::vector<uint64_t> marks_;
  std::vector<uint64_t> counters_;
  std::vector<std::vector<std::byte>> written_;
  /// The register that differed last time, as it mostly will again.
  size_t witness_ = 0;
};

}  // namespace tilegauge::core
