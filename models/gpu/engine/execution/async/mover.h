#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "models/gpu/engine/execution/addressing.h"
#include "models/gpu/engine/execution/async/flight_log.h"
#include "models/gpu/engine/execution/origin.h"
#include "models/gpu/engine/execution/payload.h"
#include "models/gpu/engine/execution/warp.h"

namespace tilegauge::gpu {

/// The copy engine or tensor core that carries out one asynchronous instruction. It starts with what the
/// issuing thread knows, and its accesses stay in flight on its channel.
class Mover {
 public:
  /// How it combines with what it finds, where it does not overwrite.
  struct Reduction {
    ptx::AtomicFunction combine = nullptr;
    uint32_t elementBytes = 0;
  };

  /// What a read got. Bit i of `bytes` says that byte i is undefined.
  struct Doubt {
    uint32_t bytes = 0;
    uint32_t origin = 0;
  };

  Mover(const Issue& issue, uint32_t lane, Channel channel, uint32_t time);

  /// Goes on as the mover of another lane.
  void serve(uint32_t lane);
  void reduceBy(Reduction reduction);
  const Flight& flight() const { return flight_; }

  /// Checks and logs a read that is aligned to its size, of 16 bytes at most. `fence` is the one that must
  /// follow an ordinary write of those bytes.
  Doubt read(Region& region, uint64_t offset, uint32_t size, ptx::Proxy fence);
  /// These take any range within the region, and the payload's bytes from `at`.
  void fetch(Region& region, uint64_t offset, uint64_t bytes, Payload& payload, size_t at);
  void deliver(Region& region, uint64_t offset, uint64_t bytes, const Payload& payload, size_t at);
  /// Checks and logs the reads of chunks of shared memory, which lie so far from `start` and make up those
  /// patches. Chunk i has the marks from `16 * i` on.
  void inspect(const RegionOffset& start, std::span<const Patch> patches, std::span<const uint32_t> chunks,
               Payload& doubts);
  /// As the mover of each of the target's lanes in turn. Lane i has the payload's bytes from i times the
  /// size.
  void deliver(const Target& target, const Payload& payload);

 private:
  /// These log a whole patch of 16-byte cells of shared memory, if there is plainly nothing to tell about it.
  /// Otherwise they return false, and its pieces must be judged one by one.
  bool readPlainly(Region& region, Patch patch);
  bool writePlainly(Region& region, Patch patch, ptx::LaneMask lanes);
  bool readGlobalPlainly(Region& region, uint64_t offset, uint64_t bytes);

  void logRead(Region& region, Patch patch);
  void writePiece(Region& region, uint64_t offset, uint32_t size, const Payload& payload, size_t at);
  uint32_t findRace(Region& region, uint64_t offset, uint32_t size, ptx::Proxy fence);
  uint32_t originOf(Origin::Kind kind, const Region& region, uint64_t offset,
                    sim::AccessHistory::Write other);
  FlightLog& flightsOf(Region& region) const;
  bool combine(std::byte* to, const std::byte* from, uint32_t size) const;
  void checkWrite(Region& region, uint64_t offset, uint32_t size, bool alters);

  const Issue& issue_;
  Block& block_;
  uint32_t lane_ = 0;
  Viewpoints views_;
  sim::Viewpoint view_;
  Flight flight_;
  Reduction reduction_;
  /// The origin that it made last, which serves for all like it.
  uint32_t origin_ = 0;
};

}  // namespace tilegauge::gpu
