#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/timeline.h"

namespace tilegauge::sim {

/// Keeps what it is given. Tracks are called "group/name".
class RecordedTimeline : public Timeline {
 public:
  struct Entry {
    std::string name;
    Cycle begin = 0;
    Cycle end = 0;
    bool isStall = false;
    uint32_t line = 0;
    uint64_t bytes = 0;
  };
  using Entries = std::vector<Entry>;
  struct Call {
    std::string entry;
    std::optional<Cycle> cycles;
    std::map<std::string, Entries> tracks;

    /// Whether the slices of each track follow each other, without a gap, from the start to the end.
    bool isCovered() const {
      return std::ranges::all_of(tracks, [&](const auto& track) {
        Cycle reached = 0;
        for (const Entry& slice : track.second) {
          if (slice.begin != reached || slice.end <= slice.begin) return false;
          reached = slice.end;
        }
        return reached == cycles;
      });
    }
  };

  void beginCall(const std::string& entry) override { calls.push_back({entry}); }
  void endCall(Cycle cycles) override { calls.back().cycles = cycles; }
  bool hasChosenTiles() const override { return !chosen.empty(); }

  std::optional<Track> open(const TrackName& name) override {
    if (name.tile && hasChosenTiles() && !chosen.contains(*name.tile)) return std::nullopt;
    names_.push_back(name.group + "/" + name.name);
    return names_.size() - 1;
  }

  void add(Track track, const Slice& slice) override {
    calls.back().tracks[names_.at(track)].push_back({std::string(slice.name), slice.begin, slice.end,
                                                     slice.isStall, slice.location ? slice.location->line : 0,
                                                     slice.bytes});
  }

  static Cycle cyclesOf(const Entries& track, std::string_view prefix) {
    Cycle cycles = 0;
    for (const Entry& slice : track) cycles += slice.name.starts_with(prefix) ? slice.end - slice.begin : 0;
    return cycles;
  }
  static uint64_t bytesOf(const Entries& track, std::string_view prefix = "") {
    uint64_t bytes = 0;
    for (const Entry& slice : track) bytes += slice.name.starts_with(prefix) ? slice.bytes : 0;
    return bytes;
  }

  std::set<TilePlace> chosen;
  std::vector<Call> calls;

 private:
  std::vector<std::string> names_;
};

}  // namespace tilegauge::sim
