#include "compiler-bridge/gpu/nvptx/all_reduce.h"

#include <mlir/Dialect/GPU/Utils/GPUUtils.h>

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
namespace gpu = mlir::gpu;
using mlir::Value;

constexpr int64_t kWarpSize = 32;
constexpr int64_t kMostWarps = 32;

class BlockReduction {
 public:
  explicit BlockReduction(gpu::AllReduceOp op) : op_(op), builder_(op.getLoc(), op) {}

  Value build(Value room) {
    const Value threads = threadsInBlock(builder_);
    const Value warp = gpu::SubgroupIdOp::create(builder_, nullptr);
    const Value lane = gpu::LaneIdOp::create(builder_, nullptr);
    const Value rest = make<arith::SubIOp>(threads, make<arith::MulIOp>(warp, index(kWarpSize)));
    const Value partial = reduceIntoFirstLane(lane, make<arith::MinUIOp>(rest, index(kWarpSize)));
    {
      const mlir::OpBuilder::InsertionGuard guard(builder_);
      const Value isFirst = make<arith::CmpIOp>(arith::CmpIPredicate::eq, lane, index(0));
      builder_.setInsertionPointToStart(
          mlir::scf::IfOp::create(builder_, isFirst, /*withElseRegion=*/false).thenBlock());
      mlir::memref::StoreOp::create(builder_, partial, room, warp);
    }
    gpu::BarrierOp::create(builder_);
    const Value total = reduceWarps(room, make<arith::CeilDivUIOp>(threads, index(kWarpSize)));
    // A loop may come here again, and overwrite what others still read.
    gpu::BarrierOp::create(builder_);
    return total;
  }

 private:
  template <typename Op, typename... Arguments>
  Value make(Arguments... arguments) {
    return Op::create(builder_, arguments...);
  }

  Value index(int64_t value) { return make<arith::ConstantIndexOp>(value); }

  Value combine(Value a, Value b) {
    if (const auto kind = op_.getOp()) {
      return mlir::vector::makeArithReduction(builder_, op_.getLoc(), gpu::convertReductionKind(*kind), a, b);
    }
    mlir::Block& body = op_.getBody().front();
    mlir::IRMapping values;
    values.map(body.getArguments(), llvm::ArrayRef{a, b});
    for (mlir::Operation& step : body.without_terminator()) builder_.clone(step, values);
    return values.lookupOrDefault(body.getTerminator()->getOperand(0));
  }

  Value reduceIntoFirstLane(Value lane, Value lanes) {
    const Value width = make<arith::IndexCastOp>(builder_.getI32Type(), lanes);
    Value value = op_.getValue();
    for (int64_t offset = kWarpSize / 2; offset > 0; offset /= 2) {
      const Value other = gpu::ShuffleOp::create(builder_, value, make<arith::ConstantIntOp>(offset, 32),
                                                 width, gpu::ShuffleMode::DOWN)
                              .getShuffleResult();
      const Value exists =
          make<arith::CmpIOp>(arith::CmpIPredicate::ult, make<arith::AddIOp>(lane, index(offset)), lanes);
      value = make<arith::SelectOp>(exists, combine(value, other), value);
    }
    return value;
  }

  Value reduceWarps(Value room, Value warps) {
    const Value first = make<mlir::memref::LoadOp>(room, index(0));
    const Value one = index(1);
    auto loop = mlir::scf::ForOp::create(builder_, one, warps, one, first);
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    builder_.setInsertionPointToStart(loop.getBody());
    const Value next = make<mlir::memref::LoadOp>(room, loop.getInductionVar());
    mlir::scf::YieldOp::create(builder_, combine(loop.getRegionIterArg(0), next));
    return loop.getResult(0);
  }

  gpu::AllReduceOp op_;
  mlir::ImplicitLocOpBuilder builder_;
};

}  // namespace

void expandAllReduce(gpu::AllReduceOp op) {
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (!kernel || (!op.getOp() && !op.getBody().hasOneBlock())) return;
  const auto shared = gpu::AddressSpaceAttr::get(op.getContext(), gpu::AddressSpace::Workgroup);
  const auto room = mlir::MemRefType::get({kMostWarps}, op.getType(), mlir::AffineMap(), shared);
  op.replaceAllUsesWith(BlockReduction(op).build(kernel.addWorkgroupAttribution(room, op.getLoc())));
  op.erase();
}

Value threadsInBlock(mlir::ImplicitLocOpBuilder& builder) {
  Value threads = gpu::BlockDimOp::create(builder, gpu::Dimension::x);
  for (const gpu::Dimension dimension : {gpu::Dimension::y, gpu::Dimension::z}) {
    threads = arith::MulIOp::create(builder, threads, gpu::BlockDimOp::create(builder, dimension));
  }
  return threads;
}

}  // namespace tilegauge::compiler
