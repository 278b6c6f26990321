#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/outcome.h"

namespace tilegauge::sim {

/// Receives what the units of a machine do, while the run goes on. It has no say in any result.
class Timeline {
 public:
  using Track = uint32_t;

  /// One row of the picture. Its slices come in the order of time, and do not overlap.
  struct TrackName {
    /// What holds it: "SM 3", "tile (0, 2)", "tiles 0-91".
    std::string group;
    /// "scheduler 0", "core", "MM2S 0 @in".
    std::string name;
    /// Empty for what belongs to no tile, such as a controller or DRAM.
    std::optional<TilePlace> tile;
  };

  struct Slice {
    /// Work, such as "matmul_bf16_f32" or "exchange", or the reason of a stall as `Stall` names it.
    std::string_view name;
    /// From the start of the call. `end` is past the last cycle.
    Cycle begin = 0;
    Cycle end = 0;
    bool isStall = false;
    /// May be null.
    const Location* location = nullptr;
    /// What it moved, if anything.
    uint64_t bytes = 0;
  };

  /// Cycles [begin, end) of a call.
  struct Cycles {
    Cycle begin = 0;
    Cycle end = ~Cycle{0};
  };

  virtual ~Timeline() = default;

  /// The driver calls these two, before the first call and after the last. The outcome has the calls of a run
  /// that an error stopped too, and more of their lines than a report keeps.
  virtual void beginRun(double /*clockMhz*/) {}
  virtual void endRun(const Outcome& /*outcome*/) {}

  virtual void beginCall(const std::string& entry) = 0;
  virtual void endCall(Cycle cycles) = 0;

  /// The same name gives the same track in every call. Empty if the user has left its tile out.
  virtual std::optional<Track> open(const TrackName& name) = 0;
  /// Whether the user has chosen tiles. A machine that shows its tiles in groups then shows them one by one.
  virtual bool hasChosenTiles() const = 0;
  /// What the user has chosen of the call that has begun. A machine may leave out the rest, and show these
  /// in more detail.
  virtual Cycles chosenCycles() const { return {}; }
  virtual void add(Track track, const Slice& slice) = 0;
};

}  // namespace tilegauge::sim
