#include <algorithm>
#include <bit>
#include <cstring>

#include "models/gpu/engine/execution/access_checks.h"
#include "models/gpu/engine/execution/async/flight_checks.h"
#include "models/gpu/engine/execution/async/mover.h"
#include "models/gpu/engine/execution/launch.h"

// How a mover gets through a tile: a page at a time where all is in order, and otherwise piece by piece.
namespace tilegauge::gpu {
namespace {

using ptx::LaneMask;
using ptx::Space;

constexpr uint64_t kPageBytes = Patch::kPageCells * kChunkBytes;

uint32_t cellOf(uint64_t offset) { return offset / kChunkBytes % Patch::kPageCells; }

/// The offsets of the first cell of a patch, and of the end of its last.
uint64_t beginOf(Patch patch) {
  return patch.page * kPageBytes + std::countr_zero(patch.cells) * kChunkBytes;
}
uint64_t endOf(Patch patch) { return patch.page * kPageBytes + std::bit_width(patch.cells) * kChunkBytes; }

/// Splits a range into pieces that are aligned to their size.
template <typename Visit>
void forEachPiece(uint64_t offset, uint64_t bytes, uint64_t widest, Visit visit) {
  for (const uint64_t end = offset + bytes; offset < end;) {
    const uint32_t size =
        std::min(std::bit_floor(end - offset), uint64_t{1} << std::countr_zero(offset | widest));
    visit(offset, size);
    offset += size;
  }
}

/// Gives `piece` the parts of a range that `whole` has declined to take as whole chunks of one page.
template <typename Whole, typename Piece>
void forEachPage(uint64_t offset, uint64_t bytes, Whole whole, Piece piece) {
  for (const uint64_t end = offset + bytes; offset < end;) {
    const uint64_t size = std::min(end - offset, kPageBytes - offset % kPageBytes);
    if ((offset | size) % kChunkBytes != 0 || !whole(FlightCells().patchOf(offset, size), offset, size))
      forEachPiece(offset, size, kChunkBytes, piece);
    offset += size;
  }
}

}  // namespace

bool Mover::readPlainly(Region& region, Patch patch) {
  const uint64_t begin = patch.page * kPageBytes;
  if (region.space != Space::Shared || region.history.mayHaveWrites(begin)) return false;
  FlightCells& writes = flightsOf(region).writes;
  if (writes.cellBytes() != kChunkBytes || !haveLanded(issue_.warp, ptx::laneBit(lane_), writes, patch) ||
      !region.storage.isDefined(beginOf(patch), endOf(patch)))
    return false;
  logRead(region, patch);
  return true;
}

bool Mover::writePlainly(Region& region, Patch patch, LaneMask lanes) {
  if (region.space != Space::Shared || !block_.launch.checksValues || reduction_.combine != nullptr ||
      !region.sleepers.empty())
    return false;
  const uint64_t begin = patch.page * kPageBytes;
  exposeReads(region, beginOf(patch), endOf(patch));
  FlightLog& flights = flightsOf(region);
  const auto isFree = [&](FlightCells& cells) { return haveLanded(issue_.warp, lanes, cells, patch); };
  if (flights.writes.cellBytes() != kChunkBytes || !region.history.isUntouched(begin) ||
      !isFree(flights.writes) || !std::ranges::all_of(flights.reads, isFree))
    return false;
  flights.writes.set(patch, flight_);
  for (FlightCells& reads : flights.reads) reads.clear(patch);
  return true;
}

bool Mover::readGlobalPlainly(Region& region, uint64_t offset, uint64_t bytes) {
  if (region.space != Space::Global || region.flights != nullptr || block_.launch.contested.isSealed() ||
      bytes > kPageBytes || region.history.mayHaveWrites(offset) ||
      region.history.mayHaveWrites(offset + bytes - 1) || !region.storage.isDefined(offset, offset + bytes))
    return false;
  if (!region.history.keepsReads()) return true;
  forEachPiece(offset, bytes, kSectorBytes, [&](uint64_t at, uint32_t size) {
    region.history.noteRead(at, size, view_.self, block_.floor);
  });
  return true;
}

void Mover::fetch(Region& region, uint64_t offset, uint64_t bytes, Payload& payload, size_t at) {
  std::memcpy(&payload.bytes[at], region.storage.data() + offset, bytes);
  if (!block_.launch.checksValues || readGlobalPlainly(region, offset, bytes)) return;
  const ptx::Proxy fence = region.space == Space::Shared ? ptx::Proxy::Async : ptx::Proxy::Other;
  forEachPage(
      offset, bytes,
      [&](Patch patch, uint64_t from, uint64_t size) {
        return readPlainly(region, patch) || readGlobalPlainly(region, from, size);
      },
      [&](uint64_t from, uint32_t size) {
        const Doubt doubt = read(region, from, size, fence);
        if (doubt.bytes != 0) payload.mark(block_, at + from - offset, doubt.bytes, doubt.origin);
      });
}

void Mover::inspect(const RegionOffset& start, std::span<const Patch> patches,
                    std::span<const uint32_t> chunks, Payload& doubts) {
  for (const Patch patch : patches) {
    if (readPlainly(start.region, patch)) continue;
    for (size_t i = 0; i < chunks.size(); ++i) {
      const uint64_t offset = start.offset + chunks[i];
      if (offset / kPageBytes != patch.page) continue;
      const Doubt doubt = read(start.region, offset, kChunkBytes, ptx::Proxy::Async);
      if (doubt.bytes == 0) continue;
      doubts.bytes.resize(chunks.size() * kChunkBytes);
      doubts.mark(block_, i * kChunkBytes, doubt.bytes, doubt.origin);
    }
  }
}

void Mover::deliver(Region& region, uint64_t offset, uint64_t bytes, const Payload& payload, size_t at) {
  std::byte* data = region.storage.data();
  if (region.watched != nullptr) noteWrite(*region.watched, issue_, lane_, offset, bytes);
  forEachPage(
      offset, bytes,
      [&](Patch patch, uint64_t to, uint64_t size) {
        if (!payload.marks.empty() || !writePlainly(region, patch, ptx::laneBit(lane_))) return false;
        std::memcpy(data + to, &payload.bytes[at + to - offset], size);
        region.storage.define(to, to + size);
        return true;
      },
      [&](uint64_t to, uint32_t size) { writePiece(region, to, size, payload, at + to - offset); });
}

void Mover::deliver(const Target& target, const Payload& payload) {
  Region& region = target.region;
  std::byte* data = region.storage.data();
  const uint32_t size = target.shape.bytes;
  const uint64_t first = target.offset;
  const int32_t* deltas = target.shape.deltas.data();
  const bool mayBePlain = size == kChunkBytes && payload.marks.empty() && target.shape.collisions == 1;
  for (LaneMask left = target.shape.lanes; left != 0;) {
    Patch patch = {target.offsetOf(ptx::firstLane(left)) / kPageBytes};
    LaneMask lanes = 0;
    for (const uint32_t lane : ptx::Lanes(left)) {
      if (target.offsetOf(lane) / kPageBytes != patch.page) break;
      patch.cells |= uint64_t{1} << cellOf(target.offsetOf(lane));
      lanes |= ptx::laneBit(lane);
    }
    left &= ~lanes;
    const bool isPlain = mayBePlain && writePlainly(region, patch, lanes);
    if (!isPlain) {
      for (const uint32_t lane : ptx::Lanes(lanes)) {
        serve(lane);
        writePiece(region, target.offsetOf(lane), size, payload, lane * size);
      }
      continue;
    }
    const std::byte* from = payload.bytes.data();
    const std::span<uint8_t> writers = region.flights->writes.lanesOf(patch.page);
    for (const uint32_t lane : ptx::Lanes(lanes)) {
      const uint64_t to = first + deltas[lane];
      std::memcpy(data + to, from + lane * kChunkBytes, kChunkBytes);
      writers[cellOf(to)] = lane;
    }
    if (region.storage.isDefined(beginOf(patch), endOf(patch))) continue;
    for (const uint32_t lane : ptx::Lanes(lanes))
      region.storage.define(first + deltas[lane], first + deltas[lane] + kChunkBytes);
  }
}

}  // namespace tilegauge::gpu
