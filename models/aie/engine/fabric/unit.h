#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/aie/tile.h"
#include "isa/base/location.h"
#include "models/aie/engine/fabric/scheduler.h"
#include "sim/track_writer.h"
#include "sim/vector_clock.h"

namespace tilegauge::aie {

/// Why a unit's cycle passed. A wait for a lock is named after the unit that ended it.
enum class Reason : uint8_t {
  Busy,
  Launch,
  Input,
  Output,
  Core,
  Sequence,
  Starved,
  BackPressure,
  Dram,
  Token,
  Queue,
  Idle,
};
inline constexpr auto kReasonNames =
    std::to_array<std::string_view>({"busy", "launch", "input", "output", "core", "sequence", "starved",
                                     "back-pressure", "dram", "token", "queue", "idle"});
using ReasonCycles = std::array<uint64_t, kReasonNames.size()>;

class Unit;

/// Why a unit cannot move.
struct Wait {
  /// "needs 1 of the full objects of @in, and finds 0".
  std::string what;
  std::vector<Location> locations;
  /// All that could end it. The sequence is among them only for what it has not done yet.
  std::vector<const Unit*> helpers;

  void add(const Unit* helper) {
    if (helper != nullptr) helpers.push_back(helper);
  }
};

/// What the sequence has yet to do. Each gives the controller if it will, and null otherwise.
class Outlook {
 public:
  virtual const Unit* willStart(const ChannelId& channel) const = 0;
  virtual const Unit* willStartOn(TileId tile) const = 0;
  virtual const Unit* willSet(size_t lock) const = 0;
  virtual const Unit* willWrite(TileId tile) const = 0;

 protected:
  ~Outlook() = default;
};

/// A core, a DMA channel or the controller: it has a name, a place in the order of events, and a reason for
/// each of its cycles.
class Unit : public Process {
 public:
  struct Identity {
    std::string name;
    /// What others are charged for waiting on its locks.
    Reason asSupplier = Reason::Core;
    /// Its place in a vector clock.
    uint32_t index = 0;
    size_t clockWidth = 0;
    /// Earlier cycles are the launch's.
    Cycle launchEnd = 0;
  };

  /// What it is at, for a timeline.
  struct Activity {
    /// The name of its busy cycles.
    std::string_view work;
    const Location* location = nullptr;
    /// It has nothing left to do.
    bool isDone = false;
  };

  explicit Unit(Identity identity) : clock(identity.clockWidth), identity_(std::move(identity)) {}

  const std::string& name() const { return identity_.name; }
  Reason asSupplier() const { return identity_.asSupplier; }
  uint32_t index() const { return identity_.index; }
  Cycle launchEnd() const { return identity_.launchEnd; }

  /// Empty while it moves, or only time has to pass.
  virtual std::optional<Wait> wait(const Outlook& outlook) const = 0;
  /// For a core that polls one of the design's buffers, which lies in that tile.
  virtual bool mayWrite(TileId, size_t) const { return false; }

  /// Starts an event of its own.
  void tick() { clock.tick(index()); }
  uint32_t event() const { return clock[index()]; }

  /// The cycle that it has reached.
  Cycle time() const { return time_; }
  /// Moves on to `until`, if that is later.
  void charge(Reason reason, Cycle until) {
    if (until <= time_) return;
    const Cycle from = std::max(time_, identity_.launchEnd);
    if (until > from) cycles_[static_cast<size_t>(reason)] += until - from;
    if (track_ != nullptr) [[unlikely]]
      draw(reason, until);
    time_ = until;
    lastReason_ = reason;
  }
  /// The reasons of the cycles up to `end`, which they sum to.
  ReasonCycles cyclesUntil(Cycle end) const;

  /// From now on, all that it is charged appears on the track.
  void drawOn(sim::TrackWriter& track) { track_ = &track; }
  /// Follows the charge for moving them.
  void drawBytes(uint64_t bytes) {
    if (track_ != nullptr) track_->addBytes(bytes);
  }
  /// Draws the wait that the end of the call cuts short, under that name.
  void drawRest(Cycle end, std::string_view wait) const;

  /// The events of all units that are known to have come before its present.
  sim::VectorClock clock;

 private:
  virtual Activity activity(bool isBusy) const = 0;
  void draw(Reason reason, Cycle until) const;
  void drawStall(std::string_view reason, Cycle until, const Location* location) const;

  Identity identity_;
  sim::TrackWriter* track_ = nullptr;
  Cycle time_ = 0;
  ReasonCycles cycles_{};
  Reason lastReason_ = Reason::Idle;
};

}  // namespace tilegauge::aie
