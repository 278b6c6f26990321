#include "models/aie/spec/switches.h"

#include <fmt/format.h>

namespace tilegauge::aie {
namespace {

using enum Bundle;

/// The one channel of a memory tile that takes traces and answers to control packets.
constexpr int32_t kSideChannel = 5;

bool isBehindShimMux(const Spec& spec, const Port& port) {
  return spec.kindOf(port.tile) == TileKind::Shim &&
         (port.bundle == Dma || port.bundle == Noc || port.bundle == Plio);
}

/// The rule that forbids the connection, or nothing.
std::string_view obstacleOf(TileKind kind, const Port& input, const Port& output) {
  const auto [from, to] = std::pair(input.bundle, output.bundle);
  if (from == Trace) {
    const bool isSideways = (to == East || to == West) && kind == TileKind::Shim && output.index == 0;
    const bool isChannel = to == Dma && output.index == (kind == TileKind::Memory ? kSideChannel : 0);
    if (to == South || to == Fifo || isSideways || isChannel) return "";
    return "a trace goes south, to the FIFO, to DMA 0 of a core tile or 5 of a memory tile, or to a shim's "
           "East 0 "
           "or West 0";
  }
  if (from == to && (from == Control || from == Core)) return "that port cannot feed itself";
  if (from == Control && to == Dma && (kind != TileKind::Memory || output.index != kSideChannel))
    return "the only channel that it can feed is DMA 5 of a memory tile";
  if (input.index == output.index || (kind == TileKind::Shim && from == South)) return "";
  if (from == to) return "a stream that turns back keeps its number";
  if (kind == TileKind::Memory && (from == North || from == South) && to == oppositeOf(from))
    return "a stream that passes through a memory tile keeps its number";
  return "";
}

}  // namespace

Bundle oppositeOf(Bundle side) {
  if (side == North || side == South) return side == North ? South : North;
  return side == East ? West : East;
}

TileId neighbourOf(const Link& link) {
  const auto towards = [&](Bundle plus, Bundle minus) { return (link.side == plus) - (link.side == minus); };
  return {link.from.column + towards(East, West), link.from.row + towards(North, South)};
}

int32_t wiresOf(const Spec& spec, const Link& link) {
  if (!spec.contains(link.from) || !spec.contains(neighbourOf(link))) return 0;
  switch (link.side) {
    case North: return 6;
    case South: return 4;
    case East:
    case West: return spec.kindOf(link.from) == TileKind::Memory ? 0 : 4;
    default: return 0;
  }
}

int32_t portsOf(const Spec& spec, TileId tile, Bundle bundle, bool isInput) {
  if (!spec.contains(tile)) return 0;
  const TileKind kind = spec.kindOf(tile);
  const int32_t outside = kind != TileKind::Shim ? 0 : isInput ? 8 : 6;
  switch (bundle) {
    case Dma: return spec.hasDma(tile) ? spec.of(kind).channels : 0;
    case Core: return kind == TileKind::Core ? 1 : 0;
    case Fifo: return kind == TileKind::Memory ? 0 : 1;
    case Control: return 1;
    case Trace: return !isInput ? 0 : kind == TileKind::Core ? 2 : 1;
    case Noc: return kind == TileKind::Shim ? 4 : 0;
    case Plio: return outside;
    default: break;
  }
  if (bundle == South && kind == TileKind::Shim) return outside;
  const Link out{tile, bundle};
  return wiresOf(spec, isInput ? Link{neighbourOf(out), oppositeOf(bundle)} : out);
}

std::string problemOfPort(const Spec& spec, const Port& port, bool isInput) {
  const int32_t count = portsOf(spec, port.tile, port.bundle, isInput);
  if (port.index >= 0 && port.index < count) return "";
  return fmt::format("a stream {} {}, where the switch of that {} has {} such {}", isInput ? "from" : "to",
                     toString(port), nameOf(spec.kindOf(port.tile)), count, isInput ? "inputs" : "outputs");
}

std::string problemOfConnection(const Spec& spec, const Port& input, const Port& output) {
  for (const bool isInput : {true, false}) {
    const Port& port = isInput ? input : output;
    if (isBehindShimMux(spec, port))
      return toString(port) + " is no port of the switch, where the shim's mux joins it to a south port";
    if (std::string problem = problemOfPort(spec, port, isInput); !problem.empty()) return problem;
  }
  const std::string_view obstacle = obstacleOf(spec.kindOf(input.tile), input, output);
  if (obstacle.empty()) return "";
  return fmt::format("{} is joined to {}, where {}", toString(input), toString(output), obstacle);
}

}  // namespace tilegauge::aie
