#pragma once

#include <array>
#include <span>

#include "models/gpu/engine/timing/banks.h"
#include "models/gpu/engine/timing/cache.h"
#include "models/gpu/engine/timing/memory_port.h"
#include "models/gpu/engine/timing/tally.h"
#include "models/gpu/engine/trace.h"
#include "models/gpu/spec/machine_code.h"

namespace tilegauge::gpu {

/// The one path of an SM to its shared memory, its L1 and what lies beyond. It takes the instructions of the
/// four schedulers in order, one pass through the banks a cycle. L1 writes through.
class LoadStoreUnit {
 public:
  struct Outcome {
    /// When the scheduler may issue its next memory instruction.
    Ready pipeFree;
    /// When a load's value can be used, or a store is done.
    Ready ready;
  };

  LoadStoreUnit(const Spec& spec, MemoryPort& port, Banks& banks, Tally& tally)
      : spec_(spec), port_(port), banks_(banks), tally_(tally) {}

  /// Empties L1, and gives it this size.
  void reset(uint64_t l1Bytes);

  /// `lines` are the trace's.
  Outcome access(uint32_t scheduler, const Op& op, const Access& access, const LineAccess* lines, Cycle now);
  Outcome shuffle(uint32_t scheduler, Cycle now);

  /// Hints to the host.
  void warm() const;
  void warmBuckets(std::span<const LineAccess> lines) const;

  Cycle idleAt() const { return free_.at(); }

 private:
  /// Returns the cycle of the first pass, and what held it up.
  Ready occupy(Cycle now, uint32_t cycles, Reason why);
  Ready enqueue(uint32_t scheduler, Cycle now, Ready start);
  Outcome accessShared(uint32_t scheduler, const Op& op, const Access& access, Cycle now);
  Outcome accessGlobal(uint32_t scheduler, const Op& op, const Access& access,
                       std::span<const LineAccess> lines, Cycle now);
  Ready load(LineAccess line, bool bypassesL1, Cycle at);
  /// Its requests at L2. While they are too many, the unit stands still.
  Departures& awaitRoom();

  const Spec& spec_;
  MemoryPort& port_;
  Banks& banks_;
  Tally& tally_;
  Ready free_;
  std::array<Departures, kSchedulersPerSm> queues_;
  Departures pending_;
  Cache l1_;
};

}  // namespace tilegauge::gpu
