#include "models/aie/engine/memory/memories.h"

#include <algorithm>
#include <set>
#include <utility>

#include "isa/base/text.h"
#include "isa/core/interpreter.h"
#include "models/aie/engine/memory/host_transfers.h"

namespace tilegauge::aie {
namespace {

/// For each host buffer, the channels whose tasks name it.
std::map<std::string, std::set<ChannelId>> usersOfHostBuffers(const Configuration& configuration) {
  std::map<std::string, std::set<ChannelId>> users;
  forEachHostTransfer(configuration, [&](const HostTransfer& transfer) {
    users[configuration.design.hostBuffers[*transfer.slot.hostBuffer].name].insert(transfer.push.channel);
  });
  return users;
}

/// For each of the design's buffers, whether what it holds can decide what a core does.
std::vector<bool> decidingBuffers(const Design& design) {
  std::vector<bool> decides(design.buffers.size());
  std::vector<std::optional<std::vector<bool>>> answers(design.cores.size());
  for (bool grew = true; std::exchange(grew, false);) {
    for (size_t c = 0; c < design.cores.size(); ++c) {
      const Core& core = design.cores[c];
      std::vector<bool> kept;
      kept.reserve(core.buffers.size());
      for (const size_t buffer : core.buffers) kept.push_back(decides[buffer]);
      if (kept == answers[c]) continue;
      core::keepDecidingMemories(*core.program, kept);
      for (size_t i = 0; i < kept.size(); ++i) decides[core.buffers[i]] = decides[core.buffers[i]] || kept[i];
      answers[c] = std::move(kept);
      grew = true;
    }
  }
  return decides;
}

}  // namespace

Region* HostMemory::find(const std::string& name) {
  const auto buffer = buffers_.find(name);
  if (buffer == buffers_.end()) return nullptr;
  const auto [entry, isNew] = regions_.try_emplace(name);
  Region& region = entry->second;
  if (!isNew) return &region;
  region.name = quote(name);
  region.isHost = true;
  region.size = static_cast<int64_t>(buffer->second.type.bytes());
  if (!hasValues_) return &region;
  region.bytes = sim::zeroedBytes((region.size + kWordBytes - 1) / kWordBytes * kWordBytes);
  if (buffer->second.isUnwritten()) {
    region.marks.assign(region.bytes.size(), core::kUnwritten | kFromHost);
  } else {
    materialize(buffer->second, std::span(region.bytes).first(region.size));
  }
  return &region;
}

void HostMemory::prepareFor(const Configuration& configuration) {
  if (!hasValues_) return;
  for (const std::string& name : std::exchange(watched_, {})) {
    if (const auto region = regions_.find(name); region != regions_.end()) region->second.history.reset();
  }
  for (const auto& [name, channels] : usersOfHostBuffers(configuration)) {
    const bool isWritten = std::ranges::count(channels, Direction::S2MM, &ChannelId::direction) > 0;
    Region* region = find(name);
    if (region == nullptr || !isWritten || channels.size() == 1) continue;
    region->history = {.shadow = region->bytes};
    watched_.push_back(name);
  }
}

std::map<std::string, sim::FinalBuffer> HostMemory::release() && {
  std::map<std::string, sim::FinalBuffer> finals;
  for (const auto& [name, buffer] : buffers_) {
    Region& region = *find(name);
    sim::FinalBuffer& last = finals[name];
    if (region.marksOf({0, region.size}) != 0) {
      const auto width = static_cast<int64_t>(bytesOf(buffer.type.element));
      for (int64_t at = 0; at < region.size; at += width)
        last.unwritten.push_back(region.marksOf({at, at + width}) != 0);
    }
    region.bytes.resize(region.size);
    last.tensor = {buffer.type, std::move(region.bytes)};
  }
  return finals;
}

TileMemories::TileMemories(const Spec& spec, const Configuration& configuration, bool hasValues)
    : spec_(spec),
      design_(configuration.design),
      hasValues_(hasValues),
      placements_(memoryMapOf(design_)),
      hasBytes_(hasValues ? std::vector(design_.buffers.size(), true) : decidingBuffers(design_)),
      noMarks_(sim::zeroedPages(spec.core.memoryBytes)) {
  for (size_t i = 0; i < design_.buffers.size(); ++i) {
    if (!hasBytes_[i]) continue;
    const TileBuffer& buffer = design_.buffers[i];
    const ByteRange range = rangeOf(i);
    Region& region = of(buffer.tile);
    if (!hasValues) {
      allocate(region);
      region.kept.push_back(range);
    }
    const auto bytes = std::min<int64_t>(buffer.initial.size(), range.size());
    std::copy_n(buffer.initial.begin(), bytes, region.bytes.begin() + range.begin);
    std::fill_n(region.marks.begin() + range.begin, bytes, 0);
    if (region.history)
      std::copy_n(buffer.initial.begin(), bytes, region.history->shadow.begin() + range.begin);
  }
  for (const auto* list : {&configuration.startup, &configuration.instructions}) {
    for (const controller::Instruction& instruction : *list) {
      if (const auto* write = std::get_if<controller::WriteMemory>(&instruction.action))
        of(write->tile).isSignalled = true;
    }
  }
  presetParameters(configuration.instructions);
}

/// A core that reads a parameter before it waits for anything sees, on the device, what the last run wrote.
void TileMemories::presetParameters(const std::vector<controller::Instruction>& sequence) {
  constexpr size_t kMostPresets = 256;
  for (const auto& [action, cycles, location] : sequence) {
    if (std::holds_alternative<controller::Push>(action) ||
        std::holds_alternative<controller::Sync>(action) ||
        std::holds_alternative<controller::SetLock>(action))
      return;
    const auto* write = std::get_if<controller::WriteMemory>(&action);
    if (write == nullptr) continue;
    Region& region = of(write->tile);
    const ByteRange range = {write->address, write->address + std::ssize(write->words) * kWordBytes};
    const auto holds = [&](const TileBuffer& buffer) {
      return buffer.tile == write->tile && buffer.initial.empty() && *buffer.address <= range.begin &&
             range.end <= *buffer.address + static_cast<int64_t>(buffer.type.bytes());
    };
    if (region.presets.size() == kMostPresets || std::ranges::none_of(design_.buffers, holds)) continue;
    region.store(write->address, write->words, write->mask);
    region.presets.push_back({range, &location});
  }
}

void TileMemories::allocate(Region& region) const {
  if (!region.bytes.empty()) return;
  region.bytes = sim::zeroedBytes(region.size);
  region.marks.resize(region.size, core::kUnwritten);
  if (hasValues_) region.history = {.shadow = sim::zeroedBytes(region.size)};
}

Region& TileMemories::of(TileId tile) {
  const auto [entry, isNew] = regions_.try_emplace(tile);
  Region& region = entry->second;
  if (!isNew) return region;
  region.name = "tile " + toString(tile);
  region.size = spec_.of(spec_.kindOf(tile)).memoryBytes;
  region.placements = placements_[tile];
  if (hasValues_) allocate(region);
  return region;
}

ByteRange TileMemories::rangeOf(size_t buffer) const {
  const TileBuffer& placed = design_.buffers[buffer];
  return {*placed.address, *placed.address + static_cast<int64_t>(placed.type.bytes())};
}

core::Memory TileMemories::viewOf(size_t buffer) {
  const ByteRange range = rangeOf(buffer);
  const auto size = static_cast<uint64_t>(range.size());
  if (!hasBytes_[buffer]) return {.size = size};
  Region& region = of(design_.buffers[buffer].tile);
  return {region.bytes.data() + range.begin, region.marks.data() + range.begin, size};
}

}  // namespace tilegauge::aie
