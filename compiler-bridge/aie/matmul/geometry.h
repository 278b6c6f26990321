#pragma once

#include "compiler-bridge/aie/matmul/problem.h"

namespace tilegauge::compiler {

/// Rows and columns, as a matrix has them in memory.
using Rectangle = std::array<int64_t, 2>;

/// How an operand goes from the host through L2 to a row or a column of cores. Each object is a rectangle of
/// the matrix as it lies, and the core's DMA packs it.
struct OperandFlow {
  /// Whether its rows run along k.
  bool isAlongK = false;
  int64_t elementBytes = 0;
  /// A core's m or n.
  int64_t width = 0;
  /// How much of that one object in L1 has.
  int64_t slice = 0;
  /// The rows or columns of cores that one fifo in L2 serves, and how many such fifos there are.
  int64_t group = 1;
  int64_t fifos = 1;
  /// An object in L2 holds `held` of k for `panels` passes, and is sent `repeats` times.
  int64_t held = 0;
  int64_t panels = 1;
  int64_t repeats = 1;

  Rectangle rectangle(int64_t across, int64_t alongK) const {
    return isAlongK ? Rectangle{across, alongK} : Rectangle{alongK, across};
  }
  int64_t span() const { return panels * group * width; }
  int64_t objectBytes() const { return span() * held * elementBytes; }
  /// What one row or column of cores gets of a panel.
  int64_t shareBytes() const { return width * held * elementBytes; }
  int64_t rowBytes() const { return rectangle(width, held)[1] * elementBytes; }
};

/// A core has only two channels in, so an extra comes in further objects of the left operand. They hold a
/// part for each column of cores, one after the other, and each core copies out the rows that its own is in.
struct Parcel {
  bool byRow = false;
  bool byColumn = false;
  /// Whether it serves a whole column of blocks, as a bias does, and not just one pass.
  bool isKept = false;
  int64_t partBytes = 0;
  /// Of all parts. If it does not vary along n, the cores share one.
  int64_t bytes = 0;
  int64_t objects = 0;
  int64_t stagingBytes = 0;
};

/// What a design needs more of than there is.
struct Shortage {
  const char* what;
  int64_t needed = 0;
  int64_t available = 0;
};

/// All that follows from a tiling of a product.
struct ProductGeometry {
  static constexpr int64_t kL2Stages = 2;

  ProductGeometry(const ProductProblem& given, const ProductTiling& tiles);

  int64_t block(size_t axis) const;
  int64_t blocks(size_t axis) const { return divideCeilSigned(problem.extents[axis], block(axis)); }
  /// The last block moves back to end at the edge.
  int64_t startOfBlock(size_t axis, int64_t number) const {
    return std::min(number * block(axis), problem.extents[axis] - block(axis));
  }
  /// Where, in a block, the tile of a row or a column of cores starts in a pass.
  int64_t startOfTile(size_t side, int64_t core, int64_t pass) const;
  int64_t passesOfBlock() const { return tiling.passes[kM] * tiling.passes[kN]; }
  /// The columns of blocks are the outermost loop. Then come the batch, the rows of blocks and the passes.
  int64_t passesOfColumn() const { return problem.batch * blocks(kM) * passesOfBlock(); }
  /// The objects of the left operand that carry extras: before each column of blocks, or before each pass.
  int64_t parcelObjects(bool kept) const;

  int64_t resultBytes() const { return problem.matrices[Product::kResult].elementBytes; }
  /// A result that is not the sums themselves leaves in slices if it has two buffers, which then take little
  /// room.
  int64_t resultSlices() const {
    return problem.sumsInResult || tiling.resultStages == 1 ? 1 : tiling.slices;
  }
  int64_t tileElements() const { return tiling.core[kM] * tiling.core[kN]; }
  /// Each core's part has its own locks, so with several rows, one object lets a part fill while the next
  /// drains.
  int64_t resultL2Stages() const { return tiling.cores[kM] == 1 ? kL2Stages : 1; }
  /// Which of the columns in use holds an operand's fifo.
  int64_t homeOf(size_t side, int64_t fifo) const;

  int64_t coreBytes() const;
  std::optional<Shortage> shortageOn(const aie::Spec& spec) const;

  /// With padding.
  ProductProblem problem;
  ProductTiling tiling;
  std::array<OperandFlow, 2> operands;
  SmallVector<Parcel, 2> parcels;

 private:
  Parcel parcelOf(const MatrixLayout& extra) const;
  std::optional<Shortage> shortageOfMemoryTile(const aie::Spec& spec, ArrayRef<size_t> sides) const;
};

}  // namespace tilegauge::compiler
