#include "models/gpu/engine/timing/memory_system.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tilegauge::gpu {
namespace {

/// A longer wait for a bus is blamed on its bandwidth.
constexpr Cycle kShortQueue = 64;

/// The fill may have been asked for by an SM that is far ahead in time. Then this request would have made it.
Ready awaitFill(const Cache::Line& line, Ready ready) {
  return std::max(ready, std::min(line.ready, Ready(ready.at() + line.fillCycles, line.ready.why())));
}

void fill(Cache::Line& line, uint8_t sectors, Cycle asked, Ready arrives) {
  line.valid |= sectors;
  line.ready = std::max(line.ready, arrives);
  line.fillCycles = std::min<Cycle>(arrives.at() - asked, UINT32_MAX);
}

Ready sent(Cycle at) { return {at, Reason::L2Latency}; }

Ready enter(Bandwidth& bus, uint8_t sectors, Ready ready) {
  const Cycle served = bus.book(ready.at(), std::popcount(sectors));
  return {served, served - ready.at() > kShortQueue ? Reason::L2Bandwidth : ready.why()};
}

uint8_t widenToBursts(uint8_t sectors, uint32_t burst) {
  uint32_t widened = 0;
  for (uint32_t group = (1U << burst) - 1; (group & 0xF) != 0; group <<= burst)
    widened |= (sectors & group) != 0 ? group : 0;
  return widened & 0xF;
}

}  // namespace

MemorySystem::MemorySystem(const Spec& spec)
    : spec_(spec),
      partitions_(spec.l2Partitions),
      slices_(spec.l2BytesPerCycle / kSectorBytes),
      writes_(spec.l2StoreBytesPerCycle / kSectorBytes),
      dram_(spec.dramBytesPerCycle() * spec.dramEfficiency / kSectorBytes),
      dramLatency_(spec.cyclesOf(spec.dramLatencyNs)) {
  for (Cache& partition : partitions_) partition.reset(uint64_t{spec.l2Kib} * 1024 / spec.l2Partitions);
  for (uint32_t sm = 0; sm < std::max(spec.smCount, spec.l2Partitions); ++sm)
    ownOf_.push_back(sm % spec.l2Partitions);
}

void MemorySystem::prepare(const Sample* sample, double scale) {
  if (share_) settle(share_->stretches());
  if (share_ || sample != nullptr) setShare(sample != nullptr ? sample->share : 1);
  share_.reset();
  if (sample != nullptr) share_.emplace(spec_, *sample, scale, partitions_);
}

void MemorySystem::setShare(double share) {
  slices_ = Bandwidth(spec_.l2BytesPerCycle / kSectorBytes, share);
  writes_ = Bandwidth(spec_.l2StoreBytesPerCycle / kSectorBytes, share);
  dram_ = Bandwidth(spec_.dramBytesPerCycle() * spec_.dramEfficiency / kSectorBytes, share);
}

/// Blocks are taken to move up through each array, so that the ends of all of them stay.
void MemorySystem::settle(std::span<const CacheShare::Stretch> stretches) {
  constexpr uint64_t kRounds = 64;
  const auto linesOf = [](const CacheShare::Stretch& stretch) {
    if (stretch.endLine == 0) return 0.0;
    return std::min(std::max(stretch.read, stretch.written),
                    static_cast<double>(stretch.endLine - stretch.firstLine));
  };
  double lines = 0;
  for (const CacheShare::Stretch& stretch : stretches) lines += linesOf(stretch);
  const double kept = std::min(1.0, spec_.l2Kib * 1024.0 / kLineBytes / std::max(lines, 1.0));
  uint32_t countedEarlier = 0;
  for (uint64_t round = 0; round < kRounds; ++round) {
    for (const CacheShare::Stretch& stretch : stretches) {
      const auto count = static_cast<uint64_t>(kept * linesOf(stretch));
      const uint8_t dirty = stretch.written > stretch.read / 2 ? 0xF : 0;
      for (uint64_t i = count * round / kRounds; i < count * (round + 1) / kRounds; ++i) {
        const uint64_t line = stretch.endLine - count + i;
        if (stretch.read > 0) partitions_[line % spec_.l2Partitions].obtain(line, countedEarlier).valid = 0xF;
        Cache::Line& home = partitions_[homeOf(line)].obtain(line, countedEarlier);
        home.valid = 0xF;
        home.dirty |= dirty;
      }
    }
  }
}

uint32_t MemorySystem::homeOf(uint64_t line) const {
  // Partitions interleave in 4 KiB pieces, by a hash.
  const uint64_t hash = (line >> 5) * 0x9E3779B97F4A7C15 >> 32;
  return hash * spec_.l2Partitions >> 32;
}

Cycle MemorySystem::crossing(uint32_t sm, uint64_t line) const {
  return ownOf_[sm] == homeOf(line) ? 0 : spec_.l2FarLatency;
}

Ready MemorySystem::transfer(uint32_t sectors, Ready ready) {
  const Cycle served = dram_.book(ready.at(), sectors);
  return {served, served - ready.at() > kShortQueue ? Reason::DramBandwidth : ready.why()};
}

Ready MemorySystem::writeBack(uint32_t sectors, Ready ready) {
  if (sectors == 0) return ready;
  traffic_.dramWrites += sectors;
  turnaroundOwed_ += sectors * turnaround_;
  const auto idle = static_cast<uint32_t>(turnaroundOwed_);
  turnaroundOwed_ -= idle;
  return transfer(sectors + idle, ready);
}

Cache::Line& MemorySystem::obtain(uint32_t partition, uint64_t line, Ready& ready) {
  uint32_t writeBacks = 0;
  Cache::Line& entry = partitions_[partition].obtain(line, writeBacks);
  ready = writeBack(writeBacks, ready);
  return entry;
}

Ready MemorySystem::fetch(Cache::Line& line, uint8_t sectors, Ready ready) {
  const uint8_t missing = sectors & ~line.valid;
  traffic_.l2Misses += std::popcount(missing);
  if (missing == 0) return awaitFill(line, ready);
  const uint8_t fetched = widenToBursts(missing, spec_.dramBurstSectors) & ~line.valid;
  traffic_.dramReads += std::popcount(fetched);
  const Ready moved = transfer(std::popcount(fetched), ready);
  const Ready arrives(moved.at() + dramLatency_,
                      moved.why() == Reason::L2Latency ? Reason::DramLatency : moved.why());
  fill(line, fetched, ready.at(), arrives);
  return arrives;
}

Ready MemorySystem::readSampled(uint32_t sm, LineAccess access, Cache::Line& tag, Ready ready) {
  using Source = CacheShare::Source;
  const uint8_t missing = access.sectors & ~tag.valid;
  if (missing == 0) return awaitFill(tag, ready);
  const Source source = share_->read(tag, access.line, missing, ownOf_[sm], homeOf(access.line));
  ready = writeBack(share_->takeWriteBacks(), ready);
  Ready arrives = source == Source::Dram ? fetch(tag, missing, ready) : ready;
  if (source != Source::Near) arrives = arrives.after(crossing(sm, access.line));
  fill(tag, widenToBursts(missing, spec_.dramBurstSectors), ready.at(), arrives);
  return arrives;
}

Ready MemorySystem::dirtySampled(LineAccess access, const Cache::Line& tag, Ready ready) {
  share_->write(tag, access.line, access.sectors & ~tag.dirty, homeOf(access.line));
  return writeBack(share_->takeWriteBacks(), ready);
}

Ready MemorySystem::read(uint32_t sm, LineAccess access, Cycle at) {
  const auto sectors = static_cast<uint8_t>(access.sectors);
  traffic_.l2Reads += std::popcount(sectors);
  Ready ready = enter(slices_, sectors, sent(at));
  if (share_) return readSampled(sm, access, share_->tagOf(sm, access.line), ready).after(spec_.l2Latency);
  const uint32_t own = ownOf_[sm];
  const uint32_t home = homeOf(access.line);
  Cache::Line& near = obtain(own, access.line, ready);
  if (own == home) return fetch(near, sectors, ready).after(spec_.l2Latency);

  const uint8_t missing = sectors & ~near.valid;
  if (missing == 0) return awaitFill(near, ready).after(spec_.l2Latency);
  Cache::Line& far = obtain(home, access.line, ready);
  const Ready arrives = fetch(far, missing, ready).after(spec_.l2FarLatency);
  fill(near, missing, ready.at(), arrives);
  return arrives.after(spec_.l2Latency);
}

Ready MemorySystem::write(uint32_t sm, LineAccess access, Cycle at) {
  const auto sectors = static_cast<uint8_t>(access.sectors);
  traffic_.l2Writes += std::popcount(sectors);
  Ready ready = enter(slices_, sectors, enter(writes_, sectors, sent(at)));
  Cache::Line& line =
      share_ ? share_->tagOf(sm, access.line) : obtain(homeOf(access.line), access.line, ready);
  if (share_) ready = dirtySampled(access, line, ready);
  line.valid |= sectors;
  line.dirty |= sectors;
  return ready.after(spec_.l2Latency + crossing(sm, access.line));
}

Ready MemorySystem::update(uint32_t sm, LineAccess access, uint32_t collisions, Cycle at) {
  const auto sectors = static_cast<uint8_t>(access.sectors);
  traffic_.l2Updates += std::popcount(sectors);
  Ready ready = enter(slices_, sectors, enter(writes_, sectors, sent(at)));
  const uint32_t home = homeOf(access.line);
  Cache::Line& line = share_ ? share_->commonTagOf(access.line) : obtain(home, access.line, ready);
  // An update is made at the line's home, as if by an SM there.
  ready = share_ ? dirtySampled(access, line, readSampled(home, access, line, ready))
                 : fetch(line, sectors, ready);
  line.dirty |= sectors;
  // Updates come in the order of time, so a line's backlog is real.
  ready = std::max(ready, line.ready);
  const double turn = std::ceil(collisions * spec_.l2AtomicInterval);
  const Cycle held = share_ ? std::llround(turn * share_->rivalsAt(access.line)) : toCount(turn);
  line.ready = {ready.at() + held, Reason::Atomic};
  if (collisions > 1) ready = line.ready;
  return ready.after(spec_.l2Latency + crossing(sm, access.line));
}

void MemorySystem::warmBuckets(uint32_t sm, std::span<const LineAccess> lines) const {
  if (share_) return;
  const Cache& own = partitions_[ownOf_[sm]];
  for (const LineAccess access : lines) {
    own.warmBucket(access.line);
    partitions_[homeOf(access.line)].warmBucket(access.line);
  }
}

void MemorySystem::warm(uint32_t sm, std::span<const LineAccess> lines) const {
  if (share_) return;
  warmBuckets(sm, lines);
  const Cache& own = partitions_[ownOf_[sm]];
  for (const LineAccess access : lines) {
    own.warmLine(access.line);
    partitions_[homeOf(access.line)].warmLine(access.line);
  }
}

void MemorySystem::observe(Cycle now) {
  if (now <= observedAt_) return;
  constexpr double kAveragedCycles = 4096;
  const auto cycles = static_cast<double>(now - std::exchange(observedAt_, now));
  const auto average = [&](double& load, uint64_t sectors) {
    load += (static_cast<double>(sectors) * dram_.cyclesPerSector() - load * cycles) /
            std::max(cycles, kAveragedCycles);
  };
  average(readLoad_, traffic_.dramReads - observed_.dramReads);
  average(writeLoad_, traffic_.dramWrites - observed_.dramWrites);
  observed_ = traffic_;

  const double both = readLoad_ + writeLoad_;
  const double load = std::min(both, 1.0);
  dramLatency_ = spec_.cyclesOf(spec_.dramLatencyNs + spec_.dramLoadedLatencyNs * load * load * load);
  turnaround_ = both > 0 ? 4 * spec_.dramTurnaround * readLoad_ / both : 0;
}

Cycle MemorySystem::busyCycles() const {
  return std::max({slices_.cyclesFor(traffic_.l2()),
                   writes_.cyclesFor(traffic_.l2Writes + traffic_.l2Updates),
                   dram_.cyclesFor(traffic_.dramReads + traffic_.dramWrites)});
}

MemoryTraffic MemorySystem::takeTraffic() {
  observed_ = {};
  return std::exchange(traffic_, {});
}

}  // namespace tilegauge::gpu
