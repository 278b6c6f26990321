#include <fmt/format.h>

#include <map>

#include "compiler-bridge/aie/design/notes.h"
#include "compiler-bridge/aie/design/parts.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/design/switches.h"
#include "compiler-bridge/dialects/aie/route_ops.h"
#include "models/aie/spec/switches.h"

namespace tilegauge::compiler {
namespace {

using aie::Bundle;
using aie::Port;
using aie::TileId;

template <typename Op>
Port sourceOf(Op op, TileId tile) {
  return {tile, op.getSourceBundle(), narrowed(op.getSourceChannel())};
}

template <typename Op>
Port destinationOf(Op op, TileId tile) {
  return {tile, op.getDestBundle(), narrowed(op.getDestChannel())};
}

template <typename Op>
std::vector<Port> portsOf(aie_ir::PacketFlowOp flow, const DeviceTable& table) {
  std::vector<Port> ports;
  for (Op end : flow.getOps<Op>()) {
    ports.push_back({table.tileOf(end.getTile(), end), end.getBundle(), narrowed(end.getChannel())});
  }
  return ports;
}

class SwitchReader {
 public:
  explicit SwitchReader(const aie::Spec& spec) : spec_(spec) {}

  void readSwitchbox(aie_ir::SwitchboxOp box, TileId tile) {
    for (aie_ir::ConnectOp connect : box.getOps<aie_ir::ConnectOp>()) {
      check(sourceOf(connect, tile), destinationOf(connect, tile), {locationOf(connect)});
      switches_.connections[sourceOf(connect, tile)].push_back(
          {.outputs = {drive(connect, tile)}, .location = locationOf(connect)});
    }
    // By arbiter and selection, which several `amsel`s may spell.
    std::map<std::pair<int64_t, int64_t>, Switches::Connection> selections;
    const auto selected = [&](mlir::Value value) -> Switches::Connection& {
      auto amsel = value.getDefiningOp<aie_ir::AmselOp>();
      return selections[{amsel.getArbiterID(), amsel.getMsel()}];
    };
    for (aie_ir::MasterSetOp master : box.getOps<aie_ir::MasterSetOp>()) {
      const Port output = drive(master, tile);
      for (const mlir::Value amsel : master.getAmsels()) {
        selected(amsel).outputs.push_back(output);
        if (master.getKeepPktHeader()) selected(amsel).keepingHeader.push_back(output);
      }
    }
    for (aie_ir::PacketRulesOp rules : box.getOps<aie_ir::PacketRulesOp>()) {
      std::vector<Switches::Connection>& connections = switches_.connections[sourceOf(rules, tile)];
      for (aie_ir::RuleOp rule : rules.getOps<aie_ir::RuleOp>()) {
        Switches::Connection& connection = connections.emplace_back(selected(rule.getAmsel()));
        connection.mask = rule.getMask();
        connection.value = rule.getValue();
        connection.location = locationOf(rule);
        for (const Port& output : connection.outputs) {
          check(sourceOf(rules, tile), output,
                {toLocation(rule.getAmsel().getLoc()), party(connection.location, "from this rule"),
                 party(drivers_[output], "to this output")});
        }
      }
    }
  }

  /// The multiplexer's north is the switch's south.
  void readMux(aie_ir::ShimMuxOp mux, TileId tile) {
    for (aie_ir::ConnectOp connect : mux.getOps<aie_ir::ConnectOp>()) {
      const Port source = sourceOf(connect, tile);
      const Port destination = destinationOf(connect, tile);
      if (destination.bundle == Bundle::North)
        switches_.muxInputs[{tile, Bundle::South, destination.index}] = source;
      if (source.bundle == Bundle::North)
        switches_.muxOutputs[{tile, Bundle::South, source.index}] = destination;
    }
  }

  const Switches& switches() const { return switches_; }

 private:
  void check(const Port& input, const Port& output, std::vector<Location> locations) const {
    const std::string problem = aie::problemOfConnection(spec_, input, output);
    if (!problem.empty()) throw Refusal("aie.resource", problem, std::move(locations));
  }

  /// The verifier sees one switchbox at a time, and a tile may have several.
  template <typename Op>
  Port drive(Op op, TileId tile) {
    const Port output = destinationOf(op, tile);
    const auto [first, isFirst] = drivers_.try_emplace(output, locationOf(op));
    if (!isFirst) {
      throw Refusal("aie.resource",
                    fmt::format("the output {} is connected twice, and may be once", toString(output)),
                    {locationOf(op), party(first->second, "first connected here")});
    }
    return output;
  }

  const aie::Spec& spec_;
  Switches switches_;
  std::map<Port, Location> drivers_;
};

/// Two cores have a cascade where one's output faces the other's input.
void readConfiguredCascades(DeviceLowering& lowering) {
  std::map<TileId, aie_ir::ConfigureCascadeOp> ops;
  for (auto op : lowering.device.getOps<aie_ir::ConfigureCascadeOp>()) {
    const TileId tile = lowering.table.tileOf(op.getTile(), op);
    if (const aie::TileKind kind = lowering.spec.kindOf(tile); kind != aie::TileKind::Core) {
      refuse(op, "aie.resource",
             fmt::format("only a core has a cascade, and {} is a {}", toString(tile), nameOf(kind)));
    }
    ops[tile] = op;
  }
  for (auto& [from, op] : ops) {
    const bool goesEast = op.getOutputDir() == Bundle::East;
    const auto to = ops.find(aie::neighbourOf({from, op.getOutputDir()}));
    if (to != ops.end() && (to->second.getInputDir() == Bundle::West) == goesEast) {
      lowering.design.cascades.push_back({from, to->first, locationOf(op)});
    }
  }
}

}  // namespace

void readFlows(DeviceLowering& lowering) {
  const DeviceTable& table = lowering.table;
  aie::Design& design = lowering.design;
  SwitchReader reader(lowering.spec);
  for (mlir::Operation& op : *lowering.device.getBody()) {
    if (auto flow = mlir::dyn_cast<aie_ir::FlowOp>(op)) {
      design.flows.push_back({.sources = {sourceOf(flow, table.tileOf(flow.getSource(), flow))},
                              .destinations = {destinationOf(flow, table.tileOf(flow.getDest(), flow))},
                              .location = locationOf(flow)});
    } else if (auto packets = mlir::dyn_cast<aie_ir::PacketFlowOp>(op)) {
      design.flows.push_back({.sources = portsOf<aie_ir::PacketSourceOp>(packets, table),
                              .destinations = portsOf<aie_ir::PacketDestOp>(packets, table),
                              .packetId = packets.getID(),
                              .keepsHeader = packets.getKeepPktHeader(),
                              .location = locationOf(packets)});
    } else if (auto cascade = mlir::dyn_cast<aie_ir::CascadeFlowOp>(op)) {
      design.cascades.push_back({table.tileOf(cascade.getSourceTile(), cascade),
                                 table.tileOf(cascade.getDestTile(), cascade), locationOf(cascade)});
    } else if (auto box = mlir::dyn_cast<aie_ir::SwitchboxOp>(op)) {
      reader.readSwitchbox(box, table.tileOf(box.getTile(), box));
    } else if (auto mux = mlir::dyn_cast<aie_ir::ShimMuxOp>(op)) {
      reader.readMux(mux, table.tileOf(mux.getTile(), mux));
    }
  }
  if (design.cascades.empty()) readConfiguredCascades(lowering);

  // Some routers leave a flow in place beside its route.
  const std::vector<aie::Flow> routed = flowsOf(reader.switches());
  std::erase_if(design.flows, [&](const aie::Flow& flow) {
    return llvm::any_of(routed, [&](const aie::Flow& other) {
      return other.packetId == flow.packetId && llvm::is_contained(flow.sources, other.sources.front()) &&
             !flow.destinations.empty() && llvm::is_contained(other.destinations, flow.destinations.front());
    });
  });
  llvm::append_range(design.flows, routed);
}

}  // namespace tilegauge::compiler
