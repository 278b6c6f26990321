#include "compiler-bridge/aie/objectfifo/fifo.h"

#include <algorithm>
#include <map>

#include "compiler-bridge/aie/objectfifo/channels.h"
#include "compiler-bridge/aie/objectfifo/plan.h"
#include "isa/aie/limits.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler::objectfifo {
namespace {

using Lowered = std::vector<std::vector<LoweredEnd>>;

bool usesDma(const Fifo& fifo, const FifoPlan& plan, size_t e) {
  return !plan.isShared && !fifo.ends[e].streamPort;
}

/// Ends with the least choice go first.
void assignChannels(const std::vector<Fifo>& fifos, const Plan& plan, Channels channels, Lowered& lowered) {
  std::multimap<int, std::pair<size_t, size_t>> order;
  const auto tilesOf = [&](size_t f, size_t e) -> const std::set<aie::TileId>& {
    return plan.pools[*plan.fifos[f].ends[e].pool].tiles;
  };
  for (size_t f = 0; f < fifos.size(); ++f) {
    for (size_t e = 0; e < fifos[f].ends.size(); ++e) {
      if (!usesDma(fifos[f], plan.fifos[f], e)) continue;
      const End& end = fifos[f].ends[e];
      order.emplace(end.channel ? 0 : tilesOf(f, e) != std::set{end.tile} ? 1 : 2, std::pair(f, e));
    }
  }
  for (const auto& [rank, end] : order) {
    const auto [f, e] = end;
    lowered[f][e].channel = channels.take(fifos[f], e, tilesOf(f, e));
  }
}

/// One pass of an end's DMA over its pool.
std::vector<aie::Descriptor> passOf(const Fifo& fifo, size_t e, const EndPlan& plan, const Pool& pool) {
  const bool sends = e == 0;
  // An object is filled once and drained `repeats` times, so filling counts for all of them.
  const int64_t units = sends ? 1 : pool.repeats;
  // A ring of one descriptor repeats it anyway.
  const bool isOneDescriptor = pool.depth == 1 && (plan.slice || pool.slices.size() == 1) && !fifo.iterations;
  const int64_t copies = sends && !isOneDescriptor ? pool.repeats : 1;

  std::vector<aie::Descriptor> pass;
  for (int64_t turn = 0; turn < pool.depth * copies; ++turn) {
    const size_t object = turn / copies;
    for (size_t s = 0; s < pool.slices.size(); ++s) {
      if (plan.slice && s != *plan.slice) continue;
      const Pool::Slice& slice = pool.slices[s];
      aie::Descriptor& descriptor =
          pass.emplace_back(aie::Descriptor{.elementBits = pool.object.elementBits,
                                            .access = {slice.offset, fifo.ends[e].dimensions},
                                            .length = slice.length,
                                            .packet = sends ? fifo.packet : std::nullopt,
                                            .location = fifo.location});
      if (pool.buffers.empty()) {
        const ExternalBuffer& external = pool.externalBuffers[object];
        descriptor.buffer = {.isHost = true, .index = external.index};
        descriptor.elementBits = external.contents.elementBits;
        descriptor.length = external.contents.elements;
      } else {
        descriptor.buffer.index = pool.buffers[object];
      }
      if (sends && !fifo.padding.empty()) {
        descriptor.padding = fifo.padding;
        descriptor.padValue = fifo.padValue;
        descriptor.length = 1;
        for (size_t d = 0; d < fifo.padding.size(); ++d) {
          const int64_t added = fifo.padding[d].before + fifo.padding[d].after;
          descriptor.length = pattern::times(descriptor.length, fifo.ends[e].dimensions[d].size + added);
        }
      }
      if (!slice.freeLock) continue;
      descriptor.acquire = {sends ? *slice.fullLock : *slice.freeLock, aie::LockAction::AcquireGreaterEqual,
                            units, fifo.location};
      descriptor.release = {sends ? *slice.freeLock : *slice.fullLock, aie::LockAction::Release, units,
                            fifo.location};
    }
  }
  return pass;
}

/// How many passes an end makes, or nothing if it never stops.
std::optional<int64_t> passesOf(const Fifo& fifo, size_t e, const aie::Spec& spec) {
  if (!fifo.iterations || spec.kindOf(fifo.ends[e].tile) != aie::TileKind::Memory) return std::nullopt;
  if (e == 0) return fifo.iterations;
  const int64_t passes = pattern::times(*fifo.iterations, fifo.repeats.value_or(1));
  return passes <= aie::kMaxRuns ? std::optional(passes) : std::nullopt;
}

void addTask(aie::ChannelId channel, std::vector<aie::Descriptor> pass, std::optional<int64_t> passes,
             aie::Design& design) {
  if (pass.empty()) return;
  const size_t start = design.descriptors.size();
  design.tasks.push_back({channel, start, passes.value_or(1), pass.front().location});
  for (aie::Descriptor& descriptor : pass) {
    descriptor.next = design.descriptors.size() + 1;
    design.descriptors.push_back(std::move(descriptor));
  }
  design.descriptors.back().next = passes ? std::nullopt : std::optional(start);
}

aie::Port portOf(const Fifo& fifo, const End& end, const LoweredEnd& lowered, const aie::Spec& spec) {
  if (end.streamPort) return {end.tile, aie::Bundle::Core, *end.streamPort};
  const bool isPlio = fifo.usesPlio && spec.kindOf(end.tile) == aie::TileKind::Shim;
  return {end.tile, isPlio ? aie::Bundle::Plio : aie::Bundle::Dma, lowered.channel->index};
}

LoweredEnd viewOf(const EndPlan& end, bool produces, const Plan& plan) {
  if (!end.pool) return {};
  if (end.link) return {.link = end.link->location};
  const Pool& pool = plan.pools[*end.pool];
  const Pool::Slice& whole = pool.slices.front();
  return {.buffers = pool.buffers,
          .acquire = produces ? whole.freeLock : whole.fullLock,
          .release = produces ? whole.fullLock : whole.freeLock,
          .unitsPerObject = produces ? pool.repeats : 1};
}

}  // namespace

Lowered lower(const std::vector<Fifo>& fifos, const std::vector<Link>& links, const aie::Spec& spec,
              aie::Design& design) {
  for (const Fifo& fifo : fifos) checkFifo(fifo, spec);
  Plan plan = planPools(fifos, links, spec);
  allocatePools(plan.pools, spec, design);
  Lowered lowered;
  for (const FifoPlan& fifo : plan.fifos) {
    std::vector<LoweredEnd>& ends = lowered.emplace_back();
    for (const EndPlan& end : fifo.ends) ends.push_back(viewOf(end, ends.empty(), plan));
  }
  assignChannels(fifos, plan, Channels(spec, design), lowered);

  for (size_t f = 0; f < fifos.size(); ++f) {
    if (plan.fifos[f].isShared) continue;
    const Fifo& fifo = fifos[f];
    aie::Flow& flow = design.flows.emplace_back(aie::Flow{.location = fifo.location});
    if (fifo.packet) flow.packetId = fifo.packet->id;
    for (size_t e = 0; e < fifo.ends.size(); ++e) {
      (e == 0 ? flow.sources : flow.destinations).push_back(portOf(fifo, fifo.ends[e], lowered[f][e], spec));
      const std::optional<aie::ChannelId> channel = lowered[f][e].channel;
      if (!channel) continue;
      const EndPlan& end = plan.fifos[f].ends[e];
      design.channelNames[*channel] = {fifo.name, fifo.location};
      addTask(*channel, passOf(fifo, e, end, plan.pools[*end.pool]), passesOf(fifo, e, spec), design);
    }
  }
  return lowered;
}

}  // namespace tilegauge::compiler::objectfifo
