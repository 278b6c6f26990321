#include "models/aie/spec/configure/router.h"

#include <algorithm>
#include <array>
#include <limits>
#include <queue>

namespace tilegauge::aie {
namespace {

constexpr std::array kSides = {Bundle::South, Bundle::West, Bundle::North, Bundle::East};
constexpr int64_t kMaxRounds = 300;
/// Of the search, over all rounds but the first: a second or so.
constexpr int64_t kMaxVisits = 10'000'000;

class Router {
 public:
  explicit Router(const Spec& spec)
      : rows_(1 + spec.memoryRows + spec.coreRows),
        tiles_(spec.columns * rows_),
        loads_(tiles_ * kSides.size()) {
    for (size_t index = 0; index < loads_.size(); ++index) loads_[index].wires = wiresOf(spec, linkAt(index));
  }

  std::optional<Link> negotiate(std::span<Net> nets) {
    for (const Net& net : nets) occupy(net, 1);
    for (int64_t round = 0; round < kMaxRounds && visits_ < kMaxVisits; ++round) {
      for (Net& net : nets) {
        // Now and then every net moves, so that one that is in no conflict can make room.
        if (net.isFixed || (round % 8 != 0 && !isCongested(net))) continue;
        occupy(net, -1);
        grow(net, round + 1);
        occupy(net, 1);
      }
      if (round == 0) visits_ = 0;
      if (std::ranges::none_of(loads_, &Load::isOver)) return std::nullopt;
      for (Load& load : loads_) load.history += std::max(0, load.excess());
    }
    const auto worst = std::ranges::max_element(
        loads_, {}, [](const Load& load) { return std::pair(load.isOver(), load.history); });
    return linkAt(worst - loads_.begin());
  }

 private:
  struct Load {
    int32_t wires = 0;
    int32_t circuits = 0;
    int32_t packets = 0;
    int64_t history = 0;

    int32_t excess() const { return circuits + std::min(packets, 1) - wires; }
    bool isOver() const { return excess() > 0; }
  };

  size_t indexOf(TileId tile) const { return tile.column * rows_ + tile.row; }
  TileId tileAt(size_t index) const {
    return {static_cast<int32_t>(index / rows_), static_cast<int32_t>(index % rows_)};
  }
  Link linkAt(size_t index) const { return {tileAt(index / kSides.size()), kSides[index % kSides.size()]}; }
  Load& loadOf(const Link& link) {
    return loads_[indexOf(link.from) * kSides.size() +
                  (std::ranges::find(kSides, link.side) - kSides.begin())];
  }

  void occupy(const Net& net, int32_t change) {
    for (const Link& link : net.links)
      (net.isPacket ? loadOf(link).packets : loadOf(link).circuits) += change;
  }

  bool isCongested(const Net& net) {
    return std::ranges::any_of(net.links, [&](const Link& link) { return loadOf(link).isOver(); });
  }

  static int64_t costOf(const Load& load, bool isPacket, int64_t pressure) {
    const int64_t excess = load.excess() + (isPacket && load.packets > 0 ? 0 : 1);
    return (1 + load.history) * (1 + std::max<int64_t>(excess, 0) * pressure);
  }

  /// One search, in which each sink that is reached makes its path a further start.
  void grow(Net& net, int64_t pressure) {
    net.links.clear();
    std::vector<int64_t> costs(tiles_, std::numeric_limits<int64_t>::max());
    std::vector<size_t> arrivals(tiles_);
    std::vector<bool> isWanted(tiles_);
    for (const TileId sink : net.sinks) isWanted[indexOf(sink)] = true;
    auto wanted = std::ranges::count(isWanted, true);

    using Entry = std::pair<int64_t, size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    const auto reach = [&](size_t tile, int64_t cost) {
      costs[tile] = cost;
      queue.emplace(cost, tile);
    };
    reach(indexOf(net.source), 0);
    while (wanted > 0) {
      const auto [cost, tile] = queue.top();
      queue.pop();
      if (cost != costs[tile]) continue;
      ++visits_;
      if (isWanted[tile]) {
        isWanted[tile] = false;
        --wanted;
        for (size_t at = tile; costs[at] != 0; at = arrivals[at] / kSides.size()) {
          net.links.push_back(linkAt(arrivals[at]));
          reach(at, 0);
        }
      }
      for (size_t link = tile * kSides.size(); link < (tile + 1) * kSides.size(); ++link) {
        if (loads_[link].wires == 0) continue;
        const size_t next = indexOf(neighbourOf(linkAt(link)));
        const int64_t through = costs[tile] + costOf(loads_[link], net.isPacket, pressure);
        if (through >= costs[next]) continue;
        arrivals[next] = link;
        reach(next, through);
      }
    }
  }

  size_t rows_;
  size_t tiles_;
  std::vector<Load> loads_;
  int64_t visits_ = 0;
};

}  // namespace

std::optional<Link> negotiate(const Spec& spec, std::span<Net> nets) { return Router(spec).negotiate(nets); }

}  // namespace tilegauge::aie
