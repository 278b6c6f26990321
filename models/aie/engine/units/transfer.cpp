#include "models/aie/engine/units/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "isa/base/error.h"

namespace tilegauge::aie {
namespace {

/// What moving this many words counts for against the step limit.
constexpr int64_t kWordsPerStep = 16;

int64_t inWholeWords(int64_t bytes) { return (bytes + kWordBytes - 1) / kWordBytes * kWordBytes; }

/// A length of 0 stands for `length`.
template <int64_t kLength>
void copyRowsOf(std::byte* to, int64_t toStep, const std::byte* from, int64_t fromStep, int64_t length,
                int64_t rows) {
  for (; rows > 0; --rows, to += toStep, from += fromStep)
    std::memcpy(to, from, kLength == 0 ? length : kLength);
}

/// The runs of a packing are one row of a matrix instruction's tile, too short for a call to pay.
void copyRows(std::byte* to, int64_t toStep, const std::byte* from, int64_t fromStep, int64_t length,
              int64_t rows) {
  switch (length) {
    case 4: return copyRowsOf<4>(to, toStep, from, fromStep, length, rows);
    case 8: return copyRowsOf<8>(to, toStep, from, fromStep, length, rows);
    case 16: return copyRowsOf<16>(to, toStep, from, fromStep, length, rows);
    case 32: return copyRowsOf<32>(to, toStep, from, fromStep, length, rows);
    case 64: return copyRowsOf<64>(to, toStep, from, fromStep, length, rows);
    default: return copyRowsOf<0>(to, toStep, from, fromStep, length, rows);
  }
}

void copyRun(std::byte* to, const std::byte* from, int64_t bytes) { copyRows(to, 0, from, 0, bytes, 1); }

}  // namespace

LoadedSlot::LoadedSlot(const Setting& setting, TileId tile, const Slot& written)
    : slot(&written), iteration(written.fields.iterationCurrent % written.fields.iterationWrap) {
  const Walk walk(written.fields);
  int64_t first = written.word * kWordBytes;
  if (setting.spec.kindOf(tile) == TileKind::Shim) {
    first = written.fields.address * kWordBytes;
    if (written.hostBuffer) {
      const HostBuffer& buffer = setting.design.hostBuffers[*written.hostBuffer];
      first += buffer.offsetBytes;
      region = setting.host.find(buffer.name);
      if (region == nullptr && setting.hasValues)
        throw InputError(buffer.location,
                         "a run with values needs a buffer for this " + toString(buffer.type));
      bounds.end = region == nullptr ? std::numeric_limits<int64_t>::max() : inWholeWords(region->size);
    }
    const int64_t iterationStep = written.fields.iterationWrap > 1 ? written.fields.iterationStep : 0;
    const double efficiency =
        setting.spec.dramEfficiency({.bytes = walk.contiguousWords() * kWordBytes,
                                     .first = first,
                                     .spacing = std::gcd(walk.spacingWords(), iterationStep) * kWordBytes,
                                     .burstBytes = written.fields.burstBytes});
    dramCyclesPerWord = kWordBytes / (setting.spec.dramBytesPerCycle() * efficiency);
  } else {
    region = &setting.tiles.of(written.memory);
    bounds = written.buffer ? setting.tiles.rangeOf(*written.buffer) : ByteRange{0, region->size};
    bounds.end = std::min(inWholeWords(bounds.end), region->size);
  }
  const int64_t words = walk.span().end;
  span = {first, first + words * kWordBytes};
  isDense = !walk.isPadded() && written.fields.length >= words;
  isContiguous = isDense && walk.contiguousWords() == written.fields.length;
}

void Transfer::start(const LoadedSlot& loaded) {
  loaded_ = loaded;
  const int64_t shift = loaded.iteration * loaded.slot->fields.iterationStep * kWordBytes;
  span_ = {loaded.span.begin + shift, loaded.span.end + shift};
  isSuspect_ = span_.begin < loaded.bounds.begin || span_.end > loaded.bounds.end;
  if (setting_.hasValues || isSuspect_) walk_ = Walk(loaded.slot->fields, loaded.iteration);
}

template <typename Data, typename Padding>
void Transfer::advance(int64_t words, const Data& data, const Padding& padding) {
  const int64_t origin = loaded_.span.begin;
  walk_.advance(
      words,
      [&](int64_t first, int64_t count) {
        data(ByteRange{origin + first * kWordBytes, origin + (first + count) * kWordBytes});
      },
      padding);
  setting_.scheduler.spend(words / kWordsPerStep);
}

void Transfer::gather(int64_t words, std::byte* to) {
  const std::byte* origin = loaded_.region->bytes.data() + loaded_.span.begin;
  const auto data = [&](int64_t first, int64_t count, int64_t rows, int64_t step) {
    const int64_t length = count * kWordBytes;
    copyRows(std::exchange(to, to + rows * length), length, origin + first * kWordBytes, step * kWordBytes,
             length, rows);
  };
  walk_.advanceByRows(words, data, [&](int64_t count) { to = pad(to, count); });
  setting_.scheduler.spend(words / kWordsPerStep);
}

void Transfer::scatter(int64_t words, const std::byte* from) {
  std::byte* origin = loaded_.region->bytes.data() + loaded_.span.begin;
  const auto data = [&](int64_t first, int64_t count, int64_t rows, int64_t step) {
    const int64_t length = count * kWordBytes;
    copyRows(origin + first * kWordBytes, step * kWordBytes, std::exchange(from, from + rows * length),
             length, length, rows);
  };
  walk_.advanceByRows(words, data, [&](int64_t count) { from += count * kWordBytes; });
  setting_.scheduler.spend(words / kWordsPerStep);
}

std::byte* Transfer::pad(std::byte* to, int64_t words) const {
  for (; words > 0; --words, to += kWordBytes) std::memcpy(to, &loaded_.slot->fields.padValue, kWordBytes);
  return to;
}

/// Looking must not take much longer than moving the words does.
bool Transfer::looksClean(int64_t words) const {
  constexpr int64_t kMostLookedAtPerWord = 8 * kWordBytes;
  Region& region = *loaded_.region;
  return region.marks.empty() ||
         (!isSuspect_ && span_.size() <= words * kMostLookedAtPerWord && region.marksOf(span_) == 0);
}

/// Only words that do move count: a descriptor may be longer than what it is ever sent.
void Transfer::checkBounds(int64_t words) const {
  const Slot& slot = *loaded_.slot;
  const auto check = [&](int64_t first, int64_t count) {
    const int64_t begin = loaded_.span.begin + first * kWordBytes;
    if (begin >= loaded_.bounds.begin && begin + count * kWordBytes <= loaded_.bounds.end) return;
    Finding finding = {.rule = "out-of-bounds", .locations = {slot.location}};
    if (loaded_.region == nullptr) {
      finding.message = channel_.name() +
                        " runs a descriptor whose address points into no host buffer: it needs "
                        "an `address_patch`";
      throw Fault{finding};
    }
    const std::string name = slot.buffer ? setting_.design.buffers[*slot.buffer].name : loaded_.region->name;
    const int64_t size = slot.buffer ? setting_.tiles.rangeOf(*slot.buffer).size() : loaded_.region->size;
    finding.message =
        fmt::format("{} moves words from bytes {} to {} of {}, which has {} bytes", channel_.name(),
                    span_.begin - loaded_.bounds.begin, span_.end - loaded_.bounds.begin - 1, name, size);
    if (loaded_.iteration > 0)
      finding.message += fmt::format(", in iteration {} of the descriptor", loaded_.iteration);
    throw Fault{finding};
  };
  Walk(walk_).advance(words, check, [](int64_t) {});
}

Tracer::Deed Transfer::deed(Tracer::Kind kind) const {
  return {kind, &channel_, &loaded_.slot->location, std::max(channel_.time(), setting_.scheduler.now())};
}

void Transfer::traceRead(int64_t words, std::vector<uint32_t>& steps) const {
  steps.clear();
  const auto data = [&](int64_t first, int64_t count) {
    const int64_t begin = loaded_.span.begin + first * kWordBytes;
    setting_.tracer->load(*loaded_.region, {begin, begin + count * kWordBytes}, steps);
  };
  Walk(walk_).advance(words, data, [&](int64_t count) { steps.resize(steps.size() + count * kWordBytes); });
  setting_.tracer->extend(steps, deed(Tracer::Kind::Send));
}

void Transfer::traceWrite(const Parcel& parcel) const {
  std::vector<uint32_t> steps(parcel.words * kWordBytes);
  if (parcel.steps != nullptr) std::copy_n(parcel.steps, steps.size(), steps.begin());
  setting_.tracer->extend(steps, deed(Tracer::Kind::Receive));
  int64_t at = 0;
  const auto data = [&](int64_t first, int64_t count) {
    setting_.tracer->store(*loaded_.region, loaded_.span.begin + first * kWordBytes,
                           std::span(steps).subspan(at, count * kWordBytes));
    at += count * kWordBytes;
  };
  Walk(walk_).advance(parcel.words, data, [&](int64_t count) { at += count * kWordBytes; });
}

Parcel Transfer::read(int64_t words, Cargo& cargo) {
  if (isSuspect_) checkBounds(words);
  if (!setting_.hasValues) {
    if (isSuspect_) advance(words, [](ByteRange) {}, [](int64_t) {});
    return {words};
  }
  const int64_t size = words * kWordBytes;
  Region& region = *loaded_.region;
  const Slot& slot = *loaded_.slot;
  const bool isWhole = isLoggedWhole() && !isSuspect_;
  const bool isClean = looksClean(words);
  const bool isChecked = !isWhole && (region.history || !isClean);
  if (std::ssize(cargo.bytes) < size) cargo.bytes.resize(size);
  if (!isClean) cargo.marks.assign(size, 0);
  if (setting_.tracer != nullptr) traceRead(words, cargo.steps);

  int64_t at = 0;
  const auto data = [&](ByteRange run) {
    copyRun(cargo.bytes.data() + at, region.bytes.data() + run.begin, run.size());
    if (!isClean) std::memcpy(cargo.marks.data() + at, region.marks.data() + run.begin, run.size());
    if (isChecked) setting_.checker.read(channel_, region, run, slot.location);
    at += run.size();
  };
  if (isClean && !isChecked) {
    gather(words, cargo.bytes.data());
  } else {
    advance(words, data,
            [&](int64_t count) { at = pad(cargo.bytes.data() + at, count) - cargo.bytes.data(); });
  }
  if (isWhole && walk_.remaining() == 0) setting_.checker.read(channel_, region, span_, slot.location);
  const bool hasMarks = !isClean && combinedMarks(cargo.marks.data(), size) != 0;
  return {words, cargo.bytes.data(), hasMarks ? cargo.marks.data() : nullptr,
          setting_.tracer != nullptr ? cargo.steps.data() : nullptr};
}

void Transfer::write(const Parcel& parcel) {
  if (isSuspect_) checkBounds(parcel.words);
  if (loaded_.region != nullptr) loaded_.region->pokeWatchers(setting_.scheduler);
  if (!setting_.hasValues) {
    if (isSuspect_) advance(parcel.words, [](ByteRange) {}, [](int64_t) {});
    if (loaded_.region != nullptr) loaded_.region->forget(span_);
    return;
  }
  Region& region = *loaded_.region;
  const Location& location = loaded_.slot->location;
  const bool isWhole = isLoggedWhole() && !isSuspect_;
  if (parcel.marks != nullptr) region.marks.resize(region.bytes.size());
  if (region.isHost) setting_.checker.reachesHost(channel_);
  if (setting_.tracer != nullptr) traceWrite(parcel);

  const bool staysClean = parcel.marks == nullptr && looksClean(parcel.words);
  int64_t at = 0;
  const auto data = [&](ByteRange run) {
    copyRun(region.bytes.data() + run.begin, parcel.bytes + at, run.size());
    if (parcel.marks != nullptr) {
      std::memcpy(region.marks.data() + run.begin, parcel.marks + at, run.size());
      region.mayBeMarked(run);
      if (region.isHost) setting_.checker.deliveredUndefined(channel_, region, run, location);
    } else if (!staysClean) {
      std::memset(region.marks.data() + run.begin, 0, run.size());
    }
    if (!isWhole) setting_.checker.wrote(channel_, region, run, location);
    at += run.size();
  };
  if (staysClean && (isWhole || !region.history)) {
    scatter(parcel.words, parcel.bytes);
  } else {
    advance(parcel.words, data, [&](int64_t count) { at += count * kWordBytes; });
  }
  if (isWhole && walk_.remaining() == 0) setting_.checker.wrote(channel_, region, span_, location);
}

}  // namespace tilegauge::aie
