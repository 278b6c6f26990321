#include "isa/aie/tile.h"

#include <fmt/format.h>

#include <array>

namespace tilegauge::aie {

std::string toString(TileId tile) { return fmt::format("({}, {})", tile.column, tile.row); }

std::string_view nameOf(TileKind kind) {
  constexpr std::array kNames = {"shim tile", "memory tile", "core tile"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string toString(const ChannelId& channel) {
  return fmt::format("{} {} of tile {}", channel.direction == Direction::MM2S ? "MM2S" : "S2MM",
                     channel.index, toString(channel.tile));
}

std::string toString(const Port& port) {
  constexpr std::array kNames = {"Core", "DMA",  "FIFO", "South", "West",       "North",
                                 "East", "PLIO", "NOC",  "Trace", "TileControl"};
  return fmt::format("{} {} of tile {}", kNames.at(static_cast<size_t>(port.bundle)), port.index,
                     toString(port.tile));
}

}  // namespace tilegauge::aie
