#include "models/aie/engine/fabric/stream.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

#include "isa/base/error.h"

namespace tilegauge::aie {
namespace {

constexpr uint32_t kIdMask = 31;
/// What a burst counts for against the step limit.
constexpr uint64_t kBurstSteps = 32;

/// The id, the type, the source, and a bit that makes the parity odd.
uint32_t encode(const PacketHeader& header, TileId source) {
  const auto word =
      static_cast<uint32_t>(header.id | header.type << 12 | source.row << 16 | source.column << 21);
  return std::popcount(word) % 2 == 0 ? word | uint32_t{1} << 31 : word;
}

void merge(Stream::Path& into, const Stream::Path& path) {
  for (const Stream::Path::End& end : path.ends) {
    if (std::ranges::find(into.ends, end.sink, &Stream::Path::End::sink) == into.ends.end())
      into.ends.push_back(end);
  }
  into.links.insert(into.links.end(), path.links.begin(), path.links.end());
  into.latency = std::max(into.latency, path.latency);
  if (path.unmodelled || into.location.file.empty()) into.location = path.location;
  if (path.unmodelled) into.unmodelled = path.unmodelled;
}

}  // namespace

Stream::Stream(Scheduler& scheduler, Dram& dram, TileId tile, const Capacity& capacity)
    : scheduler_(scheduler), dram_(dram), tile_(tile), capacity_(capacity) {
  scheduler.add(*this);
}

void Stream::addCircuit(const Path& path) {
  if (!circuit_) circuit_.emplace();
  merge(*circuit_, path);
  for (const Path::End& end : path.ends) end.sink->claim(*this);
}

void Stream::addPackets(int64_t id, const Path& path) { merge(packets_[id], path); }

void Stream::resume(Cycle at) {
  if (isStalled_) notBefore_ = std::max(notBefore_, at);
  if (!burst_ && sender != nullptr && sender->offer) scheduler_.poke(*this);
}

void Stream::withdraw() {
  header_.reset();
  if (burst_) burst_->isWithdrawn = true;
  if (isOpen_) close(scheduler_.now());
}

void Stream::step() {
  while ((burst_ || plan()) && hasArrived()) deliver();
}

/// A sender that makes no header has put one into its data.
uint32_t Stream::takeHeader() {
  Terminal::Offer& offer = *sender->offer;
  if (offer.header) return encode(*offer.header, tile_);
  sender->unit.tick();
  const Parcel first = sender->give(1, cargo_);
  --offer.words;
  ++sender->wordsMoved;
  uint32_t header = packets_.begin()->first;
  if (first.bytes != nullptr) {
    std::memcpy(&header, first.bytes, sizeof header);
  } else if (packets_.size() > 1) {
    throw Unsupported(*offer.location,
                      fmt::format("{} makes no packet header, so its data chooses the route; "
                                  "that needs `run`",
                                  sender->unit.name()));
  }
  return header;
}

const Stream::Path& Stream::pathOf(uint32_t header) const {
  if (circuit_) return *circuit_;
  if (const auto found = packets_.find(header & kIdMask); found != packets_.end()) return found->second;
  const Terminal::Offer& offer = *sender->offer;
  Location flow = packets_.begin()->second.location;
  flow.note = "a flow from there";
  throw Fault{
      {.rule = "aie.packet-route",
       .message = fmt::format("{} sends a packet with id {}{}, where its flows take only {}",
                              sender->unit.name(), header & kIdMask,
                              offer.header ? "" : " (it makes no header, so its first word is read as one)",
                              fmt::join(std::views::keys(packets_), ", ")),
       .locations = {*offer.location, flow}}};
}

/// Starts a packet once it has all its ends. A circuit passes a header on as data.
bool Stream::open() {
  if (!isRouted()) return false;
  const Terminal::Offer& offer = *sender->offer;
  if (!header_ && (offer.header || !circuit_)) header_ = takeHeader();
  path_ = &pathOf(header_.value_or(0));
  if (path_->unmodelled) {
    throw Unsupported(path_->location, fmt::format("{} sends to {}, which is not modelled",
                                                   sender->unit.name(), toString(*path_->unmodelled)));
  }
  if (!header_) return isOpen_ = true;

  for (const auto& [sink, keepsHeader] : path_->ends) {
    const bool isTaken = sink->owner() != nullptr && sink->owner() != this;
    if (!isTaken && (!(keepsHeader || circuit_) || sink->canTake(1))) continue;
    if (!circuit_) sink->enqueue(*this);
    isStalled_ = true;
    return false;
  }
  const Cycle start = std::max(notBefore_, offer.readyAt + path_->latency);
  notBefore_ = start + 1;
  const Parcel word = {1, reinterpret_cast<const std::byte*>(&*header_)};
  for (const auto& [sink, keepsHeader] : path_->ends) {
    sink->claim(*this);
    if (keepsHeader || circuit_) sink->deliver(word, sender->unit.clock, {start, notBefore_, notBefore_});
  }
  header_.reset();
  return isOpen_ = true;
}

void Stream::close(Cycle at) {
  isOpen_ = false;
  if (circuit_) return;
  for (const Path::End& end : path_->ends) end.sink->unclaim(at);
}

int64_t Stream::burstWords() const {
  int64_t words = sender->offer->words;
  for (const Path::End& end : path_->ends) {
    if (const Terminal::Offer* offer = end.sink->offer()) words = std::min(words, offer->words);
  }
  return words;
}

/// A buffer is not filled just to stall again: that would end nobody's offer.
bool Stream::plan() {
  if (!sender->offer || (!isOpen_ && !open())) return false;
  Burst burst = {.words = burstWords(), .dramCycles = sender->offer->dramCycles};
  Cycle start = std::max(notBefore_, sender->offer->readyAt + path_->latency);
  for (const Path::End& end : path_->ends) {
    isStalled_ = !end.sink->canTake(burst.words);
    if (isStalled_) return false;
    if (const Terminal::Offer* offer = end.sink->offer()) {
      start = std::max(start, offer->readyAt);
      burst.dramCycles += offer->dramCycles;
    }
  }
  for (const Cycle* link : path_->links) start = std::max(start, *link);
  const Cycle due = start + capacity_.cyclesFor(burst.words);
  for (Cycle* link : path_->links) *link = due;

  burst.passage = {start, due, due};
  burst.dramCycles *= static_cast<double>(burst.words);
  if (burst.dramCycles > 0) burst.phase = Burst::Phase::BeforeDram;
  burst_ = burst;
  scheduler_.spend(kBurstSteps);
  return true;
}

bool Stream::hasArrived() {
  const Passage& passage = burst_->passage;
  if (burst_->phase == Burst::Phase::Timed) return !scheduler_.sleepsUntil(*this, passage.end);
  if (burst_->phase == Burst::Phase::BeforeDram && !scheduler_.sleepsUntil(*this, passage.start)) {
    burst_->phase = Burst::Phase::InDram;
    dram_.serve(*this, static_cast<double>(passage.due) - static_cast<double>(scheduler_.now()),
                burst_->dramCycles);
  }
  return false;
}

void Stream::served(Cycle at) {
  burst_->passage.end = std::max(burst_->passage.end, at);
  burst_->phase = Burst::Phase::Timed;
  scheduler_.poke(*this);
}

void Stream::deliver() {
  const Burst burst = *std::exchange(burst_, std::nullopt);
  if (burst.isWithdrawn) return;
  const auto& [start, due, end] = burst.passage;
  if (burst.words > 0) {
    sender->unit.tick();
    const Parcel parcel = sender->give(burst.words, cargo_);
    for (const Path::End& to : path_->ends) to.sink->deliver(parcel, sender->unit.clock, burst.passage);
  }
  if (burst.words == sender->offer->words && sender->offer->endsPacket) close(end);
  const Cycle latency = path_->latency;
  sender->pass(burst.words, {start - latency, due - latency, end - latency}, Reason::BackPressure);
}

std::vector<const Unit*> Stream::obstacles() const {
  std::vector<const Unit*> units;
  if (path_ == nullptr) return units;
  for (const auto& [sink, keepsHeader] : path_->ends) {
    if (sink->owner() != nullptr && sink->owner() != this) {
      units.push_back(&sink->owner()->sender->unit);
    } else if (sink->receiver != nullptr && !sink->canTake(isOpen_ ? burstWords() : 1)) {
      units.push_back(&sink->receiver->unit);
    }
  }
  return units;
}

std::vector<const Unit*> Stream::receivers() const {
  std::vector<const Unit*> units;
  if (path_ == nullptr) return units;
  for (const Path::End& end : path_->ends) {
    if (end.sink->receiver != nullptr) units.push_back(&end.sink->receiver->unit);
  }
  return units;
}

}  // namespace tilegauge::aie
