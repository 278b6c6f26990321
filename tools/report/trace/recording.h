#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/timeline.h"
#include "tools/report/trace/selection.h"

namespace tilegauge::report {

/// The timeline to give to one run. It lays the calls end to end, keeps to a selection, and passes each slice
/// on to its observers without storing it.
class Recording final : public sim::Timeline {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    /// Its cycles count from the start of the run, and are cut to the selection. It is never empty.
    virtual void add(Track track, const Slice& slice) = 0;
    virtual void endRun(const sim::Outcome& /*outcome*/) {}
  };

  struct CallSpan {
    /// From 1.
    size_t number = 0;
    std::string entry;
    CycleRange cycles;
  };

  explicit Recording(Selection selection = {});

  /// The observer must outlive the run.
  void tell(Observer& observer) { observers_.push_back(&observer); }

  void beginRun(double clockMhz) override { clockMhz_ = clockMhz; }
  void endRun(const sim::Outcome& outcome) override;
  void beginCall(const std::string& entry) override;
  void endCall(sim::Cycle cycles) override;
  std::optional<Track> open(const TrackName& name) override;
  bool hasChosenTiles() const override { return !selection_.tiles.empty(); }
  Cycles chosenCycles() const override;
  void add(Track track, const Slice& slice) override;

  const Selection& selection() const { return selection_; }
  /// 0 if no machine was simulated.
  double clockMhz() const { return clockMhz_; }
  /// Of all calls so far.
  sim::Cycle cycles() const { return calls_.empty() ? 0 : calls_.back().cycles.end; }
  /// The part of the selection that the run has reached.
  CycleRange window() const;
  /// Those in the window, cut to it.
  std::vector<CallSpan> calls() const;

  const TrackName& nameOf(Track track) const { return tracks_[track].name; }
  /// A number from 0 that the tracks of one group share.
  uint32_t groupOf(Track track) const { return tracks_[track].group; }
  /// The tracks that have slices, by group: those of no tile first, then by tile, then as they were opened.
  std::vector<Track> tracks() const;

  /// What the user should hear after the run: why the timeline is empty, and what the selection did not
  /// match.
  std::vector<std::string> warnings() const;

 private:
  struct Opened {
    TrackName name;
    uint32_t group = 0;
    bool hasSlices = false;
  };

  Selection selection_;
  /// For each range of tiles, whether it has matched one.
  std::vector<bool> isMatched_;
  /// The first and the last of the tiles that the run asked about.
  std::optional<std::pair<sim::TilePlace, sim::TilePlace>> tilesSeen_;
  std::vector<Observer*> observers_;
  double clockMhz_ = 0;
  std::vector<CallSpan> calls_;
  std::vector<Opened> tracks_;
  std::map<std::pair<std::string, std::string>, Track> trackNumbers_;
  std::map<std::string, uint32_t> groupNumbers_;
};

}  // namespace tilegauge::report
