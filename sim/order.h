#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/clock.h"

// Which accesses happen before which. Agents form teams of 32, and teams form groups (on a GPU: threads,
// warps and blocks). A group has one counter, which ticks whenever any of its agents synchronises.
// A barrier of a whole group or team just raises a floor. Anything else goes into a Clock.
namespace tilegauge::sim {

/// The smallest unit that holds some agents.
enum class Reach : uint8_t { Agent, Team, Group, All };

/// Who made an access, and when. All zero for "nobody".
class [[gnu::packed, gnu::aligned(4)]] Stamp {
 public:
  static constexpr uint32_t kMostGroups = 1U << 24;
  static constexpr uint32_t kLatestTime = (1U << 26) - 1;

  Stamp() = default;
  /// `time` starts at 1. `strongWithin` is Agent for a plain access, and Group or All for an atomic one.
  Stamp(uint32_t group, uint32_t agent, uint32_t time, Reach strongWithin = Reach::Agent)
      : bits_(uint64_t{group} << kGroupAt | uint64_t{agent} << kAgentAt | uint64_t{time} << kTimeAt |
              static_cast<uint64_t>(strongWithin)) {}

  explicit operator bool() const { return bits_ != 0; }
  bool operator==(const Stamp&) const = default;
  uint32_t group() const { return bits_ >> kGroupAt; }
  uint32_t agent() const { return (bits_ >> kAgentAt) & 1023; }
  uint32_t time() const { return (bits_ >> kTimeAt) & kLatestTime; }
  Reach strongWithin() const { return static_cast<Reach>(bits_ & 3); }
  bool isStrong() const { return strongWithin() != Reach::Agent; }
  /// Beyond Agent, the stamp stands for accesses by several agents of that unit, none later than it.
  Reach spread() const { return static_cast<Reach>((bits_ >> kSpreadAt) & 3); }

  /// Whether they have the same spread and the same scope.
  bool isOfKind(Stamp other) const { return ((bits_ ^ other.bits_) & 15) == 0; }

  Stamp plusAgents(uint32_t count) const { return fromBits(bits_ + (uint64_t{count} << kAgentAt)); }
  Stamp with(Reach spread, Reach strongWithin) const {
    return fromBits((bits_ & ~uint64_t{15}) | static_cast<uint64_t>(spread) << kSpreadAt |
                    static_cast<uint64_t>(strongWithin));
  }

  Reach distanceTo(Stamp other) const {
    const uint64_t differing = bits_ ^ other.bits_;
    return static_cast<Reach>(int{differing >> kAgentAt != 0} + int{differing >> kTeamAt != 0} +
                              int{differing >> kGroupAt != 0});
  }

  /// Whether all that it stands for is in that unit of the other's. The unit is not All.
  bool isWithin(Reach unit, Stamp other) const {
    return (uint32_t{(bits_ ^ other.bits_) >> kUnitAt[static_cast<size_t>(unit)] == 0} &
            uint32_t{spread() <= unit}) != 0;
  }

  /// Widened to take in an earlier stamp, unless this one's group has passed a barrier since.
  Stamp standingAlsoFor(Stamp earlier, uint32_t groupFloor) const {
    const Reach reach = std::max(earlier.spread(), distanceTo(earlier));
    const bool isSettled = !earlier || (reach != Reach::All && earlier.time() < groupFloor);
    return isSettled ? *this : with(reach, std::min(strongWithin(), earlier.strongWithin()));
  }

  /// The key under which a Clock holds the agent, its team or its group.
  uint64_t key(Reach unit) const {
    const int at = kUnitAt[static_cast<size_t>(unit)];
    return (bits_ >> at << at) | static_cast<uint64_t>(unit);
  }

 private:
  static constexpr int kSpreadAt = 2;
  static constexpr int kTimeAt = 4;
  static constexpr int kAgentAt = 30;
  static constexpr int kTeamAt = 35;
  static constexpr int kGroupAt = 40;
  static constexpr std::array<int, 3> kUnitAt = {kAgentAt, kTeamAt, kGroupAt};

  static Stamp fromBits(uint64_t bits) {
    Stamp stamp;
    stamp.bits_ = bits;
    return stamp;
  }

  uint64_t bits_ = 0;
};

/// Whether the clock has a later time for the access's own agent, for its team or for its group.
inline bool holds(const Clock& clock, Stamp access) {
  return std::ranges::any_of(std::array{Reach::Team, Reach::Group, Reach::Agent},
                             [&](Reach unit) { return access.time() < clock[access.key(unit)]; });
}

/// An access that is being made, and what its agent is known to come after.
struct Viewpoint {
  Stamp self;
  /// Accesses of the agent's group, or team, at earlier times than these.
  uint32_t groupFloor = 0;
  uint32_t teamFloor = 0;
  /// Likewise for the units that these name. Either may be null.
  std::array<const Clock*, 2> clocks = {};
  /// Whether it is an atomic read whose value the agent looks at.
  bool observes = false;

  Reach reachOf(Stamp earlier) const { return std::max(earlier.spread(), self.distanceTo(earlier)); }

  /// Whether program order or a floor puts all that `earlier` stands for before this access.
  bool plainlyFollows(Stamp earlier) const {
    const uint32_t time = earlier.time();
    // Without branches, so that a loop over cells is vectorised.
    return (uint32_t{earlier.isWithin(Reach::Agent, self)} |
            (uint32_t{earlier.isWithin(Reach::Team, self)} & uint32_t{time < teamFloor}) |
            (uint32_t{earlier.isWithin(Reach::Group, self)} & uint32_t{time < groupFloor})) != 0;
  }

  /// May be false for a stamp of several agents although each of them is followed.
  bool follows(Stamp earlier) const {
    if (plainlyFollows(earlier)) return true;
    for (const Clock* clock : clocks) {
      for (int unit = static_cast<int>(earlier.spread());
           clock != nullptr && unit <= static_cast<int>(Reach::Group); ++unit) {
        if (earlier.time() < (*clock)[earlier.key(static_cast<Reach>(unit))]) return true;
      }
    }
    return false;
  }

  /// Two atomic accesses do not race if each one's scope holds the other.
  bool isAtomicWith(Stamp earlier) const {
    const Reach scope = std::min(self.strongWithin(), earlier.strongWithin());
    return scope != Reach::Agent && reachOf(earlier) <= scope;
  }

  bool conflictsWith(Stamp earlier) const { return earlier && !isAtomicWith(earlier) && !follows(earlier); }
};

}  // namespace tilegauge::sim
