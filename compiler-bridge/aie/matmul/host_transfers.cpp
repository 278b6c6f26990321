#include "compiler-bridge/aie/matmul/host_transfers.h"

namespace tilegauge::compiler {
namespace {

class Listing {
 public:
  Listing(Workgroup& workgroup, const Product& product, const ProductGeometry& geometry,
          const HostConnections& connections)
      : workgroup_(workgroup),
        product_(product),
        g_(geometry),
        tiling_(geometry.tiling),
        connections_(connections) {}

  void all() {
    for (int64_t column = 0; column < g_.blocks(kN); ++column) {
      block_[kN] = g_.startOfBlock(kN, column);
      // A block that has moved back writes again what other channels have written. Along m, the channel is
      // the same.
      needsBarrier_ = block_[kN] != column * g_.block(kN);
      pass_ = {};
      parcels(true);
      for (batch_ = 0; batch_ < g_.problem.batch; ++batch_) {
        for (int64_t row = 0; row < g_.blocks(kM); ++row) {
          block_[kM] = g_.startOfBlock(kM, row);
          for (int64_t number = 0; number < g_.passesOfBlock(); ++number) pass(number);
        }
      }
    }
  }

 private:
  int64_t startOf(size_t side, int64_t core) const {
    return block_[side] + g_.startOfTile(side, core, pass_[side]);
  }

  /// `starts` are along m, n and k.
  void move(Value connection, size_t matrix, const std::array<int64_t, 3>& starts,
            std::vector<pattern::Dimension> dimensions) {
    const MatrixLayout& layout = g_.problem.matrices[matrix];
    const int64_t offset = batch_ * layout.batchStride + starts[layout.axes[0]] * layout.strides[0] +
                           starts[layout.axes[1]] * layout.strides[1];
    workgroup_.transfer(connection, product_.matrices[matrix].place, {offset, std::move(dimensions)});
  }

  void pass(int64_t number) {
    pass_ = {number / tiling_.passes[kN], number % tiling_.passes[kN]};
    parcels(false);
    // What L2 takes at once goes first: the other cannot finish without it.
    const size_t first = g_.operands[kM].held == tiling_.depth ? kM : kN;
    for (int64_t piece = 0; piece < g_.blocks(kK); ++piece) {
      for (const size_t side : {first, 1 - first}) {
        if (number % (g_.operands[side].panels * g_.operands[side].repeats) == 0) operand(side, piece);
      }
    }
    if (std::exchange(needsBarrier_, false)) workgroup_.barrier();
    const int64_t pitch = g_.problem.matrices[Product::kResult].strides[0];
    for (const auto [column, connection] : llvm::enumerate(connections_.results)) {
      move(connection, Product::kResult, {startOf(kM, 0), startOf(kN, column)},
           {{tiling_.cores[kM] * tiling_.core[kM], pitch}, {tiling_.core[kN], 1}});
    }
  }

  void operand(size_t side, int64_t piece) {
    const OperandFlow& flow = g_.operands[side];
    const Rectangle rectangle = flow.rectangle(flow.span(), tiling_.depth);
    const int64_t pitch = g_.problem.matrices[side].strideAlong(flow.isAlongK ? side : kK);
    for (const auto [fifo, connection] : llvm::enumerate(connections_.operands[side])) {
      std::array<int64_t, 3> starts{0, 0, g_.startOfBlock(kK, piece)};
      starts[side] = startOf(side, fifo * flow.group);
      move(connection, side, starts, {{rectangle[0], pitch}, {rectangle[1], 1}});
    }
  }

  void parcels(bool kept) {
    for (const auto [extra, each] : llvm::enumerate(g_.parcels)) {
      for (int64_t row = 0; each.isKept == kept && row < tiling_.cores[kM]; ++row) parcel(extra, row);
    }
  }

  /// The rest of its last object is filled from the left operand, and not read.
  void parcel(size_t extra, int64_t row) {
    const Parcel& parcel = g_.parcels[extra];
    const size_t matrix = Product::kFirstExtra + extra;
    const MatrixLayout& layout = g_.problem.matrices[matrix];
    const OperandFlow& carrier = g_.operands[kM];
    const OperandFlow& right = g_.operands[kN];
    std::vector<pattern::Dimension> dimensions{{parcel.bytes / layout.elementBytes, 1}};
    if (parcel.byColumn) {
      dimensions = {{right.fifos, right.span()},
                    {right.group, right.width},
                    {parcel.byRow ? carrier.width : 1, layout.strides[0]},
                    {right.width, 1}};
    }
    const Value connection = connections_.operands[kM][row / carrier.group];
    move(connection, matrix, {startOf(kM, row), startOf(kN, 0)}, dimensions);
    const int64_t rest = (parcel.objects * carrier.shareBytes() - parcel.bytes) / carrier.elementBytes;
    workgroup_.transfer(connection, product_.matrices[Product::kLhs].place, {0, {{rest, 1}}});
  }

  Workgroup& workgroup_;
  const Product& product_;
  const ProductGeometry& g_;
  const ProductTiling& tiling_;
  const HostConnections& connections_;
  int64_t batch_ = 0;
  /// Where the block starts, and the numbers of the pass in it.
  std::array<int64_t, 2> block_{};
  std::array<int64_t, 2> pass_{};
  bool needsBarrier_ = false;
};

}  // namespace

void listTransfers(Workgroup& workgroup, const Product& product, const ProductGeometry& geometry,
                   const HostConnections& connections) {
  Listing(workgroup, product, geometry, connections).all();
}

}  // namespace tilegauge::compiler
