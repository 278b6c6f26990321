#pragma once

#include "compiler-bridge/fuse.h"
#include "sim/timeline.h"
#include "tools/driver/family/gpu_lowering.h"

namespace tilegauge::driver {

/// Passes a GPU's timeline on with places that the user can open: none in the compiler's PTX, and none with a
/// mark of fusion.
class ShownTimeline final : public sim::Timeline {
 public:
  ShownTimeline(sim::Timeline& next, const GeneratedFiles& generated) : next_(next), generated_(generated) {}

  void beginCall(const std::string& entry) override { next_.beginCall(entry); }
  void endCall(sim::Cycle cycles) override { next_.endCall(cycles); }
  std::optional<Track> open(const TrackName& name) override { return next_.open(name); }
  bool hasChosenTiles() const override { return next_.hasChosenTiles(); }
  Cycles chosenCycles() const override { return next_.chosenCycles(); }

  void add(Track track, const Slice& slice) override {
    Slice shown = slice;
    shown.location = nullptr;
    if (slice.location != nullptr && !generated_.holds(*slice.location)) {
      place_ = *slice.location;
      compiler::unmark(place_);
      shown.location = &place_;
    }
    next_.add(track, shown);
  }

 private:
  sim::Timeline& next_;
  const GeneratedFiles& generated_;
  Location place_;
};

}  // namespace tilegauge::driver
