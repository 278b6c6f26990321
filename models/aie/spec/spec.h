#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/aie/tile.h"
#include "isa/base/machine.h"
#include "isa/base/tensor.h"

namespace tilegauge::aie {

struct TileSpec {
  /// 0 for a shim.
  int64_t memoryBytes = 0;
  int32_t banks = 0;
  /// In each direction.
  int32_t channels = 0;
  int32_t descriptors = 0;
  int32_t locks = 0;
};

/// How a core multiplies matrices of one type.
struct MatrixSpec {
  /// The instruction's m, k and n.
  std::array<int64_t, 3> shape{};
  double macsPerCycle = 0;
};

/// The parameters of one AIE array.
struct Spec {
  std::string name;
  double clockMhz = 0;
  int32_t columns = 0;
  int32_t memoryRows = 0;
  int32_t coreRows = 0;
  /// Those whose shim has a DMA.
  std::vector<int32_t> shimColumns;
  TileSpec shim;
  TileSpec memory;
  TileSpec core;

  bool contains(TileId tile) const;
  TileKind kindOf(TileId tile) const;
  const TileSpec& of(TileKind kind) const;
  /// Whether the core of a tile can use the memory and the locks of `other`.
  bool coreReaches(TileId tile, TileId other) const;
  /// Empty if the matrix unit cannot multiply that type, even by emulation.
  std::optional<MatrixSpec> matrixOf(ElementType operands) const;
};

/// Throws InputError for a parameter that is missing, unknown or out of range.
Spec readSpec(const Machine& machine);

}  // namespace tilegauge::aie
