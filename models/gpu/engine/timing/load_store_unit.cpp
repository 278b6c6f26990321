#include "models/gpu/engine/timing/load_store_unit.h"

#include <algorithm>
#include <bit>

namespace tilegauge::gpu {

void LoadStoreUnit::reset(uint64_t l1Bytes) {
  for (Departures& queue : queues_) queue.reset(spec_.lsuQueue);
  pending_.reset(spec_.l1PendingLines);
  l1_.reset(l1Bytes);
}

void LoadStoreUnit::warm() const {
  for (const Departures& queue : queues_) queue.warm();
  pending_.warm();
  l1_.warmHand();
}

void LoadStoreUnit::warmBuckets(std::span<const LineAccess> lines) const {
  for (const LineAccess line : lines) l1_.warmBucket(line.line);
  port_.warmBuckets(lines);
}

Ready LoadStoreUnit::occupy(Cycle now, uint32_t cycles, Reason why) {
  const Ready start = std::max(free_, Ready(now, why));
  free_ = {start.at() + cycles, why};
  banks_.addOthers(cycles);
  return start;
}

Ready LoadStoreUnit::enqueue(uint32_t scheduler, Cycle now, Ready start) {
  queues_[scheduler].push(start);
  return std::max(Ready(now + spec_.lsuInterval, Reason::LoadStoreQueue), queues_[scheduler].roomAt());
}

LoadStoreUnit::Outcome LoadStoreUnit::shuffle(uint32_t scheduler, Cycle now) {
  const Ready start = occupy(now, spec_.shuffleInterval, Reason::LoadStoreQueue);
  return {enqueue(scheduler, now, start), {start.at() + spec_.shuffleLatency, Reason::SharedMemory}};
}

LoadStoreUnit::Outcome LoadStoreUnit::access(uint32_t scheduler, const Op& op, const Access& access,
                                             const LineAccess* lines, Cycle now) {
  if (access.lanes == 0) return {};
  if (access.space == ptx::Space::Shared) return accessShared(scheduler, op, access, now);
  if (access.space == ptx::Space::Const || access.space == ptx::Space::Param) {
    // The constant cache serves one address at a time.
    const Cycle replays = (std::max<Cycle>(access.passes, 1) - 1) * spec_.lsuInterval;
    return {{now + replays + spec_.lsuInterval, Reason::Constant},
            {now + replays + spec_.constantLatency, Reason::Constant}};
  }
  return accessGlobal(scheduler, op, access, {lines + access.firstLine, access.lineCount}, now);
}

LoadStoreUnit::Outcome LoadStoreUnit::accessShared(uint32_t scheduler, const Op& op, const Access& access,
                                                   Cycle now) {
  uint32_t passes = std::max<uint32_t>(access.passes, 1);
  // Even where lanes share their words, a pass returns only 8 bytes to each.
  if (op.isWidened) passes = std::max<uint32_t>(passes, op.bytes / 8);
  uint32_t cycles = passes;
  Cycle latency = spec_.sharedLatency;
  if (op.kind == Op::Kind::Atomic) {
    const uint32_t turns = op.isAggregated ? 1 : std::max<uint32_t>(access.collisions, 1);
    // Each turn of the loop loads, swaps and branches, and one lane on each address wins.
    passes = op.loopsInShared ? passes * turns * 2 : std::max(passes, turns);
    cycles = passes * spec_.sharedAtomicInterval;
    if (op.loopsInShared)
      latency = turns * (2 * spec_.sharedLatency + spec_.predicateLatency + spec_.branchLatency);
  }
  tally_.sharedPasses += passes;
  const Ready start = occupy(now, cycles, Reason::LoadStoreQueue);
  if (access.isRemote) {
    const Cycle sent =
        port_.sendToCluster(std::max<uint32_t>(access.lanes * op.bytes, kSectorBytes), start.at());
    return {enqueue(scheduler, now, start), {sent - 1 + spec_.clusterLatency, Reason::Cluster}};
  }
  const Reason why = op.kind == Op::Kind::Atomic ? Reason::Atomic : Reason::SharedMemory;
  return {enqueue(scheduler, now, start), {start.at() + cycles - 1 + latency, why}};
}

Departures& LoadStoreUnit::awaitRoom() {
  free_ = std::max(free_, pending_.roomAt());
  return pending_;
}

Ready LoadStoreUnit::load(LineAccess line, bool bypassesL1, Cycle at) {
  const auto read = [&](LineAccess wanted) {
    tally_.l1MissedSectors += std::popcount(wanted.sectors);
    return port_.read(awaitRoom(), wanted, at);
  };
  tally_.l1ReadSectors += std::popcount(line.sectors);
  if (bypassesL1) return read(line);
  uint32_t writeBacks = 0;
  Cache::Line& entry = l1_.obtain(line.line, writeBacks);
  if (const uint64_t missing = line.sectors & ~entry.valid; missing != 0) {
    entry.valid |= missing;
    entry.ready = std::max(entry.ready, read({line.line, missing}));
  }
  return entry.ready;
}

LoadStoreUnit::Outcome LoadStoreUnit::accessGlobal(uint32_t scheduler, const Op& op, const Access& access,
                                                   std::span<const LineAccess> lines, Cycle now) {
  const uint32_t passes = std::max<uint32_t>(access.passes, 1);
  const uint32_t lookups =
      lines.size() <= spec_.l1TagsPerCycle ? 1 : (lines.size() - 1) / spec_.l1TagsPerCycle + 1;
  const uint32_t cycles = std::max(passes, lookups);
  (op.kind == Op::Kind::Copy ? tally_.sharedPasses : tally_.l1Passes) += passes;
  const Ready started = occupy(now, cycles, Reason::LoadStoreQueue);
  const Cycle start = started.at();
  Ready ready(start + cycles - 1 + spec_.l1Latency, Reason::L1);
  if (lines.size() > 1) {
    const bool usesL1 = !op.bypassesL1 && op.kind != Op::Kind::Atomic;
    for (const LineAccess line : lines.first(usesL1 ? lines.size() : 0)) l1_.warmBucket(line.line);
    port_.warm(lines);
  }
  for (const LineAccess line : lines) {
    if (op.kind == Op::Kind::Load || op.kind == Op::Kind::Copy) {
      ready = std::max(ready, load(line, op.bypassesL1, start));
    } else if (op.kind == Op::Kind::Store) {
      uint32_t writeBacks = 0;
      if (!op.bypassesL1) l1_.obtain(line.line, writeBacks).valid |= line.sectors;
      ready = std::max(ready, port_.write(awaitRoom(), line, start));
    } else {
      const uint32_t collisions = op.isAggregated ? 1 : std::max<uint32_t>(access.collisions, 1);
      ready = std::max(ready, port_.update(awaitRoom(), line, collisions, start));
    }
  }
  return {enqueue(scheduler, now, started), ready};
}

}  // namespace tilegauge::gpu
