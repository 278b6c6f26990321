#include "models/gpu/engine/execution/access_checks.h"

#include <bit>

#include "models/gpu/engine/execution/async/flight_checks.h"
#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::LaneMask;
using ptx::Lanes;

constexpr size_t kMostDeferredReads = 1024;

/// The 64ths of a shared array that a range spans.
uint64_t partsOf(const Region& region, uint64_t begin, uint64_t end) {
  const int shift = std::bit_width((region.storage.size() - 1) / 64);
  return lowBits(((end - 1) >> shift) + 1) & ~lowBits(begin >> shift);
}

uint64_t partsOf(const Target& target) { return partsOf(target.region, target.begin(), target.end()); }

/// Returns the lanes that are left once `settle` has had each run of them that is long enough to be worth it.
template <typename Settle>
LaneMask settleRuns(const AccessShape& shape, uint64_t offset, LaneMask lanes, Settle settle) {
  if (lanes != shape.lanes) return lanes;
  for (const AccessShape::Run& run : shape.runs()) {
    if (settle({offset + shape.deltas[run.first], shape.bytes, run.count}, run.first)) lanes &= ~run.lanes();
  }
  return lanes;
}

void note(Region& region, const DeferredReads::Read& read, LaneMask lanes, uint32_t floor) {
  const AccessShape& shape = *read.shape;
  const auto settle = [&](const sim::AccessHistory::Run& run, uint32_t first) {
    return region.history.notePlainReads(run, read.stamp.plusAgents(first), floor);
  };
  for (const uint32_t lane : Lanes(settleRuns(shape, read.offset, lanes, settle))) {
    region.history.noteRead(read.offset + shape.deltas[lane], shape.bytes, read.stamp.plusAgents(lane),
                            floor);
  }
}

void flush(Region& region, uint32_t floor) {
  for (const DeferredReads::Read& read : region.deferred.reads) note(region, read, read.shape->lanes, floor);
  region.deferred.reads.clear();
  region.deferred.readParts = 0;
}

void addRace(const Issue& issue, const Target& target, uint32_t lane, sim::AccessHistory::Write racing,
             DoubtfulReads& doubtful, Origin::Kind kind = Origin::Kind::Race) {
  const Place place = {&target.region, nullptr, static_cast<int64_t>(target.offsetOf(lane))};
  const uint32_t origin =
      issue.warp.block.addOrigin({kind, issue.step.site, issue.thread(lane), place, racing});
  doubtful.add(lane, lowBits(target.shape.bytes), origin);
}

void checkFlights(const Issue& issue, const Target& target, LaneMask lanes, DoubtfulReads& doubtful) {
  FlightCells& writes = target.region.flights->writes;
  if (issue.warp.async && haveLanded(issue.warp, lanes, writes, target.begin(), target.end())) return;
  for (const uint32_t lane : Lanes(lanes)) {
    const Flight flight = findFlight(issue.warp, lane, writes, target.offsetOf(lane), target.shape.bytes);
    if (flight && (issue.step.action != ptx::Action::Atomic || !flight.issuer.isStrong()))
      addRace(issue, target, lane, {flight.issuer, flight.site}, doubtful, Origin::Kind::InFlight);
  }
}

bool followsEveryReader(const Block& block, Region& region, uint64_t offset, const sim::Viewpoint& view) {
  const size_t warps = block.warps.size();
  for (uint32_t reader = 0; reader < region.readTimes.warps(); ++reader) {
    const uint32_t time = region.readTimes.at(offset, reader);
    if (time == 0) continue;
    const sim::Stamp read(block.cluster->blocks[reader / warps]->index, reader % warps * ptx::kWarpSize,
                          time);
    if (!view.follows(read.with(sim::Reach::Team, sim::Reach::Agent))) return false;
  }
  return region.readTimes.warps() != 0;
}

void checkEarlierWrites(const Issue& issue, const Target& target, LaneMask lanes, DoubtfulReads& doubtful) {
  Region& region = target.region;
  Viewpoints views(issue);
  const auto settle = [&](const sim::AccessHistory::Run& run, uint32_t first) {
    return region.history.checkPlainReads(run, views.of(first));
  };
  for (const uint32_t lane : Lanes(settleRuns(target.shape, target.offset, lanes, settle))) {
    sim::AccessHistory::ReadResult result;
    if (!region.history.checkRead(target.offsetOf(lane), target.shape.bytes, views.of(lane), result))
      continue;
    if (result.racing.stamp) {
      addRace(issue, target, lane, result.racing, doubtful);
    } else if (region.space == ptx::Space::Global && !issue.memory().bypassesL1 &&
               result.handedOver.stamp.group() != issue.warp.block.index &&
               !views.hasAcquired(lane, result.handedOver.stamp)) {
      const Place place = {&region, nullptr, static_cast<int64_t>(target.offsetOf(lane))};
      issue.warp.block.launch.reporter.missingAcquire(issue, lane, place, result.handedOver);
    }
  }
}

void checkLaterWrites(const Issue& issue, const Target& target, LaneMask lanes, DoubtfulReads& doubtful) {
  const KernelLaunch& launch = issue.warp.block.launch;
  const uint64_t base = uniqueAddress(target.region);
  if (!launch.contested.touches(base + target.begin(), base + target.end())) return;
  const sim::Stamp first = firstStampOf(issue);
  for (const uint32_t lane : Lanes(lanes)) {
    const auto racing = launch.contested.racingWith(base + target.offsetOf(lane), target.shape.bytes,
                                                    launch.sequence, first.plusAgents(lane));
    if (racing.stamp) addRace(issue, target, lane, racing, doubtful);
  }
}

/// A struct's padding is read along with its fields, is only copied, and is the same in every lane.
bool looksLikePadding(const Issue& issue, Operand operand, Undefined value) {
  return issue.step.action == ptx::Action::Store && !value.isComputed &&
         issue.warp.block.origin(value.origin).isPartial &&
         (issue.active & ~issue.frame.undefined.lanes(operand)) == 0;
}

}  // namespace

void DoubtfulReads::applyTo(const Issue& issue) const {
  UndefinedRegisters& undefined = issue.frame.undefined;
  if (lanes == 0 && !undefined.any()) return;
  const ptx::Type type = issue.memory().type;
  const uint32_t size = bitsOf(type) / 8;
  for (size_t i = 0; i < issue.step.results.size(); ++i) {
    undefined.define(issue.step.results[i], issue.active);
    for (const uint32_t lane : Lanes(lanes)) {
      uint64_t bits = bitsOfBytes((reads[lane].bytes >> (i * size)) & lowBits(size));
      if (isSigned(type) && bits >> (8 * size - 1) != 0) bits |= ~lowBits(8 * size);
      undefined.set(issue.step.results[i], lane, {bits, reads[lane].origin});
    }
  }
}

void checkDefined(const Issue& issue, uint32_t lane, const sim::Storage& storage, uint64_t offset,
                  const Place& place, DoubtfulReads& doubtful) {
  const uint32_t bytes = storage.undefinedBytes(offset, issue.step.bytes);
  if (bytes == 0) return;
  const int skipped = std::countr_zero(bytes);
  uint32_t origin = storage.originOf(offset + skipped);
  if (origin == 0) {
    const Place first = {place.region, place.local, place.offset + skipped};
    origin = issue.warp.block.addOrigin({Origin::Kind::Unwritten,
                                         issue.step.site,
                                         issue.thread(lane),
                                         first,
                                         {},
                                         bytes != lowBits(issue.step.bytes)});
  }
  doubtful.add(lane, bytes, origin);
}

void checkReads(const Issue& issue, const Target& target, LaneMask lanes, DoubtfulReads& doubtful) {
  Region& region = target.region;
  const LaneMask before = doubtful.lanes;
  if (region.history.hasWrites() &&
      (region.space == ptx::Space::Global || region.hasPeers ||
       (region.deferred.writtenParts != 0 && (region.deferred.writtenParts & partsOf(target)) != 0))) {
    checkEarlierWrites(issue, target, lanes, doubtful);
  }
  if (issue.warp.block.launch.contested.isSealed()) checkLaterWrites(issue, target, lanes, doubtful);
  if (region.flights != nullptr) checkFlights(issue, target, lanes, doubtful);
  // A scan of the span pays only if the span is short.
  constexpr int64_t kLongestScan = 2048;
  if (region.storage.isAllDefined()) return;
  if (target.shape.end - target.shape.begin <= kLongestScan && lanes == target.shape.lanes &&
      region.storage.isDefined(target.begin(), target.end()))
    return;
  for (const uint32_t lane : Lanes(lanes & ~(doubtful.lanes & ~before))) {
    const uint64_t offset = target.offsetOf(lane);
    checkDefined(issue, lane, region.storage, offset, {&region, nullptr, static_cast<int64_t>(offset)},
                 doubtful);
  }
}

void noteReads(const Issue& issue, const Target& target, LaneMask lanes) {
  Region& region = target.region;
  if (!region.isWritable() || !region.history.keepsReads()) return;
  const uint32_t floor = issue.warp.block.floor;
  const sim::Stamp first = firstStampOf(issue);
  if (region.space == ptx::Space::Shared) {
    const Block& block = issue.warp.block;
    for (const uint32_t lane : Lanes(region.readTimes.warps() == 0 ? 0 : lanes))
      region.readTimes.at(target.offsetOf(lane), block.rank * block.warps.size() + issue.warp.index) =
          block.time;
    const bool defers = target.shape.isKept && !region.hasPeers && lanes == target.shape.lanes;
    if (!defers || region.deferred.reads.size() == kMostDeferredReads) flush(region, floor);
    if (defers) {
      region.deferred.reads.push_back({&target.shape, target.offset, first});
      region.deferred.readParts |= partsOf(target);
      return;
    }
  }
  note(region, {&target.shape, target.offset, first}, lanes, floor);
}

void checkWrites(const Issue& issue, const Target& target, LaneMask lanes, const ChangedBytes& changed) {
  Region& region = target.region;
  if (region.space == ptx::Space::Shared) {
    exposeReads(region, target.begin(), target.end());
    region.deferred.writtenParts |= partsOf(target);
  }
  for (const uint32_t lane : Lanes(region.flights == nullptr ? 0 : lanes)) {
    checkOverwrite(issue, region,
                   {lane, target.offsetOf(lane), target.shape.bytes, changed[lane] != 0,
                    issue.step.action == ptx::Action::Atomic});
  }
  Viewpoints views(issue);
  const auto settle = [&](const sim::AccessHistory::Run& run, uint32_t first) {
    return region.history.writePlainly(run, views.of(first), issue.step.site);
  };
  for (const uint32_t lane : Lanes(settleRuns(target.shape, target.offset, lanes, settle))) {
    judgeWrite(issue, lane, region, {target.offsetOf(lane), target.shape.bytes, changed[lane]},
               views.of(lane));
  }
}

LaneMask joinAtomics(const Issue& issue, const Target& target, LaneMask lanes, LaneMask altering) {
  Region& region = target.region;
  if (region.space == ptx::Space::Shared) {
    const uint64_t parts = partsOf(target);
    if (region.readTimes.warps() != 0 || !region.deferred.reads.empty() ||
        (region.deferred.writtenParts & parts) == 0)
      return lanes;
    region.deferred.writtenParts |= parts;
  }
  Viewpoints views(issue);
  return region.history.joinAtomics(
      {target.offset, target.shape.deltas.data(), target.shape.bytes, lanes, altering}, views.of(0),
      issue.step.site);
}

void exposeReads(Region& region, uint64_t begin, uint64_t end) {
  if (region.deferred.readParts != 0 && (region.deferred.readParts & partsOf(region, begin, end)) != 0)
    flush(region, region.owner->floor);
}

void judgeWrite(const Issue& issue, uint32_t lane, Region& region, const WrittenBytes& write,
                const sim::Viewpoint& view) {
  KernelLaunch& launch = issue.warp.block.launch;
  sim::AccessHistory::WriteResult result;
  region.history.write(write.offset, write.size, write.changed, view, issue.step.site, result);
  if (result.racing.stamp)
    launch.reporter.writesRace(issue, lane, {&region, nullptr, static_cast<int64_t>(write.offset)},
                               result.racing);
  if (result.contestsReads && !followsEveryReader(issue.warp.block, region, write.offset, view))
    launch.contested.add(uniqueAddress(region) + write.offset, write.size, launch.sequence, view,
                         issue.step.site);
}

void storeUndefined(const Issue& issue, uint32_t lane, sim::Storage& storage, uint64_t offset,
                    bool isGlobal) {
  Block& block = issue.warp.block;
  const uint32_t size = issue.step.elementBits / 8;
  const auto values = issue.step.sources.subspan(1);
  for (size_t i = 0; i < values.size(); ++i) {
    const Undefined value = issue.frame.undefined.at(values[i], lane);
    const uint32_t bytes = bytesOfBits(value.bits, size);
    if (bytes == 0) continue;
    const uint64_t at = offset + i % issue.memory().elements * size;
    if (!isGlobal) {
      storage.undefine(at, bytes, value.origin);
    } else if (looksLikePadding(issue, values[i], value)) {
      storage.undefine(at, bytes, 0);
      block.launch.reporter.copiesPadding(issue, lane, value.origin);
    } else {
      block.launch.reporter.undefinedUse(issue, lane, value.origin, Use::Result);
    }
  }
}

}  // namespace tilegauge::gpu
