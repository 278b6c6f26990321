#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "isa/pattern/saturating.h"
#include "models/aie/spec/configure/draft.h"

namespace tilegauge::aie {
namespace {

using pattern::plus;

constexpr std::string_view kMemoryRule = "out-of-memory";
/// More parts than this are counted in a message, and not named.
constexpr size_t kMaxNamed = 12;
constexpr int64_t kMaxRetreats = 100'000;

int64_t alignUp(int64_t address, int64_t alignment) {
  return (address + alignment - 1) / alignment * alignment;
}

int64_t sizeOf(const TileBuffer& buffer) {
  return std::min<uint64_t>(buffer.type.bytes(), std::numeric_limits<int64_t>::max());
}

/// The free ranges of one memory.
class Gaps {
 public:
  explicit Gaps(int64_t capacity) : ends_{{0, capacity}} {}

  /// The range lies in one gap.
  void take(int64_t address, int64_t bytes) {
    if (bytes == 0) return;
    const auto gap = std::prev(ends_.upper_bound(address));
    if (address + bytes < gap->second) ends_[address + bytes] = gap->second;
    gap->second = address;
    if (gap->first == address) ends_.erase(gap);
  }

  /// Takes the lowest aligned range between `from` and `to`.
  std::optional<int64_t> takeLowest(int64_t bytes, int64_t alignment, int64_t from, int64_t to) {
    if (bytes == 0) return from;
    for (const auto [begin, end] : ends_) {
      const int64_t address = alignUp(std::max(begin, from), alignment);
      if (plus(address, bytes) > std::min(end, to)) continue;
      take(address, bytes);
      return address;
    }
    return std::nullopt;
  }

  /// Addresses for all the sizes, each in the lowest gap that leaves room for those after it. Empty if there
  /// are none, or if the search is too long.
  std::vector<int64_t> pack(const std::vector<int64_t>& sizes) const {
    std::vector<std::pair<int64_t, int64_t>> gaps;
    gaps.reserve(ends_.size());
    for (const auto [begin, end] : ends_) gaps.emplace_back(alignUp(begin, kWordBytes), end);
    std::vector<int64_t> addresses;
    std::vector<size_t> choices;
    size_t gap = 0;
    for (int64_t retreats = 0; addresses.size() < sizes.size();) {
      const int64_t bytes = sizes[addresses.size()];
      if (bytes == 0) {
        addresses.push_back(0);
      } else if (gap == gaps.size()) {
        if (choices.empty() || ++retreats > kMaxRetreats) return {};
        gap = choices.back();
        gaps[gap++].first = addresses.back();
        choices.pop_back();
        addresses.pop_back();
      } else if (gaps[gap].first + bytes > gaps[gap].second) {
        ++gap;
      } else {
        addresses.push_back(std::exchange(gaps[gap].first, alignUp(gaps[gap].first + bytes, kWordBytes)));
        choices.push_back(std::exchange(gap, 0));
      }
    }
    return addresses;
  }

  int64_t largest() const {
    int64_t most = 0;
    for (const auto [begin, end] : ends_) most = std::max(most, end - begin);
    return most;
  }

 private:
  std::map<int64_t, int64_t> ends_;
};

/// Places the buffers of one tile where mlir-aie would, since a sequence may write to them by address: the
/// largest first, each in the next bank that has room. If that fails they are packed, and `mem_bank` ignored.
class Placer {
 public:
  Placer(Draft& draft, TileId tile, std::vector<TileBuffer*> buffers, const Core* core)
      : draft_(draft),
        tile_(tile),
        spec_(draft.specOf(tile)),
        buffers_(std::move(buffers)),
        core_(core),
        stackBytes_(core != nullptr ? std::max<int64_t>(core->stackBytes, 0) : 0),
        gaps_(spec_.memoryBytes) {}

  int64_t neededBytes() const {
    int64_t total = stackBytes_;
    for (const TileBuffer* buffer : buffers_) total = plus(total, sizeOf(*buffer));
    return total;
  }

  /// `alike` are the tiles that need as much as this one. Only the first says that it is too much.
  void place(const std::vector<TileId>& alike) {
    for (TileBuffer* buffer : buffers_) {
      checkBank(*buffer);
      if (!buffer->address) open_.push_back(buffer);
    }
    std::ranges::sort(open_, {}, [](const TileBuffer* b) { return std::tuple(!b->bank, -sizeOf(*b), b); });
    if (fitsInSum(alike) && reserveGiven() && !placeInBanks()) pack();
    for (TileBuffer* buffer : open_) buffer->address = buffer->address.value_or(0);
  }

 private:
  void checkBank(TileBuffer& buffer) {
    if (!buffer.bank || (*buffer.bank >= 0 && *buffer.bank < spec_.banks)) return;
    draft_.report(kResourceRule,
                  fmt::format("{} is in bank {} where {} has banks 0 to {}", buffer.name, *buffer.bank,
                              draft_.nameOf(tile_), spec_.banks - 1),
                  {buffer.location});
    buffer.bank.reset();
  }

  bool fitsInSum(const std::vector<TileId>& alike) {
    if (neededBytes() <= spec_.memoryBytes) return true;
    if (alike.front() != tile_) return false;
    refuse(fmt::format("{}{} needs {} bytes where it has {}", draft_.nameOf(tile_),
                       alike.size() > 1 ? fmt::format(", like {} more,", alike.size() - 1) : "",
                       neededBytes(), spec_.memoryBytes));
    return false;
  }

  bool reserveGiven() {
    gaps_.take(0, stackBytes_);
    std::vector<const TileBuffer*> given;
    std::ranges::copy_if(buffers_, std::back_inserter(given),
                         [](const TileBuffer* b) { return b->address && sizeOf(*b) > 0; });
    std::ranges::sort(given, {}, [](const TileBuffer* b) { return std::pair(*b->address, b); });
    int64_t end = stackBytes_;
    Location last = core_ != nullptr ? noted(core_->location, "the stack") : Location{};
    for (const TileBuffer* buffer : given) {
      const int64_t address = *buffer->address;
      const int64_t next = plus(address, sizeOf(*buffer));
      const bool isOutside = address < 0 || next > spec_.memoryBytes;
      if (isOutside || address < end) {
        std::vector<Location> locations = {buffer->location};
        if (!isOutside) locations.push_back(last);
        locations.push_back(tileLocation());
        draft_.report(kMemoryRule,
                      fmt::format("{} takes bytes {} to {} of {}, {}", buffer->name, address, next - 1,
                                  draft_.nameOf(tile_),
                                  isOutside ? fmt::format("which has {}", spec_.memoryBytes)
                                            : fmt::format("where {} goes on to byte {}", last.note, end - 1)),
                      std::move(locations));
        return false;
      }
      gaps_.take(address, sizeOf(*buffer));
      end = next;
      last = noted(buffer->location, buffer->name);
    }
    return true;
  }

  bool placeInBanks() {
    Gaps gaps = gaps_;
    const int64_t bankBytes = spec_.memoryBytes / spec_.banks;
    const int64_t alignment = core_ != nullptr ? draft_.spec.vliw.loadBytes : kWordBytes;
    int64_t nextBank = 0;
    for (TileBuffer* buffer : open_) {
      for (int32_t tries = buffer->bank ? 1 : spec_.banks; tries > 0 && !buffer->address; --tries) {
        const int64_t from = (buffer->bank ? *buffer->bank : nextBank++ % spec_.banks) * bankBytes;
        buffer->address =
            gaps.takeLowest(sizeOf(*buffer), std::lcm(alignment, kWordBytes), from, from + bankBytes);
      }
      if (!buffer->address) return false;
    }
    return true;
  }

  void pack() {
    std::ranges::sort(open_, {}, [](const TileBuffer* b) { return std::pair(-sizeOf(*b), b); });
    std::vector<int64_t> sizes;
    std::ranges::transform(open_, std::back_inserter(sizes), [](const TileBuffer* b) { return sizeOf(*b); });
    const std::vector<int64_t> addresses = gaps_.pack(sizes);
    for (size_t i = 0; i < addresses.size(); ++i) open_[i]->address = addresses[i];
    if (!addresses.empty()) return;
    refuse(
        fmt::format("the buffers of {} that have no address do not fit the gaps between those that have, of "
                    "which the largest has {} bytes",
                    draft_.nameOf(tile_), gaps_.largest()));
  }

  /// Lists what the tile holds, the largest first.
  void refuse(const std::string& problem) {
    std::ranges::sort(buffers_, {}, [](const TileBuffer* b) { return std::pair(-sizeOf(*b), b); });
    std::vector<std::string> parts;
    std::vector<Location> locations;
    for (const TileBuffer* buffer : std::span(buffers_).first(std::min(buffers_.size(), kMaxNamed))) {
      parts.push_back(fmt::format("{} {}", buffer->name, sizeOf(*buffer)));
      const auto isThere = [&](const Location& other) { return noted(other, "") == buffer->location; };
      if (std::ranges::none_of(locations, isThere))
        locations.push_back(noted(buffer->location, locations.empty() ? "" : buffer->name));
    }
    if (buffers_.size() > kMaxNamed) parts.push_back(fmt::format("{} more", buffers_.size() - kMaxNamed));
    if (stackBytes_ > 0) {
      parts.push_back(fmt::format("the stack {}", stackBytes_));
      locations.push_back(noted(core_->location, "the stack"));
    }
    locations.push_back(tileLocation());
    draft_.report(kMemoryRule, fmt::format("{}: {}", problem, fmt::join(parts, ", ")), std::move(locations));
  }

  Location tileLocation() const { return noted(draft_.design.tiles[tile_], "the tile"); }

  Draft& draft_;
  TileId tile_;
  const TileSpec& spec_;
  std::vector<TileBuffer*> buffers_;
  const Core* core_;
  int64_t stackBytes_;
  /// The buffers with no address of their own.
  std::vector<TileBuffer*> open_;
  Gaps gaps_;
};

}  // namespace

void placeBuffers(Draft& draft) {
  std::map<TileId, std::pair<std::vector<TileBuffer*>, const Core*>> tiles;
  for (const Core& core : draft.design.cores) {
    if (draft.spec.kindOf(core.tile) == TileKind::Core) tiles[core.tile].second = &core;
  }
  for (TileBuffer& buffer : draft.design.buffers) {
    if (draft.spec.kindOf(buffer.tile) != TileKind::Shim) {
      tiles[buffer.tile].first.push_back(&buffer);
      continue;
    }
    draft.report(kResourceRule,
                 fmt::format("{} is on {}, which has no memory", buffer.name, draft.nameOf(buffer.tile)),
                 {buffer.location});
    buffer.address = 0;
  }
  std::map<TileId, Placer> placers;
  std::map<std::pair<TileKind, int64_t>, std::vector<TileId>> byNeed;
  const auto alike = [&](TileId tile) -> std::vector<TileId>& {
    return byNeed[{draft.spec.kindOf(tile), placers.at(tile).neededBytes()}];
  };
  for (auto& [tile, content] : tiles) {
    placers.try_emplace(tile, draft, tile, std::move(content.first), content.second);
    alike(tile).push_back(tile);
  }
  for (auto& [tile, placer] : placers) placer.place(alike(tile));
}

}  // namespace tilegauge::aie
