#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "isa/core/execution/site.h"
#include "isa/core/execution/strips/footprint.h"

namespace tilegauge::core {

/// When strips of one loop are tried, and how long they are.
struct StripPace {
  static constexpr uint64_t kForEver = ~uint64_t{0};

  /// Counts down at the start of each trip. At zero, they are tried.
  uint64_t pause = kForEver;
  /// In a row.
  uint32_t failures = 0;
  /// For a loop whose trips are not counted.
  uint32_t trips = StripPlan::kTrips;
};

/// Runs the trips of scalar loops in strips, to the same effect as the handlers, and many times as quickly.
///
/// A strip changes nothing until it is complete. It is given up at anything unusual: a mark, an access out of
/// bounds, trips that meet in memory. The handlers then take those trips, and the one that leaves the loop or
/// fails an assertion.
class Strips {
 public:
  explicit Strips(size_t blocks) : known_(blocks) {}

  /// At the start of a trip of the loop whose trips end in block `last`: runs as many as it can, and sets
  /// that block's pace.
  void run(uint32_t last, Execution& execution);

  /// All that have run in strips.
  uint64_t trips() const { return trips_; }

 private:
  struct Known {
    std::optional<StripPlan> plan;
    /// For each of the plan's accesses.
    std::vector<Site*> sites;
    /// What a trip can count for against a budget.
    uint64_t mostSteps = 0;
  };

  const Known& knownOf(uint32_t last, Execution& execution);
  /// Gives the trips that it ran, of at most `trips`.
  size_t runStrip(const Known& known, size_t trips, Execution& execution);
  bool compute(Strip& strip, const Execution& execution);
  bool canPutOffStores(const StripPlan& plan) const;
  void commitAccesses(const Strip& strip, const Known& known, Execution& execution);

  /// By the last block of a loop.
  std::vector<std::unique_ptr<Known>> known_;
  uint64_t trips_ = 0;

  std::vector<uint64_t> lanes_;
  std::vector<Footprint> footprints_;
  std::vector<std::pair<int64_t, uint32_t>> order_;
};

}  // namespace tilegauge::core
