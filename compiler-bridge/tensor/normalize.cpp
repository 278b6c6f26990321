#include "compiler-bridge/tensor/normalize.h"

#include <mlir/Dialect/SCF/Utils/Utils.h>

#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/tensor/forall.h"
#include "compiler-bridge/tensor/loop_nest.h"
#include "compiler-bridge/tensor/memrefs_to_tensors.h"
#include "compiler-bridge/tensor/supported.h"

namespace tilegauge::compiler {
namespace {

/// A loop that is left runs in one small part of the machine, so large ops are worth many dispatches.
constexpr int64_t kMostUnrolledOps = 256;
constexpr double kLargeOp = 4096;

bool hasDynamicShape(Operation* op) {
  return llvm::any_of(op->getResultTypes(), [](Type type) {
    return isa<mlir::ShapedType>(type) && !cast<mlir::ShapedType>(type).hasStaticShape();
  });
}

std::optional<int64_t> tripsOf(scf::ForOp loop) {
  const auto trips = loop.getStaticTripCount();
  return trips ? std::optional<int64_t>(trips->getLimitedValue(INT32_MAX)) : std::nullopt;
}

/// The linalg ops that unrolling all loops in the op would give, and whether that would gain anything.
double opsWhenUnrolled(Operation* op, bool& gains) {
  gains |= hasDynamicShape(op);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    double points = 1;
    for (const int64_t extent : structured.getStaticLoopRanges()) points *= static_cast<double>(extent);
    gains |= points >= kLargeOp;
    return 1;
  }
  double count = 0;
  for (mlir::Region& region : op->getRegions()) {
    for (Operation& inner : region.getOps()) count += opsWhenUnrolled(&inner, gains);
  }
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop ? std::max(count, 1.0) * static_cast<double>(tripsOf(loop).value_or(1)) : count;
}

bool unrollOuterLoops(mlir::func::FuncOp function) {
  bool changed = false;
  for (scf::ForOp loop : llvm::to_vector(function.getOps<scf::ForOp>())) {
    bool gains = false;
    if (tripsOf(loop).value_or(0) > 0 && opsWhenUnrolled(loop, gains) <= kMostUnrolledOps && gains) {
      changed |= mlir::succeeded(mlir::loopUnrollFull(loop));
    }
  }
  return changed;
}

void zeroCopiedEmpties(tensor::EmptyOp empty) {
  mlir::ImplicitLocOpBuilder b(empty.getLoc(), empty);
  const Value zero = arith::ConstantOp::create(b, b.getZeroAttr(empty.getType()));
  empty.getResult().replaceUsesWithIf(zero, [](mlir::OpOperand& use) {
    auto reader = dyn_cast<linalg::LinalgOp>(use.getOwner());
    return !reader || (readsOperand(reader, use) && !reader.payloadUsesValueFromOperand(&use));
  });
  if (zero.use_empty()) zero.getDefiningOp()->erase();
}

void separateResults(mlir::func::FuncOp function) {
  Operation* exit = function.front().getTerminator();
  mlir::ImplicitLocOpBuilder b(exit->getLoc(), exit);
  ValueSet returned;
  for (mlir::OpOperand& operand : exit->getOpOperands()) {
    const Value value = operand.get();
    if (!isTensor(value)) {
      operand.set(tensor::FromElementsOp::create(b, mlir::RankedTensorType::get({}, value.getType()), value));
    } else if (Operation* op = value.getDefiningOp();
               !op || isa<arith::ConstantOp>(op) || !returned.insert(value).second) {
      const Value target = tensor::EmptyOp::create(b, shapeOf(value), elementOf(value));
      operand.set(linalg::CopyOp::create(b, value, target).getResult(0));
    }
  }
  function.setType(b.getFunctionType(function.getArgumentTypes(), exit->getOperandTypes()));
}

/// A dynamic result type leaves a cast from the static one.
void dropResultCasts(mlir::func::FuncOp function) {
  Operation* exit = function.front().getTerminator();
  for (mlir::OpOperand& operand : exit->getOpOperands()) {
    auto cast = operand.get().getDefiningOp<tensor::CastOp>();
    if (cast && hasDynamicShape(cast)) operand.set(cast.getSource());
  }
  function.setType(
      mlir::FunctionType::get(function.getContext(), function.getArgumentTypes(), exit->getOperandTypes()));
}

}  // namespace

SmallVector<unsigned> normalize(mlir::func::FuncOp function) {
  function.getContext()
      ->loadDialect<arith::ArithDialect, linalg::LinalgDialect, mlir::math::MathDialect, scf::SCFDialect,
                    tensor::TensorDialect, mlir::vector::VectorDialect>();
  requireOneBlock(function);
  serializeForalls(function);
  runPipeline(function, "lower-affine,scf-parallel-for-to-nested-fors,canonicalize,fold-memref-alias-ops");
  runPipeline(function, "affine-expand-index-ops,lower-affine");
  const SmallVector<unsigned> written = memrefsToTensors(function);
  dropResultCasts(function);
  runPipeline(function, "canonicalize,cse");
  while (unrollOuterLoops(function)) runPipeline(function, "canonicalize,cse");
  dropResultCasts(function);
  runPipeline(function, "resolve-shaped-type-result-dims,lower-affine,canonicalize");
  requireSupported(function);
  return written;
}

void finishNormalizing(mlir::func::FuncOp function, Flatten flatten) {
  while (flatten && flatten(function)) runPipeline(function, "canonicalize,cse");
  function.walk(zeroCopiedEmpties);
  separateResults(function);
}

}  // namespace tilegauge::compiler
