#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "isa/ipu/element_set.h"
#include "isa/ipu/moves.h"
#include "models/ipu/spec/spec.h"
#include "models/ipu/spec/step_cost.h"

namespace tilegauge::ipu {

/// What one execution of a step moves, and how long that takes.
struct Traffic {
  struct OfTile {
    Tile tile = 0;
    /// Each is 0 if it has no part in that.
    uint64_t copyCycles = 0;
    uint64_t transferCycles = 0;
    uint64_t messages = 0;
    uint64_t copiedBytes = 0;
    uint64_t receivedBytes = 0;
  };
  struct Bytes {
    /// What tiles receive from other tiles.
    uint64_t exchanged = 0;
    uint64_t copied = 0;
    uint64_t host = 0;
  };

  std::vector<OfTile> tiles;
  /// From the end of its sync. 0 if nothing is exchanged.
  uint64_t exchangeCycles = 0;
  Bytes bytes;
  /// For each of the copy's reasons.
  std::vector<Bytes> bytesByReason;
  /// What the two tiles of a supertile receive as one.
  uint64_t sharedBytes = 0;
};

/// One value goes from `source`, which may be the host, to all the other `tiles`.
Traffic broadcastOf(const Spec& spec, Tile source, std::span<const Tile> tiles, uint64_t bytes);

class TrafficMeter {
 public:
  TrafficMeter(const Spec& spec, const Layouts& layouts)
      : spec_(spec), layouts_(layouts), walker_(layouts), ports_(spec.tiles + 1) {}

  /// Shows each move to `visit` as well.
  Traffic measure(const Copy& copy, const ViewWalker::Visit& visit);

 private:
  /// What one move takes from its source.
  struct Message {
    uint32_t variable = 0;
    uint32_t element = 0;
    uint32_t length = 0;
    uint32_t rows = 0;
    int64_t stride = 0;

    auto operator<=>(const Message&) const = default;
  };
  struct Port {
    bool isUsed = false;
    uint64_t copied = 0;
    TileTraffic traffic;
    /// Without what rounds a run up to words.
    Traffic::Bytes bytes;
    uint64_t messagesSent = 0;
    std::vector<Message> messagesReceived;
  };

  void findSources(const Copy& copy);
  Port& portOf(Tile tile);
  void count(const Move& move, ElementSet& sent, Traffic::Bytes& bytes);
  uint64_t bytesSharedBy(Port& first, Port& second) const;
  void finish(Traffic& traffic);

  const Spec& spec_;
  const Layouts& layouts_;
  ViewWalker walker_;
  /// One more than there are tiles, so that each has a partner.
  std::vector<Port> ports_;
  std::vector<Tile> used_;
  /// By variable, the elements that are sent already.
  std::map<uint32_t, ElementSet> sent_;
};

}  // namespace tilegauge::ipu
