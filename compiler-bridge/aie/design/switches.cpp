#include "compiler-bridge/aie/design/switches.h"

#include <algorithm>
#include <set>

#include "isa/aie/limits.h"
#include "models/aie/spec/switches.h"

namespace tilegauge::compiler {
namespace {

using aie::Port;

/// The port at the other end of a link between two switches.
std::optional<Port> across(const Port& port) {
  const aie::TileId other = aie::neighbourOf({port.tile, port.bundle});
  if (other == port.tile || other.row < 0) return std::nullopt;
  return Port{other, aie::oppositeOf(port.bundle), port.index};
}

Port behind(const std::map<Port, Port>& mux, const Port& port) {
  const auto found = mux.find(port);
  return found == mux.end() ? port : found->second;
}

struct Way {
  std::vector<Port> links;
  /// By whether they keep a packet's header.
  std::map<bool, std::vector<Port>> destinations;
  bool meetsRule = false;
};

/// Where a packet with that id goes from an input port.
Way follow(const Switches& switches, const Port& source, int64_t id) {
  Way way;
  std::set<Port> seen;
  std::vector<Port> inputs = {source};
  while (!inputs.empty()) {
    const auto found = switches.connections.find(inputs.back());
    inputs.pop_back();
    if (found == switches.connections.end()) continue;
    for (const Switches::Connection& connection : found->second) {
      way.meetsRule |= connection.mask.has_value();
      if (connection.mask && ((id ^ connection.value) & *connection.mask) != 0) continue;
      for (const Port& output : connection.outputs) {
        if (!seen.insert(output).second) continue;
        way.links.push_back(output);
        if (const std::optional<Port> next = across(output)) {
          inputs.push_back(*next);
        } else {
          const bool keepsHeader = std::ranges::count(connection.keepingHeader, output) > 0;
          way.destinations[keepsHeader].push_back(behind(switches.muxOutputs, output));
        }
      }
      if (connection.mask) break;
    }
  }
  return way;
}

}  // namespace

std::vector<aie::Flow> flowsOf(const Switches& switches) {
  std::vector<aie::Flow> flows;
  for (const auto& [input, connections] : switches.connections) {
    if (across(input) || connections.empty()) continue;
    for (int64_t id = 0; id <= aie::kMaxPacketId; ++id) {
      const Way way = follow(switches, input, id);
      for (const auto& [keepsHeader, destinations] : way.destinations) {
        flows.push_back({.sources = {behind(switches.muxInputs, input)},
                         .destinations = destinations,
                         .packetId = way.meetsRule ? std::optional(id) : std::nullopt,
                         .keepsHeader = keepsHeader,
                         .route = way.links,
                         .location = connections.front().location});
      }
      if (!way.meetsRule) break;
    }
  }
  return flows;
}

}  // namespace tilegauge::compiler
