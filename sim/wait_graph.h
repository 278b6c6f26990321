#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "isa/base/finding.h"

namespace tilegauge::sim {

/// Who waits for whom, once nothing can move.
class WaitGraph {
 public:
  struct Party {
    /// "threads 0-31 of block (0,0,0)".
    std::string who;
    /// "at barrier 1, which has 32 of its 64 threads".
    std::string waiting;
    std::vector<Location> locations;
  };

  size_t add(Party party);
  /// `waiter` cannot move until `holder` does.
  void link(size_t waiter, size_t holder) { links_.emplace_back(waiter, holder); }

  /// A `deadlock` that follows a cycle or, if there is none, a chain to a party that waits for nobody.
  Finding explain() const;

  /// The same for the one party that matters, and with the cause first: the nearest party that it waits for
  /// and that waits for nobody or, if there is none, a cycle that waits for nobody outside itself.
  Finding explainFor(size_t victim) const;

 private:
  std::vector<Party> parties_;
  std::vector<std::pair<size_t, size_t>> links_;
};

}  // namespace tilegauge::sim
