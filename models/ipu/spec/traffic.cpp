#include "models/ipu/spec/traffic.h"

#include <algorithm>

namespace tilegauge::ipu {
namespace {

/// Runs that follow each other are one.
uint64_t wordsOf(int64_t length, int64_t rows, int64_t stride, int64_t width) {
  return stride == length ? exchangedBytes(length * rows * width) : exchangedBytes(length * width) * rows;
}

/// Adds what the move reads to `sent`, and returns the bytes that take the bus for what is new there.
uint64_t send(const Move& move, int64_t width, ElementSet& sent) {
  const int64_t first = move.from.element;
  if (move.fromStride == move.length)
    return exchangedBytes(sent.add({first, first + move.elements()}) * width);
  uint64_t bytes = 0;
  for (int64_t row = 0; row < (move.fromStride == 0 ? 1 : move.rows); ++row) {
    const int64_t begin = first + row * move.fromStride;
    bytes += exchangedBytes(sent.add({begin, begin + move.length}) * width);
  }
  return bytes;
}

}  // namespace

Traffic broadcastOf(const Spec& spec, Tile source, std::span<const Tile> tiles, uint64_t bytes) {
  Traffic traffic;
  if (source == kHost) traffic.bytes.host = bytes;
  if (source == kHost || tiles.size() == 1) return traffic;
  const TileTraffic word = {exchangedBytes(bytes), exchangedBytes(bytes)};
  const uint64_t cycles = transferCycles(spec, word, word, 0);
  traffic.tiles.reserve(tiles.size());
  for (const Tile tile : tiles) {
    traffic.tiles.push_back(
        {.tile = tile, .transferCycles = cycles, .messages = 1, .receivedBytes = tile == source ? 0 : bytes});
  }
  traffic.exchangeCycles = spec.exchangeCycles + cycles;
  traffic.bytes.exchanged = bytes * (tiles.size() - 1);
  return traffic;
}

Traffic TrafficMeter::measure(const Copy& copy, const ViewWalker::Visit& visit) {
  findSources(copy);
  Traffic traffic;
  traffic.bytesByReason.resize(std::max<size_t>(1, copy.reasons.size()));
  size_t reason = 0;
  ElementSet* sent = nullptr;
  const ViewWalker::Visit countAndShow = [&](const Move& move) {
    count(move, *sent, traffic.bytesByReason[reason]);
    visit(move);
  };
  for (size_t p = 0; p < copy.pairs.size(); ++p) {
    while (reason + 1 < copy.reasons.size() && copy.reasons[reason].end <= p) ++reason;
    sent = &sent_.at(copy.pairs[p].from.variable);
    walker_.forEachMove(copy.pairs[p].from, copy.pairs[p].to, countAndShow);
  }
  finish(traffic);
  return traffic;
}

void TrafficMeter::findSources(const Copy& copy) {
  std::map<uint32_t, Range> hulls;
  for (const auto& [from, to] : copy.pairs) {
    Range& hull = hulls[from.variable];
    const Range own = hullOf(from.elements);
    if (own.begin == own.end || layouts_[from.variable].parts().front().tile == kHost) continue;
    hull = hull.begin == hull.end ? own : Range{std::min(hull.begin, own.begin), std::max(hull.end, own.end)};
  }
  for (const auto& [variable, hull] : hulls) sent_.emplace(variable, hull);
}

TrafficMeter::Port& TrafficMeter::portOf(Tile tile) {
  Port& port = ports_[tile];
  if (!port.isUsed) used_.push_back(tile);
  port.isUsed = true;
  return port;
}

void TrafficMeter::count(const Move& move, ElementSet& sent, Traffic::Bytes& bytes) {
  const int64_t width = layouts_[move.from.variable].width();
  const uint64_t size = move.elements() * width;
  if (move.from.tile == kHost || move.to.tile == kHost) {
    if (move.from.tile != move.to.tile) bytes.host += size;
    return;
  }
  Port& receiver = portOf(move.to.tile);
  if (move.from.tile == move.to.tile) {
    bytes.copied += size;
    receiver.bytes.copied += size;
    // One element is spread as a fill would.
    const bool isOneRun = move.toStride == move.length &&
                          (move.fromStride == move.length || (move.fromStride == 0 && move.length == 1));
    receiver.copied += isOneRun ? copiedBytes(size) : copiedBytes(move.length * width) * move.rows;
    return;
  }
  bytes.exchanged += size;
  receiver.bytes.exchanged += size;
  receiver.traffic.received += wordsOf(move.length, move.rows, move.toStride, width);
  const bool isOneRun = move.rows == 1 || move.fromStride == move.length;
  receiver.messagesReceived.push_back({move.from.variable, static_cast<uint32_t>(move.from.element),
                                       static_cast<uint32_t>(isOneRun ? move.elements() : move.length),
                                       static_cast<uint32_t>(isOneRun ? 1 : move.rows),
                                       isOneRun ? 0 : move.fromStride});
  Port& sender = portOf(move.from.tile);
  const uint64_t fresh = send(move, width, sent);
  sender.traffic.sent += fresh;
  sender.messagesSent += fresh > 0 ? 1 : 0;
}

uint64_t TrafficMeter::bytesSharedBy(Port& first, Port& second) const {
  std::vector<Message>& a = first.messagesReceived;
  std::vector<Message>& b = second.messagesReceived;
  if (spec_.tilesPerSupertile == 1 || a.empty() || b.empty()) return 0;
  for (std::vector<Message>* messages : {&a, &b}) {
    if (!std::ranges::is_sorted(*messages)) std::ranges::sort(*messages);
  }
  uint64_t bytes = 0;
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
    const auto order = *i <=> *j;
    if (order == 0) bytes += uint64_t{i->length} * i->rows * layouts_[i->variable].width();
    if (order <= 0) ++i;
    if (order >= 0) ++j;
  }
  return bytes;
}

void TrafficMeter::finish(Traffic& traffic) {
  for (const Traffic::Bytes& bytes : traffic.bytesByReason) {
    traffic.bytes.exchanged += bytes.exchanged;
    traffic.bytes.copied += bytes.copied;
    traffic.bytes.host += bytes.host;
  }
  std::ranges::sort(used_);
  traffic.tiles.reserve(used_.size());
  uint64_t longest = 0;
  uint64_t shared = 0;
  for (const Tile tile : used_) {
    Port& port = ports_[tile];
    Port& partner = ports_[tile ^ 1];
    if (tile % 2 == 0 || !partner.isUsed) {
      shared = bytesSharedBy(port, partner);
      traffic.sharedBytes += shared;
    }
    const uint64_t cycles = transferCycles(spec_, port.traffic, partner.traffic, shared);
    longest = std::max(longest, cycles);
    traffic.tiles.push_back({tile, copyCycles(spec_, port.copied), cycles,
                             port.messagesSent + port.messagesReceived.size(), port.bytes.copied,
                             port.bytes.exchanged});
  }
  if (longest > 0) traffic.exchangeCycles = spec_.exchangeCycles + longest;
  for (const Tile tile : used_) ports_[tile] = {};
  used_.clear();
  sent_.clear();
}

}  // namespace tilegauge::ipu
