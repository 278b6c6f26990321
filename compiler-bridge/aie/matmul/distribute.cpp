#include "compiler-bridge/aie/matmul/distribute.h"

#include "compiler-bridge/aie/matmul/core_program.h"
#include "compiler-bridge/aie/matmul/host_transfers.h"
#include "compiler-bridge/aie/passes/passes.h"
#include "compiler-bridge/dialects/amdaie/ops.h"

namespace tilegauge::compiler {
namespace {

/// Hands out the shims' channels of one direction.
class Shims {
 public:
  explicit Shims(const aie::Spec& spec) {
    for (const int32_t column : spec.shimColumns) free_.insert(free_.end(), spec.shim.channels, column);
  }

  int32_t distanceTo(int32_t column) const { return std::abs(*nearest(column) - column); }

  aie::TileId take(int32_t column) {
    const auto found = nearest(column);
    const aie::TileId shim{*found, 0};
    free_.erase(found);
    return shim;
  }

 private:
  std::vector<int32_t>::const_iterator nearest(int32_t column) const {
    return std::ranges::min_element(free_, {}, [&](int32_t shim) { return std::abs(shim - column); });
  }

  std::vector<int32_t> free_;
};

/// A row-major stream, as it lies in a packed tile.
pattern::Strided packing(ArrayRef<int64_t> shape) {
  const int64_t rows = shape[1] * shape[2];
  return {0, {{rows, shape[3]}, {shape[0], rows * shape[3]}, {shape[3], 1}}};
}

pattern::Strided run(int64_t offset, int64_t length) { return {offset, {{length, 1}}}; }

class Distribution {
 public:
  Distribution(Workgroup& workgroup, const Product& product, const ProductPlan& plan, const aie::Spec& spec)
      : workgroup_(workgroup),
        b_(workgroup.control()),
        product_(product),
        g_(problemOf(product, plan), plan.tiling),
        tiling_(plan.tiling),
        spec_(spec),
        inputs_(spec),
        outputs_(spec) {
    columns_ = llvm::to_vector(llvm::seq(spec.columns));
    std::ranges::sort(columns_, {},
                      [&](int32_t column) { return std::pair(inputs_.distanceTo(column), column); });
    columns_.truncate(tiling_.cores[kN]);
    llvm::sort(columns_);
  }

  void build() {
    for (const size_t side : {kM, kN}) {
      for (int64_t fifo = 0; fifo < g_.operands[side].fifos; ++fifo) connectOperand(side, fifo);
    }
    for (int64_t column = 0; column < tiling_.cores[kN]; ++column) connectResult(column);
    for (const auto [number, result] : llvm::enumerate(fromCores_)) {
      const auto [column, row] = std::div(static_cast<int64_t>(number), tiling_.cores[kM]);
      addProductCore(workgroup_, product_, g_,
                     {coreAt(row, column), column, {toCores_[kM][row], toCores_[kN][column]}, result});
    }
    loop(g_.blocks(kN), [&](Value) {
      loop(g_.parcelObjects(true), [&](Value) { moveObject(kM); });
      loop(g_.problem.batch, [&](Value) { loop(g_.blocks(kM), [&](Value) { moveBlock(); }); });
    });
    listTransfers(workgroup_, product_, g_, host_);
  }

 private:
  aie::TileId memoryAt(int64_t column) const { return {columns_[column], spec_.memoryRows}; }
  aie::TileId coreAt(int64_t row, int64_t column) const {
    return {columns_[column], static_cast<int32_t>(spec_.memoryRows + 1 + row)};
  }

  /// The body is given null in place of the variable if there is one trip.
  void loop(int64_t trips, function_ref<void(Value)> body) {
    if (trips == 1) body(nullptr);
    if (trips <= 1) return;
    const auto index = [&](int64_t value) { return b_.integer(value, b_.getIndexType()); };
    auto op = scf::ForOp::create(b_, index(0), index(trips), index(1));
    const Builder::InsertionGuard outside(b_);
    b_.setInsertionPoint(op.getBody()->getTerminator());
    body(op.getInductionVar());
  }

  void moveBy(amdaie::Access& access, Value variable, int64_t stride) const {
    if (!variable) return;
    access.offsets.insert(access.offsets.begin(), variable);
    access.sizes.insert(access.sizes.begin(), b_.getIndexAttr(1));
    access.strides.insert(access.strides.begin(), b_.getIndexAttr(stride));
  }

  std::array<int64_t, 4> packedOperand(size_t side) const {
    const OperandFlow& flow = g_.operands[side];
    return packedShape(flow.rectangle(flow.slice, tiling_.core[kK]),
                       flow.rectangle(tiling_.instruction[side], tiling_.instruction[kK]));
  }

  void connectOperand(size_t side, int64_t fifo) {
    const OperandFlow& flow = g_.operands[side];
    const Type element = product_.matrices[side].place.element;
    const aie::TileId home = memoryAt(g_.homeOf(side, fifo));
    const Value l2 =
        workgroup_.fifo(home, flow.rectangle(flow.span(), flow.held), element, ProductGeometry::kL2Stages);
    host_.operands[side].push_back(
        workgroup_.connect(l2, workgroup_.host(inputs_.take(home.column), element)));
    for (int64_t line = fifo * flow.group; line < (fifo + 1) * flow.group; ++line) {
      SmallVector<aie::TileId> cores;
      for (int64_t other = 0; other < tiling_.cores[1 - side]; ++other) {
        cores.push_back(side == kM ? coreAt(line, other) : coreAt(other, line));
      }
      toCores_[side].push_back(
          workgroup_.connect(workgroup_.fifo(cores, packedOperand(side), element, tiling_.stages), l2));
    }
  }

  void connectResult(int64_t column) {
    const Type element = product_.matrices[Product::kResult].place.element;
    const int64_t rows = tiling_.cores[kM];
    const Value l2 = workgroup_.fifo(memoryAt(column), {rows * tiling_.core[kM], tiling_.core[kN]}, element,
                                     g_.resultL2Stages());
    for (int64_t row = 0; row < rows; ++row) {
      const Value l1 = workgroup_.fifo(coreAt(row, column), packedResult(tiling_, g_.resultSlices()), element,
                                       tiling_.resultStages);
      fromCores_.push_back(workgroup_.connect(l2, l1));
    }
    host_.results.push_back(
        workgroup_.connect(workgroup_.host(outputs_.take(columns_[column]), element), l2));
  }

  void moveBlock() {
    for (const size_t side : {kM, kN}) {
      const OperandFlow& flow = g_.operands[side];
      const int64_t objects =
          g_.blocks(kK) * tiling_.depth / flow.held + (side == kM ? g_.parcelObjects(false) : 0);
      loop(g_.passesOfBlock() / (flow.panels * flow.repeats),
           [&](Value) { loop(objects, [&](Value) { moveObject(side); }); });
    }
    loop(g_.passesOfBlock(), [&](Value) { moveResult(); });
  }

  /// Into each of the operand's fifos in L2, and from there tile by tile to the cores.
  void moveObject(size_t side) {
    const OperandFlow& flow = g_.operands[side];
    const int64_t k = tiling_.core[kK];
    const Rectangle object = flow.rectangle(flow.span(), flow.held);
    const Rectangle tile = flow.rectangle(flow.slice, k);
    const int64_t nextTile = flow.width * (flow.isAlongK ? object[1] : 1);
    const amdaie::Access target = amdaie::accessOf(b_.getContext(), packing(packedOperand(side)));
    const auto send = [&](Value panel, Value trip, Value slice) {
      for (const auto [line, connection] : llvm::enumerate(toCores_[side])) {
        const int64_t start = static_cast<int64_t>(line) % flow.group * nextTile;
        amdaie::Access source =
            amdaie::accessOf(b_.getContext(), {start, {{tile[0], object[1]}, {tile[1], 1}}});
        moveBy(source, slice, flow.slice * object[1]);
        moveBy(source, trip, k * (flow.isAlongK ? 1 : object[1]));
        moveBy(source, panel, flow.group * nextTile);
        amdaie::NpuCircularDmaCpyNdOp::create(b_, connection, target, source);
      }
    };
    for (const Value connection : host_.operands[side])
      workgroup_.ring(connection, run(0, object[0] * object[1]));
    loop(flow.repeats, [&](Value) {
      loop(flow.panels, [&](Value panel) {
        loop(flow.held / k, [&](Value trip) {
          loop(flow.width / flow.slice, [&](Value slice) { send(panel, trip, slice); });
        });
      });
    });
  }

  void moveResult() {
    const int64_t rows = tiling_.cores[kM];
    const int64_t part = g_.tileElements();
    const int64_t length = part / g_.resultSlices();
    const amdaie::Access source =
        amdaie::accessOf(b_.getContext(), packing(packedResult(tiling_, g_.resultSlices())));
    loop(g_.resultSlices(), [&](Value slice) {
      for (const auto [number, connection] : llvm::enumerate(fromCores_)) {
        amdaie::Access target =
            amdaie::accessOf(b_.getContext(), run(static_cast<int64_t>(number) % rows * part, length));
        moveBy(target, slice, length);
        amdaie::NpuCircularDmaCpyNdOp::create(b_, connection, target, source);
      }
    });
    for (const Value connection : host_.results) workgroup_.ring(connection, {}, run(0, rows * part));
  }

  Workgroup& workgroup_;
  Builder& b_;
  const Product& product_;
  ProductGeometry g_;
  const ProductTiling& tiling_;
  const aie::Spec& spec_;
  Shims inputs_;
  Shims outputs_;
  /// Those in use: the nearest to the shims.
  SmallVector<int32_t> columns_;
  HostConnections host_;
  /// One for each row and each column of cores.
  std::array<Values, 2> toCores_;
  /// One for each core, column by column.
  Values fromCores_;
};

}  // namespace

void distributeProduct(Workgroup& workgroup, const Product& product, const ProductPlan& plan,
                       const aie::Spec& spec) {
  Distribution(workgroup, product, plan, spec).build();
}

ArrayProgram buildProduct(const Product& product, const ProductPlan& plan, const std::string& name,
                          mlir::Location location, const aie::Spec& spec, const Buffers& buffers) {
  Workgroup workgroup(name, location, spec, buffers);
  distributeProduct(workgroup, product, plan, spec);
  amdaie::composeDmas(workgroup.controlCode(), {.isExact = true});
  return workgroup.finish();
}

}  // namespace tilegauge::compiler
