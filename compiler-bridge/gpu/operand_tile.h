#pragma once

#include "compiler-bridge/gpu/kernel.h"
#include "compiler-bridge/gpu/product_tiles.h"
#include "compiler-bridge/tensor/contraction.h"
#include "compiler-bridge/tensor/probe.h"

namespace tilegauge::compiler {

/// One operand of a contraction on its way through shared memory, where it lies as [stage][k][m or n] in the
/// type that the payload multiplies.
///
/// Where the tile is larger than the operand it repeats the last row or step. Nothing is masked: results past
/// an edge are not stored, and steps past the end of k are not run.
class OperandTile {
 public:
  /// `point` holds the block's batch, and `origin` is where its tile starts along this side.
  OperandTile(Kernel& kernel, const Contraction& contraction, size_t side, const ProductTiles& tiles,
              const Contiguity& contiguity, Indices point, Index origin);

  /// The thread's share of the tile that starts at step `k`, from global memory.
  Values fetch(const Index& k);
  void put(const Index& stage, const Values& fetched);

  /// How many of a thread's elements are neighbours, and where its i-th lies in the tile.
  int64_t run() const { return run_; }
  Index offsetOf(const Index& thread, int64_t i) const;
  /// A thread's elements for one step.
  Values get(const Index& stage, const Index& step, const Index& thread);

 private:
  /// Neighbours in global memory that a thread moves together.
  struct Piece {
    Index step;
    Index offset;
    Guard exists;
  };

  Piece pieceFor(int64_t pass) const;
  Value addressOf(const Index& stage, const Index& step, const Index& offset);
  void storeRun(Value address, ValueRange words);

  Kernel& kernel_;
  const Contraction& contraction_;
  const Contraction::Side& side_;
  Indices point_;
  Index origin_;
  int64_t size_;
  int64_t perThread_;
  int64_t depth_;
  int64_t threads_;
  Type word_;
  /// Whether global memory is contiguous along k, so that the tile is transposed.
  bool alongK_;
  /// The steps of one row that a warp fetches at once: a sector's worth.
  int64_t chunk_;
  int64_t width_ = 1;
  int64_t run_;
  int64_t pitch_;
  Value array_;
};

}  // namespace tilegauge::compiler
