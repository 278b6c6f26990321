#pragma once

#include <cstdint>
#include <vector>

#include "models/gpu/engine/timing/bandwidth.h"
#include "models/gpu/engine/timing/cache.h"
#include "models/gpu/engine/trace.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// In sectors.
struct MemoryTraffic {
  uint64_t l2 = 0;
  uint64_t l2Reads = 0;
  uint64_t l2ReadMisses = 0;
  uint64_t dramReads = 0;
  uint64_t dramWrites = 0;
};

/// L2 and DRAM, which all SMs share. Each line has a home partition of L2, which writes it back; an SM's own
/// partition keeps a copy of what it reads from another. A request is handed the cycle at which it leaves the
/// SM, and returns the one at which its answer can be used there.
class MemorySystem {
 public:
  explicit MemorySystem(const Spec& spec);

  Ready read(uint32_t sm, LineAccess access, Cycle at);
  Ready write(uint32_t sm, LineAccess access, Cycle at);
  /// `collisions` lanes, at the most, update one address.
  Ready update(uint32_t sm, LineAccess access, uint32_t collisions, Cycle at);

  /// Whether requests have had to queue shortly before this cycle, or after it.
  bool isCongested(Cycle now) const { return now < congestedUntil_; }

  /// Since the last `takeTraffic`: the cycles that its traffic takes at the least.
  Cycle busyCycles() const;
  MemoryTraffic takeTraffic();

 private:
  uint32_t homeOf(uint64_t line) const;
  Cycle crossing(uint32_t sm, uint64_t line) const;
  Ready enter(uint32_t sectors, Cycle at);
  Cache::Line& obtain(uint32_t partition, uint64_t line, Ready& ready);
  /// These leave out the latency of L2 itself.
  Ready fetch(Cache::Line& line, uint8_t sectors, Ready ready);
  Ready transfer(uint32_t sectors, Ready ready);

  const Spec& spec_;
  Cycle dramLatency_;
  std::vector<Cache> partitions_;
  Bandwidth l2_;
  Bandwidth dram_;
  MemoryTraffic traffic_;
  Cycle congestedUntil_ = 0;
};

}  // namespace tilegauge::gpu
