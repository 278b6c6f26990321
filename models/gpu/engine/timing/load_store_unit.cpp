#include "models/gpu/engine/timing/load_store_unit.h"

#include <algorithm>
#include <bit>

namespace tilegauge::gpu {

LoadStoreUnit::LoadStoreUnit(const Spec& spec, uint32_t sm, MemorySystem& memory, Tally& tally)
    : spec_(spec),
      sm_(sm),
      memory_(memory),
      tally_(tally),
      fills_(spec.l1FillBytesPerCycle / kSectorBytes),
      stores_(spec.l1StoreBytesPerCycle / kSectorBytes) {}

void LoadStoreUnit::reset(uint64_t l1Bytes) {
  for (Departures& queue : queues_) queue.reset(spec_.lsuQueue);
  pending_.reset(spec_.l1PendingLines);
  l1_.reset(l1Bytes);
}

Cycle LoadStoreUnit::idleAt() const {
  return std::max({free_.at(), answeredAt_, fills_.idleAt(), stores_.idleAt()});
}

Ready LoadStoreUnit::occupy(Cycle now, uint32_t cycles, Reason why) {
  const Ready start = std::max(free_, Ready(now, why));
  free_ = {start.at() + cycles, why};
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
  const Reason why = op.kind == Op::Kind::Atomic ? Reason::Atomic : Reason::SharedMemory;
  return {enqueue(scheduler, now, start), {start.at() + cycles - 1 + latency, why}};
}

template <typename Request>
Ready LoadStoreUnit::send(Link& link, uint32_t sectors, Cycle at, Request request) {
  const Ready room = pending_.roomAt();
  free_ = std::max(free_, room);
  const Cycle leaves = link.send(std::max(at, room.at()), sectors);
  Ready ready = request(leaves);
  if (leaves - at > spec_.l2Latency && ready.why() == Reason::L2Latency)
    ready = {ready.at(), Reason::L2Bandwidth};
  pending_.push(ready);
  answeredAt_ = std::max(answeredAt_, ready.at());
  return ready;
}

Ready LoadStoreUnit::load(LineAccess line, bool bypassesL1, Cycle at) {
  const auto read = [&](LineAccess wanted) {
    const int sectors = std::popcount(wanted.sectors);
    tally_.l1MissedSectors += sectors;
    return send(fills_, sectors, at, [&](Cycle leaves) { return memory_.read(sm_, wanted, leaves); });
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
  tally_.l1Passes += passes;
  const Ready started = occupy(now, cycles, Reason::LoadStoreQueue);
  const Cycle start = started.at();
  Ready ready(start + cycles - 1 + spec_.l1Latency, Reason::L1);
  for (const LineAccess line : lines) {
    const int sectors = std::popcount(line.sectors);
    if (op.kind == Op::Kind::Load) {
      ready = std::max(ready, load(line, op.bypassesL1, start));
    } else if (op.kind == Op::Kind::Store) {
      uint32_t writeBacks = 0;
      if (!op.bypassesL1) l1_.obtain(line.line, writeBacks).valid |= line.sectors;
      ready = std::max(ready,
                       send(stores_, sectors, start, [&](Cycle at) { return memory_.write(sm_, line, at); }));
    } else {
      const uint32_t collisions = op.isAggregated ? 1 : std::max<uint32_t>(access.collisions, 1);
      const auto update = [&](Cycle at) { return memory_.update(sm_, line, collisions, at); };
      ready = std::max(ready, send(stores_, sectors + collisions - 1, start, update));
    }
  }
  return {enqueue(scheduler, now, started), ready};
}

}  // namespace tilegauge::gpu
