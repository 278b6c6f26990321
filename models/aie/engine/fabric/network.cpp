#include "models/aie/engine/fabric/network.h"

namespace tilegauge::aie {
namespace {

constexpr int64_t kPacketIds = 32;
/// One value a cycle, and two wait at each end (AM020).
constexpr Capacity kCascade = {.wordsPerCycle = kCascadeWords, .bufferWords = 4 * kCascadeWords};

bool isModelled(const Port& port) { return port.bundle == Bundle::Dma || port.bundle == Bundle::Core; }

}  // namespace

Network::Network(const Spec& spec, const Configuration& configuration, Scheduler& scheduler)
    : scheduler_(scheduler),
      dram_(scheduler),
      capacity_{spec.stream.bytesPerCycle / kWordBytes, spec.stream.bufferWords} {
  std::map<Port, Port> firstUsers;
  for (const Route& route : configuration.routes) {
    if (!isModelled(route.source)) continue;
    for (const Port& link : route.links) {
      if (firstUsers.try_emplace(link, route.source).first->second != route.source) links_[link] = 0;
    }
  }
  for (const Route& route : configuration.routes) add(route, route.hops * spec.stream.hopCycles);
  for (const Cascade& cascade : configuration.design.cascades) {
    Stream& stream = cascadeFrom(cascade.from);
    Sink& sink = cascadeTo(cascade.to);
    stream.addCircuit({.ends = {{&sink}}, .latency = 1, .location = cascade.location});
    sink.feeders.push_back(&stream);
  }
}

void Network::add(const Route& route, Cycle latency) {
  if (!isModelled(route.source)) {
    for (const Port& port : route.destinations) to(port).unmodelledFeeder = route.source;
    return;
  }
  Stream& stream = from(route.source);
  Stream::Path path = {.latency = latency, .location = route.location};
  for (size_t i = 0; i < route.destinations.size(); ++i) {
    const Port& port = route.destinations[i];
    if (!isModelled(port)) path.unmodelled = port;
    path.ends.push_back({&to(port), i < route.keepsHeader.size() && route.keepsHeader[i]});
    to(port).feeders.push_back(&stream);
  }
  for (const Port& link : route.links) {
    if (const auto shared = links_.find(link); shared != links_.end()) path.links.push_back(&shared->second);
  }
  if (!route.packetId) return stream.addCircuit(path);
  for (int64_t id = 0; id < kPacketIds; ++id) {
    if (((id ^ *route.packetId) & route.packetMask) == 0) stream.addPackets(id, path);
  }
}

Stream& Network::from(const Port& port) {
  return streams_.try_emplace(port, scheduler_, dram_, port.tile, capacity_).first->second;
}

Sink& Network::to(const Port& port) { return sinks_.try_emplace(port, capacity_).first->second; }

Stream& Network::cascadeFrom(TileId tile) {
  return cascadeStreams_.try_emplace(tile, scheduler_, dram_, tile, kCascade).first->second;
}

Sink& Network::cascadeTo(TileId tile) { return cascadeSinks_.try_emplace(tile, kCascade).first->second; }

}  // namespace tilegauge::aie
