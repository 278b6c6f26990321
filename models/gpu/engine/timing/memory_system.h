#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/gpu/engine/timing/bandwidth.h"
#include "models/gpu/engine/timing/cache.h"
#include "models/gpu/engine/timing/cache_share.h"
#include "models/gpu/engine/trace.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// In sectors.
struct MemoryTraffic {
  uint64_t l2Reads = 0;
  uint64_t l2Updates = 0;
  /// Of those two.
  uint64_t l2Misses = 0;
  uint64_t l2Writes = 0;
  uint64_t dramReads = 0;
  uint64_t dramWrites = 0;

  uint64_t l2() const { return l2Reads + l2Updates + l2Writes; }
};

/// L2 and DRAM, which all SMs share. Each line has a home partition of L2, which writes it back; an SM's own
/// partition keeps a copy of what it reads from another. A request is handed the cycle at which it leaves the
/// SM, and returns the one at which its answer can be used there.
class MemorySystem {
 public:
  explicit MemorySystem(const Spec& spec);

  /// Before each launch. With a sample, of which a block stands for `scale`, only its SMs make requests.
  void prepare(const Sample* sample, double scale);

  Ready read(uint32_t sm, LineAccess access, Cycle at);
  Ready write(uint32_t sm, LineAccess access, Cycle at);
  /// `collisions` lanes, at the most, update one address.
  Ready update(uint32_t sm, LineAccess access, uint32_t collisions, Cycle at);

  /// Changes nothing. It lets the host fetch the tags of these lines side by side, as they outgrow its
  /// caches.
  void warm(uint32_t sm, std::span<const LineAccess> lines) const;
  /// The first half of that.
  void warmBuckets(uint32_t sm, std::span<const LineAccess> lines) const;

  /// Measures the load on DRAM since the last call, which sets its latency and its turnaround from now on.
  void observe(Cycle now);

  /// Since the last `takeTraffic`: the cycles that its traffic takes at the least.
  Cycle busyCycles() const;
  MemoryTraffic takeTraffic();

 private:
  uint32_t homeOf(uint64_t line) const;
  Cycle crossing(uint32_t sm, uint64_t line) const;

  void setShare(double share);
  /// Leaves in L2 what all blocks of a sampled launch would have.
  void settle(std::span<const CacheShare::Stretch> stretches);
  Ready readSampled(uint32_t sm, LineAccess access, Cache::Line& tag, Ready ready);
  Ready dirtySampled(LineAccess access, const Cache::Line& tag, Ready ready);

  Ready writeBack(uint32_t sectors, Ready ready);
  Cache::Line& obtain(uint32_t partition, uint64_t line, Ready& ready);
  /// These leave out the latency of L2 itself.
  Ready fetch(Cache::Line& line, uint8_t sectors, Ready ready);
  Ready transfer(uint32_t sectors, Ready ready);

  const Spec& spec_;

  std::vector<Cache> partitions_;
  /// For each SM, the one that it is next to.
  std::vector<uint32_t> ownOf_;
  /// Of a sampled launch, during which the partitions stay as they are.
  std::optional<CacheShare> share_;
  Bandwidth slices_;
  Bandwidth writes_;
  Bandwidth dram_;
  MemoryTraffic traffic_;
  /// Recent averages, as shares of what DRAM can move.
  double readLoad_ = 0;
  double writeLoad_ = 0;
  Cycle observedAt_ = 0;
  MemoryTraffic observed_;
  Cycle dramLatency_;
  /// The bus time, in sectors, that turning it round adds to each write; and what is not booked yet.
  double turnaround_ = 0;
  double turnaroundOwed_ = 0;
};

}  // namespace tilegauge::gpu
