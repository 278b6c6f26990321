#include <fmt/format.h>

#include <algorithm>

#include "isa/aie/limits.h"
#include "models/aie/spec/configure/draft.h"
#include "models/aie/spec/configure/router.h"

namespace tilegauge::aie {
namespace {

constexpr size_t kMaxNamed = 8;

/// Gathers the flows into routes, each of one source and one packet id.
class FlowReader {
 public:
  explicit FlowReader(Draft& draft) : draft_(draft), routes_(draft.result.routes) {}

  void read(const Flow& flow) {
    if (flow.packetId && (*flow.packetId < 0 || *flow.packetId > kMaxPacketId)) {
      draft_.report(
          kResourceRule,
          fmt::format("the packet id is {} where a header holds 0 to {}", *flow.packetId, kMaxPacketId),
          {flow.location});
      return;
    }
    const auto all = [&](const std::vector<Port>& ports, bool isInput) {
      return std::ranges::all_of(ports, [&](const Port& port) { return claim(port, isInput, flow); });
    };
    if (!all(flow.sources, true) || !all(flow.destinations, false)) return;
    if (flow.route && !std::ranges::all_of(*flow.route, [&](const Port& port) {
          return exists(port, false, flow.location);
        })) {
      return;
    }
    for (const Port& source : flow.sources) add(source, flow);
  }

 private:
  bool exists(const Port& port, bool isInput, const Location& location) {
    if (port.bundle == Bundle::Dma)
      return draft_.hasChannel({port.tile, isInput ? Direction::MM2S : Direction::S2MM, port.index},
                               location);
    if (!draft_.hasTile(port.tile, location)) return false;
    const std::string problem = problemOfPort(draft_.spec, port, isInput);
    if (!problem.empty()) draft_.report(kResourceRule, problem, {location});
    return problem.empty();
  }

  bool claim(const Port& port, bool isInput, const Flow& flow) {
    if (!exists(port, isInput, flow.location)) return false;
    const Flow& first = *users_.try_emplace({port, isInput}, &flow).first->second;
    std::string problem;
    if (first.packetId.has_value() != flow.packetId.has_value()) {
      problem = fmt::format("a circuit flow and a packet flow {} at {}, where a port carries one kind",
                            isInput ? "start" : "end", toString(port));
    } else if (!isInput && !flow.packetId && first.sources != flow.sources) {
      problem =
          fmt::format("{} is fed by {} and by {}, where a circuit has one source; packet flows can merge",
                      toString(port), toString(first.sources.at(0)), toString(flow.sources.at(0)));
    } else {
      return true;
    }
    draft_.report(kResourceRule, problem, {flow.location, noted(first.location, "the other flow")});
    return false;
  }

  void add(const Port& source, const Flow& flow) {
    const auto [entry, isNew] =
        indices_.try_emplace({source, flow.packetId, flow.packetMask}, routes_.size());
    if (isNew) {
      routes_.push_back({.source = source,
                         .packetId = flow.packetId,
                         .packetMask = flow.packetMask,
                         .location = flow.location});
    }
    Route& route = routes_[entry->second];
    for (const Port& destination : flow.destinations) {
      if (std::ranges::count(route.destinations, destination) != 0) continue;
      route.destinations.push_back(destination);
      route.keepsHeader.push_back(flow.keepsHeader);
    }
    if (flow.route) route.links.insert(route.links.end(), flow.route->begin(), flow.route->end());
  }

  Draft& draft_;
  std::vector<Route>& routes_;
  std::map<std::pair<Port, bool>, const Flow*> users_;
  std::map<std::tuple<Port, std::optional<int64_t>, int64_t>, size_t> indices_;
};

/// Leaves in `route.links` only the wires between switches that the program chose, each once.
Net netOf(const Spec& spec, Route& route) {
  Net net{
      .source = route.source.tile, .isPacket = route.packetId.has_value(), .isFixed = !route.links.empty()};
  for (const Port& destination : route.destinations) net.sinks.push_back(destination.tile);
  std::erase_if(route.links, [&](const Port& port) { return wiresOf(spec, {port.tile, port.bundle}) == 0; });
  std::ranges::sort(route.links);
  route.links.erase(std::ranges::unique(route.links).begin(), route.links.end());
  for (const Port& port : route.links) net.links.push_back({port.tile, port.bundle});
  return net;
}

void refuseLink(Draft& draft, const std::vector<Net>& nets, const Link& link) {
  std::vector<Location> locations;
  int32_t circuits = 0;
  bool hasPackets = false;
  for (size_t index = nets.size(); index-- > 0;) {
    if (std::ranges::count(nets[index].links, link) == 0) continue;
    const Route& route = draft.result.routes[index];
    hasPackets |= nets[index].isPacket;
    circuits += nets[index].isPacket ? 0 : 1;
    if (locations.size() < kMaxNamed)
      locations.push_back(noted(route.location, "the flow from " + toString(route.source)));
  }
  locations.push_back(noted(draft.design.location, "the design"));
  draft.report(kResourceRule,
               fmt::format("no routing was found: the best attempt sends {} circuits{} from tile {} to tile "
                           "{}, where there are {} wires",
                           circuits, hasPackets ? " and packet flows" : "", toString(link.from),
                           toString(neighbourOf(link)), wiresOf(draft.spec, link)),
               std::move(locations));
}

/// Circuits take a wire each. Packets take those that are left, and then share them in turn.
void chooseWires(const Spec& spec, const std::vector<Net>& nets, std::vector<Route>& routes) {
  struct Wires {
    std::set<int32_t> taken;
    std::vector<int32_t> shared;
    size_t turn = 0;
  };
  std::map<Link, Wires> links;
  for (const Route& route : routes) {
    for (const Port& port : route.links) {
      Wires& wires = links[{port.tile, port.bundle}];
      if (wires.taken.insert(port.index).second && route.packetId) wires.shared.push_back(port.index);
    }
  }
  for (const bool isPacket : {false, true}) {
    for (size_t index = 0; index < nets.size(); ++index) {
      if (nets[index].isFixed || nets[index].isPacket != isPacket) continue;
      for (const Link& link : nets[index].links) {
        Wires& wires = links[link];
        int32_t wire = 0;
        while (!wires.taken.insert(wire).second) ++wire;
        if (wire >= wiresOf(spec, link) && !wires.shared.empty()) {
          wires.taken.erase(wire);
          wire = wires.shared[wires.turn++ % wires.shared.size()];
        } else if (isPacket) {
          wires.shared.push_back(wire);
        }
        routes[index].links.push_back({link.from, link.side, wire});
      }
    }
  }
}

/// The switches on the way to the farthest sink.
int32_t hopsOf(const Net& net) {
  std::multimap<TileId, TileId> unused;
  for (const Link& link : net.links) unused.emplace(link.from, neighbourOf(link));
  int32_t hops = 0;
  for (std::vector<TileId> front = {net.source}; !front.empty(); ++hops) {
    std::vector<TileId> next;
    for (const TileId tile : front) {
      while (auto link = unused.extract(tile)) next.push_back(link.mapped());
    }
    front = std::move(next);
  }
  return hops;
}

/// Trace ports take wires, and send nothing.
void dropTraces(Draft& draft) {
  std::vector<Route>& routes = draft.result.routes;
  const auto isTrace = [](const Route& route) { return route.source.bundle == Bundle::Trace; };
  std::map<ChannelId, bool> hasData;
  for (const Route& route : routes) {
    for (const Port& port : route.destinations) {
      if (port.bundle == Bundle::Dma) hasData[{port.tile, Direction::S2MM, port.index}] |= !isTrace(route);
    }
  }
  std::vector<std::string> names;
  for (const auto& [channel, isFed] : hasData) {
    if (isFed) continue;
    draft.traceChannels.insert(channel);
    names.push_back(toString(channel));
  }
  if (!names.empty()) {
    draft.result.verdict.notChecked.push_back(
        {fmt::format("the tasks of {}", fmt::join(names, ", ")),
         "only trace ports send there, and the trace units are not modelled"});
  }
  std::erase_if(routes, isTrace);
}

}  // namespace

void routeFlows(Draft& draft) {
  FlowReader reader(draft);
  for (const Flow& flow : draft.design.flows) reader.read(flow);
  std::vector<Route>& routes = draft.result.routes;
  std::vector<Net> nets;
  nets.reserve(routes.size());
  for (Route& route : routes) nets.push_back(netOf(draft.spec, route));
  if (const std::optional<Link> full = negotiate(draft.spec, nets)) {
    refuseLink(draft, nets, *full);
  } else {
    chooseWires(draft.spec, nets, routes);
  }
  for (size_t index = 0; index < routes.size(); ++index) {
    Route& route = routes[index];
    route.links.insert(route.links.end(), route.destinations.begin(), route.destinations.end());
    route.hops = hopsOf(nets[index]);
  }
  dropTraces(draft);
}

}  // namespace tilegauge::aie
