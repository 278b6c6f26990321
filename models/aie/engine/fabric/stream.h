#pragma once

#include <map>
#include <optional>
#include <vector>

#include "isa/base/finding.h"
#include "models/aie/engine/fabric/dram.h"
#include "models/aie/engine/fabric/sink.h"

namespace tilegauge::aie {

/// Thrown to end the run at an error.
struct Fault {
  Finding finding;
};

/// All that leaves one port. Words move in bursts, and each burst is as long as it takes to use up the offer
/// of the sender or of a receiver. So there is at most one event for each descriptor.
class Stream : public Process, private Dram::Client {
 public:
  /// The way of a circuit, or of the packets with one id.
  struct Path {
    struct End {
      Sink* sink = nullptr;
      bool keepsHeader = false;
    };

    std::vector<End> ends;
    /// For each link that other streams use too, the cycle at which it is free.
    std::vector<Cycle*> links;
    Cycle latency = 0;
    /// Set if it ends at a port that is not modelled.
    std::optional<Port> unmodelled;
    Location location;
  };

  Stream(Scheduler& scheduler, Dram& dram, TileId tile, const Capacity& capacity);

  void addCircuit(const Path& path);
  void addPackets(int64_t id, const Path& path);
  bool isRouted() const { return circuit_ || !packets_.empty(); }

  /// Null if nothing sends there.
  Terminal* sender = nullptr;

  /// Something that it may have waited for happened then.
  void resume(Cycle at);
  /// The sender has dropped its offer.
  void withdraw();
  void step() override;

  bool isMoving() const { return burst_.has_value(); }
  /// Those that hold it up: receivers that are full, and senders of packets that have not ended.
  std::vector<const Unit*> obstacles() const;
  /// Those that took its last words.
  std::vector<const Unit*> receivers() const;

 private:
  struct Burst {
    enum class Phase : uint8_t { BeforeDram, InDram, Timed };

    int64_t words = 0;
    /// As the receivers see it.
    Passage passage;
    double dramCycles = 0;
    Phase phase = Phase::Timed;
    bool isWithdrawn = false;
  };

  uint32_t takeHeader();
  const Path& pathOf(uint32_t header) const;
  bool open();
  void close(Cycle at);
  bool plan();
  int64_t burstWords() const;
  bool hasArrived();
  void deliver();
  void served(Cycle at) override;

  Scheduler& scheduler_;
  Dram& dram_;
  TileId tile_;
  Capacity capacity_;
  std::optional<Path> circuit_;
  std::map<int64_t, Path> packets_;
  /// The circuit, or the path of the last packet.
  const Path* path_ = nullptr;
  bool isOpen_ = false;
  /// Of a packet that waits for its ends.
  std::optional<uint32_t> header_;
  std::optional<Burst> burst_;
  bool isStalled_ = false;
  Cycle notBefore_ = 0;
  Cargo cargo_;
};

}  // namespace tilegauge::aie
