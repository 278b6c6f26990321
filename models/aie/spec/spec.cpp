#include "models/aie/spec/spec.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tilegauge::aie {
namespace {

/// The channels of a memory tile that also reach its two neighbours.
constexpr int32_t kFarChannels = 4;

}  // namespace

bool Spec::contains(TileId tile) const {
  return tile.column >= 0 && tile.column < columns && tile.row >= 0 && tile.row <= memoryRows + coreRows;
}

TileKind Spec::kindOf(TileId tile) const {
  if (tile.row <= 0) return TileKind::Shim;
  return tile.row <= memoryRows ? TileKind::Memory : TileKind::Core;
}

const TileSpec& Spec::of(TileKind kind) const {
  if (kind == TileKind::Shim) return shim;
  return kind == TileKind::Memory ? memory : core;
}

bool Spec::hasDma(TileId tile) const {
  return contains(tile) && (tile.row > 0 || std::ranges::binary_search(shimColumns, tile.column));
}

bool Spec::coreReaches(TileId tile, TileId other) const {
  if (!contains(tile) || !contains(other)) return false;
  if (kindOf(tile) != TileKind::Core || kindOf(other) != TileKind::Core) return false;
  if (other.column == tile.column) return std::abs(other.row - tile.row) <= 1;
  return other.row == tile.row && other.column == tile.column - 1;
}

bool Spec::dmaReaches(const ChannelId& channel, TileId other) const {
  const TileId tile = channel.tile;
  if (other == tile) return true;
  return contains(tile) && contains(other) && kindOf(tile) == TileKind::Memory &&
         channel.index < kFarChannels && other.row == tile.row && std::abs(other.column - tile.column) == 1;
}

std::optional<MatrixSpec> Spec::matrixOf(ElementType operands) const {
  switch (operands) {
    case ElementType::I8:
    case ElementType::U8: return matrices[0];
    case ElementType::I16:
    case ElementType::U16: return matrices[1];
    case ElementType::I32:
    case ElementType::U32: return matrices[2];
    case ElementType::BF16: return matrices[3];
    case ElementType::F32: return matrices[4];
    default: return std::nullopt;
  }
}

uint64_t Spec::cyclesOf(double nanoseconds) const { return std::llround(nanoseconds * clockMhz / 1000); }

double Spec::dramEfficiency(int64_t runBytes, int64_t burstBytes) const {
  const auto bytes = static_cast<double>(std::max(runBytes, kWordBytes));
  const double fewest = std::ceil(bytes / dma.maxBurstBytes);
  const double bursts = burstBytes > 0 ? std::max(fewest, std::ceil(bytes / burstBytes)) : fewest;
  return bytes / (bytes + dram.runOverheadBytes + (bursts - fewest) * dram.burstOverheadBytes);
}

}  // namespace tilegauge::aie
