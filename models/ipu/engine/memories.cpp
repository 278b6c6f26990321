#include "models/ipu/engine/memories.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "isa/pattern/addresses.h"

namespace tilegauge::ipu {
namespace {

/// Parts start on lines of the host's cache, so that threads share none.
constexpr uint64_t kLineBytes = 64;
/// Less than this does not pay for waking a thread.
constexpr uint64_t kElementsOfAThread = 1 << 16;

}  // namespace

Memories::Memories(const Schedule& schedule, HostMemory& host, std::vector<bool> kept, sim::Crew& crew)
    : schedule_(schedule),
      kept_(std::move(kept)),
      crew_(crew),
      walker_(schedule.layouts),
      regions_(schedule.parts.size()),
      lastUses_(schedule.parts.size()) {
  if (std::ranges::count(kept_, false) == 0) relays_ = relaysOf(schedule);
  for (uint32_t number = 0; number < schedule.steps.size(); ++number) {
    const uint32_t delay = relays_.contains(number) ? 1 : 0;
    for (const PartUse& use : schedule.steps[number].uses) lastUses_[use.part] = number + delay;
  }
  for (uint32_t v = 0; v < kept_.size(); ++v) {
    const Variable& variable = schedule.graph.variables[v];
    if (!kept_[v] || schedule.layouts[v].parts().empty()) continue;
    if (variable.kind == Variable::Kind::Host)
      regions_[schedule.firstParts[v]] = &host.regionOf(variable, crew);
    if (variable.kind == Variable::Kind::Constant) loadConstant(v);
  }
}

uint64_t Memories::roomOf(uint32_t part) const {
  return (schedule_.bytesAt(part) + kLineBytes - 1) / kLineBytes * kLineBytes;
}

void Memories::allocate(std::span<uint32_t> parts, uint8_t mark) {
  std::ranges::sort(parts, {}, [&](uint32_t part) { return std::pair(lastUses_[part], part); });
  for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
    uint64_t size = 0;
    for (; end != parts.end() && lastUses_[*end] == lastUses_[*first]; ++end) size += roomOf(*end);
    Slab& slab = slabs_.emplace(lastUses_[*first], Slab{sim::zeroedPages(size), {first, end}})->second;
    slab.regions.reserve(slab.parts.size());
    uint64_t offset = 0;
    for (const uint32_t part : slab.parts) {
      regions_[part] =
          &slab.regions.emplace_back(std::span(slab.pages.get() + offset, schedule_.bytesAt(part)), mark);
      offset += roomOf(part);
    }
  }
}

void Memories::loadConstant(uint32_t variable) {
  const Layout& layout = schedule_.layouts[variable];
  std::vector<uint32_t> parts(layout.parts().size());
  std::iota(parts.begin(), parts.end(), schedule_.firstParts[variable]);
  allocate(parts, 0);
  const std::byte* data = schedule_.graph.variables[variable].data->data();
  const int64_t width = layout.width();
  for (const Layout::Span& span : layout.spans()) {
    const uint32_t part = schedule_.firstParts[variable] + span.part;
    std::copy(data + span.begin * width, data + span.end * width,
              regions_[part]->bytes.data() + span.offset * width);
  }
}

/// A relay carries no marks, so it serves only while all that its copy reads is defined.
void Memories::switchRelay(uint32_t number) {
  if (relay_ != nullptr && number != relayedAt_ + 1) {
    for (const auto& [tile, share] : std::exchange(relay_, nullptr)->tiles) {
      for (const uint32_t part : share.parts) regions_[part] = nullptr;
    }
  }
  const auto found = relays_.find(number);
  if (found == relays_.end()) return;
  const auto isReady = [&](const PartUse& use) {
    if (use.isRead) return at(use.part) != nullptr && at(use.part)->isDefined();
    return at(use.part) == nullptr ||
           !std::ranges::binary_search(found->second.variables, schedule_.parts[use.part].variable);
  };
  if (!std::ranges::all_of(schedule_.steps[number].uses, isReady)) return;
  relay_ = &found->second;
  relayedAt_ = number;
}

bool Memories::isRelayed(uint32_t variable) const {
  return relay_ != nullptr && std::ranges::binary_search(relay_->variables, variable);
}

void Memories::fetchFor(Tile tile, Landing& landing) {
  if (relay_ == nullptr || !relay_->tiles.contains(tile)) return;
  const auto& [parts, pairs] = relay_->tiles.at(tile);
  uint64_t size = 0;
  for (const uint32_t part : parts) size += roomOf(part);
  if (landing.bytes.size() < size) landing.bytes.resize(size);
  landing.regions.clear();
  landing.regions.reserve(parts.size());
  std::byte* room = landing.bytes.data();
  for (const uint32_t part : parts) {
    regions_[part] = &landing.regions.emplace_back(std::span(room, schedule_.bytesAt(part)), 0);
    room += roomOf(part);
  }
  const ViewWalker::Visit fetch = [this](const Move& move) { copyBytes(move); };
  for (const Copy::Pair* pair : pairs) landing.walker.forEachMove(pair->from, pair->to, fetch);
}

bool Memories::prepare(uint32_t number) {
  switchRelay(number);
  bool writesKept = false;
  std::vector<uint32_t> missing;
  for (const PartUse& use : schedule_.steps[number].uses) {
    const uint32_t variable = schedule_.parts[use.part].variable;
    if (!kept_[variable]) continue;
    writesKept |= use.isWritten;
    if (regions_[use.part] == nullptr && !isRelayed(variable)) missing.push_back(use.part);
  }
  if (!missing.empty()) allocate(missing, core::kUnwritten);
  return writesKept;
}

void Memories::retire(uint32_t step) {
  const uint32_t end = schedule_.steps[step].end;
  for (; !slabs_.empty() && slabs_.begin()->first < end; slabs_.erase(slabs_.begin())) {
    for (const uint32_t part : slabs_.begin()->second.parts) regions_[part] = nullptr;
  }
}

Block Memories::blockOf(const Place& place, const Move& move, int64_t stride) const {
  const int64_t width = schedule_.layouts[place.variable].width();
  return {place.offset * width, move.length * width, move.rows, stride * width};
}

void Memories::copyBytes(const Move& move) const {
  at(move.to)->copyBytes(blockOf(move.to, move, move.toStride), *at(move.from),
                         blockOf(move.from, move, move.fromStride));
}

void Memories::copy(const ScheduledStep& step, const Copy& copy) {
  bool hasAllBytes = true;
  bool hasMarks = false;
  for (const PartUse& use : step.uses) {
    Region* region = at(use.part);
    // So that defined bytes need no marks, however many pieces they come in.
    if (region != nullptr && use.isOverwritten) region->markAll(0);
    hasAllBytes &= kept_[schedule_.parts[use.part].variable];
    hasMarks |= region != nullptr && !region->isDefined();
  }
  const bool hasMovedBytes = hasAllBytes && shareBytesOf(copy);
  if (hasMovedBytes && !hasMarks) return;
  const ViewWalker::Visit copyBlock = [this, hasMovedBytes](const Move& move) {
    const Block to = blockOf(move.to, move, move.toStride);
    const Region* source = at(move.from);
    if (source == nullptr) return at(move.to)->mark(to, core::kComputed);
    if (!hasMovedBytes) copyBytes(move);
    at(move.to)->copyMarks(to, *source, blockOf(move.from, move, move.fromStride));
  };
  for (const auto& [from, to] : copy.pairs) {
    if (kept_[to.variable] && !isRelayed(to.variable)) walker_.forEachMove(from, to, copyBlock);
  }
}

/// Counting the elements through all pairs, each thread makes the moves that start in its stretch.
bool Memories::shareBytesOf(const Copy& copy) const {
  if (crew_.threads() == 1) return false;
  std::vector<uint64_t> starts = {0};
  for (const auto& [from, to] : copy.pairs)
    starts.push_back(starts.back() + (isRelayed(to.variable) ? 0 : from.elements.count()));
  const uint64_t members = std::min<uint64_t>(crew_.threads(), starts.back() / kElementsOfAThread);
  if (members < 2) return false;
  const uint64_t stretch = starts.back() / members + 1;
  crew_.share(members, members, [&](size_t item, uint32_t) {
    const uint64_t begin = item * stretch;
    uint64_t reached = 0;
    const ViewWalker::Visit copyOwn = [&](const Move& move) {
      if (begin <= reached && reached < begin + stretch) copyBytes(move);
      reached += move.elements();
    };
    ViewWalker walker(schedule_.layouts);
    for (size_t p = 0; p < copy.pairs.size() && starts[p] < begin + stretch; ++p) {
      reached = starts[p];
      if (starts[p + 1] > std::max(begin, reached))
        walker.forEachMove(copy.pairs[p].from, copy.pairs[p].to, copyOwn);
    }
    return true;
  });
  return true;
}

void Memories::forget(const WriteUndef& undefined) {
  for (const View& view : undefined.views) {
    if (!kept_[view.variable]) continue;
    walker_.forEachMove(view, view, [&](const Move& move) {
      at(move.to)->mark(blockOf(move.to, move, move.toStride), core::kUnwritten);
    });
  }
}

void Memories::store(const View& view, const std::byte* elements) {
  if (!kept_[view.variable]) return;
  const int64_t width = schedule_.layouts[view.variable].width();
  for (int64_t i = 0; i < view.elements.count(); ++i) {
    const Place place = placeOf(schedule_.layouts, view.variable, pattern::addressAt(view.elements, i));
    std::copy_n(elements + i * width, width, at(place)->bytes.data() + place.offset * width);
    at(place)->mark({place.offset * width, width}, 0);
  }
}

}  // namespace tilegauge::ipu
