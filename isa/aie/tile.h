#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace tilegauge::aie {

inline constexpr int64_t kWordBytes = 4;

struct TileId {
  int32_t column = 0;
  int32_t row = 0;

  auto operator<=>(const TileId&) const = default;
};

enum class TileKind : uint8_t { Shim, Memory, Core };

/// Stream to memory, and memory to stream. The values are those of `npu.sync`.
enum class Direction : uint8_t { S2MM = 0, MM2S = 1 };

struct ChannelId {
  TileId tile;
  Direction direction = Direction::S2MM;
  int32_t index = 0;

  auto operator<=>(const ChannelId&) const = default;
};

enum class Bundle : uint8_t { Core, Dma, Fifo, South, West, North, East, Plio, Noc, Trace, Control };

/// A port of a tile's stream switch.
struct Port {
  TileId tile;
  Bundle bundle = Bundle::Dma;
  int32_t index = 0;

  auto operator<=>(const Port&) const = default;
};

/// "(0, 2)".
std::string toString(TileId tile);
/// "shim tile", "memory tile" or "core tile".
std::string_view nameOf(TileKind kind);
/// "MM2S 1 of tile (0, 2)".
std::string toString(const ChannelId& channel);
/// "DMA 1 of tile (0, 2)".
std::string toString(const Port& port);

}  // namespace tilegauge::aie
