#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/gpu/engine/timing/bandwidth.h"
#include "models/gpu/engine/timing/cache.h"
#include "models/gpu/engine/timing/memory_system.h"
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

  LoadStoreUnit(const Spec& spec, uint32_t sm, MemorySystem& memory, Tally& tally);

  /// Empties L1, and gives it this size.
  void reset(uint64_t l1Bytes);

  /// `lines` are the trace's.
  Outcome access(uint32_t scheduler, const Op& op, const Access& access, const LineAccess* lines, Cycle now);
  Outcome shuffle(uint32_t scheduler, Cycle now);

  /// When the stores that it was given have left the SM.
  Cycle storesSentAt() const { return stores_.idleAt(); }
  /// When all that it was given is done.
  Cycle idleAt() const;

 private:
  /// When each of the last few entries of a queue left it.
  class Departures {
   public:
    void reset(uint32_t size) {
      cycles_.assign(size, {});
      oldest_ = 0;
    }
    Ready roomAt() const { return cycles_[oldest_]; }
    void push(Ready leaves) {
      cycles_[oldest_] = leaves;
      oldest_ = oldest_ + 1 == cycles_.size() ? 0 : oldest_ + 1;
    }

   private:
    std::vector<Ready> cycles_;
    uint32_t oldest_ = 0;
  };

  /// Returns the cycle of the first pass, and what held it up.
  Ready occupy(Cycle now, uint32_t cycles, Reason why);
  Ready enqueue(uint32_t scheduler, Cycle now, Ready start);
  Outcome accessShared(uint32_t scheduler, const Op& op, const Access& access, Cycle now);
  Outcome accessGlobal(uint32_t scheduler, const Op& op, const Access& access,
                       std::span<const LineAccess> lines, Cycle now);
  Ready load(LineAccess line, bool bypassesL1, Cycle at);
  template <typename Request>
  Ready send(Link& link, uint32_t sectors, Cycle at, Request request);

  const Spec& spec_;
  uint32_t sm_;
  MemorySystem& memory_;
  Tally& tally_;
  Ready free_;
  Cycle answeredAt_ = 0;
  std::array<Departures, kSchedulersPerSm> queues_;
  Departures pending_;
  Link fills_;
  Link stores_;
  Cache l1_;
};

}  // namespace tilegauge::gpu
