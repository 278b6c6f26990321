#pragma once

#include <optional>
#include <vector>

#include "isa/aie/tile.h"
#include "isa/base/location.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::compiler {

/// Tiles whose place may be open, and what ties them together. Tiles are named by their index.
struct TileGraph {
  struct Tile {
    aie::TileKind kind = aie::TileKind::Core;
    std::optional<int32_t> column;
    std::optional<int32_t> row;
    /// Of buffers and objects.
    int64_t bytes = 0;
    Location location;
  };
  /// Takes a DMA channel at each end.
  struct Stream {
    /// The source, then the destinations.
    std::vector<size_t> ends;
    /// It takes none between two cores that share memory.
    bool mayShare = false;
  };
  /// A DMA channel that the program names by its number.
  struct Channel {
    size_t tile = 0;
    aie::Direction direction = aie::Direction::S2MM;
    int32_t index = 0;
  };
  struct Tie {
    enum class Kind {
      /// `from` uses the memory or the locks of `to`.
      Reach,
      Cascade,
      /// Only a wish to be near.
      Flow
    };
    Kind kind = Kind::Reach;
    size_t from = 0;
    size_t to = 0;
  };

  std::vector<Tile> tiles;
  std::vector<Stream> streams;
  std::vector<Channel> channels;
  std::vector<Tie> ties;
};

/// Cores fill the array column by column, as far as their ties and channels allow. Each memory and shim tile
/// then takes the place with room that is nearest to its peers, so several may become one. Throws Refusal if
/// there is no placement, and Unsupported if the search is too long.
std::vector<aie::TileId> placeTiles(const TileGraph& graph, const aie::Spec& spec);

}  // namespace tilegauge::compiler
