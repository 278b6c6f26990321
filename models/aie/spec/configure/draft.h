#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "isa/base/error.h"
#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::aie {

inline constexpr std::string_view kResourceRule = "aie.resource";

Location noted(Location location, std::string note);

/// A configuration in the making. Its parts go on after an error, so that one run reports all that it can.
class Draft {
 public:
  Draft(const Spec& machine, Design written);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  /// An op breaks a rule once, however often it is unrolled and however many parts it is lowered to.
  void report(std::string_view rule, std::string message, std::vector<Location> locations,
              Severity severity = Severity::Error);

  /// Each reports what the machine lacks, at the op that needs it.
  bool hasTile(TileId tile, const Location& location);
  bool hasDma(TileId tile, const Location& location);
  bool hasChannel(const ChannelId& channel, const Location& location);

  /// "core tile (0, 2)".
  std::string nameOf(TileId tile) const;
  const TileSpec& specOf(TileId tile) const { return spec.of(spec.kindOf(tile)); }

  /// The index of the lock with that id, which is added if the design has none.
  size_t lockAt(TileId tile, int64_t id, const Location& location);

  const Spec& spec;
  Configuration result;
  Design& design;
  std::map<std::pair<TileId, int64_t>, size_t> lockOfId;
  /// The channels that only trace ports feed.
  std::set<ChannelId> traceChannels;
  /// The first write whose effect is not modelled. An error finding is worth more than the lack of a verdict.
  std::optional<Unsupported> unsupported;

 private:
  std::set<std::tuple<std::string_view, Severity, std::string, uint32_t, uint32_t>> reported_;
};

// The parts of `configure`, in their order.

/// The tiles exist, and cores and cascades are where they can be.
void checkTiles(Draft& draft);
void placeBuffers(Draft& draft);
void numberLocks(Draft& draft);
void routeFlows(Draft& draft);
void loadStaticTasks(Draft& draft);
void assembleSequence(Draft& draft);

}  // namespace tilegauge::aie
