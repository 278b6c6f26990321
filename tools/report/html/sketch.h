#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/report/html/totals.h"
#include "tools/report/trace/recording.h"

namespace tilegauge::report {

/// What a page keeps of a run while it goes on. Its size does not depend on the run's length: each track has
/// a fixed number of bins, whose width doubles whenever the run outgrows them.
class Sketch final : Recording::Observer {
 public:
  static constexpr size_t kBins = 512;

  /// For each reason, its cycles in each bin. Work counts as "compute", "transfer" and the like, whatever its
  /// name.
  using Bins = std::map<std::string, std::vector<sim::Cycle>, std::less<>>;

  explicit Sketch(Recording& recording);
  Sketch(const Sketch&) = delete;
  Sketch& operator=(const Sketch&) = delete;

  const Recording& recording() const { return recording_; }
  /// In cycles. The first bin starts where the recording's window does.
  sim::Cycle binWidth() const { return binWidth_; }
  /// Of a track that has slices. Idle cycles are in no bin.
  const Bins& binsOf(Recording::Track track) const { return tracks_.at(track); }
  /// Empty until the run has ended.
  const std::optional<html::Totals>& totals() const { return totals_; }

 private:
  void add(Recording::Track track, const Recording::Slice& slice) override;
  void endRun(const sim::Outcome& outcome) override;
  void reach(sim::Cycle cycle);

  const Recording& recording_;
  sim::Cycle binWidth_ = 1;
  std::vector<Bins> tracks_;
  std::optional<html::Totals> totals_;
};

}  // namespace tilegauge::report
