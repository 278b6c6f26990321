#include "compiler-bridge/tensor/supported.h"

#include <fmt/format.h>

#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler {
namespace {

/// Far past any memory, and far enough from 2^63 for index arithmetic.
constexpr double kMostPoints = 0x1p56;

void requireCountable(Operation* op, ArrayRef<int64_t> extents) {
  double points = 1;
  for (const int64_t extent : extents) points *= static_cast<double>(std::max<int64_t>(extent, 1));
  if (points > kMostPoints) {
    unsupported(
        op, fmt::format("{} spans {:.3g} elements, past the limit of 2^56", printed(op->getName()), points));
  }
}

void requireType(Operation* op, Type type) {
  Type element = type;
  if (auto tensorType = dyn_cast<mlir::TensorType>(type)) {
    if (!tensorType.hasStaticShape()) {
      unsupported(op, fmt::format("the sizes of {} do not follow from the arguments' sizes", printed(type)));
    }
    requireCountable(op, tensorType.getShape());
    element = tensorType.getElementType();
  }
  if (!element.isIntOrIndexOrFloat() || bitsOf(element) > 64 || bitsOf(element) == 0) {
    unsupported(op, fmt::format("the compiler has integers and floats of up to 64 bits, and no {}",
                                printed(element)));
  }
}

bool dividesByConstants(mlir::AffineMap map) {
  return map.getNumSymbols() == 0 && llvm::all_of(map.getResults(), [](mlir::AffineExpr result) {
           bool positive = result.isPureAffine();
           result.walk([&](mlir::AffineExpr part) {
             auto binary = dyn_cast<mlir::AffineBinaryOpExpr>(part);
             if (!binary || part.getKind() <= mlir::AffineExprKind::Mul) return;
             auto divisor = dyn_cast<mlir::AffineConstantExpr>(binary.getRHS());
             positive = positive && divisor && divisor.getValue() > 0;
           });
           return positive;
         });
}

bool isKnown(Operation* op, bool inPayload) {
  if (isControlFlow(op) || op->hasTrait<mlir::OpTrait::IsTerminator>()) {
    return !inPayload || llvm::none_of(op->getOperands(), isTensor);
  }
  if (isa<tensor::ExtractOp, linalg::IndexOp>(op)) return true;
  if (llvm::none_of(op->getResults(), isTensor)) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    return dialect == "arith" || dialect == "math" || dialect == "index" || dialect == "ub";
  }
  return !inPayload &&
         isa<linalg::LinalgOp, arith::ConstantOp, arith::SelectOp, tensor::BitcastOp, tensor::CastOp,
             tensor::CollapseShapeOp, tensor::ConcatOp, tensor::EmptyOp, tensor::ExpandShapeOp,
             tensor::ExtractSliceOp, tensor::FromElementsOp, tensor::GenerateOp, tensor::InsertOp,
             tensor::InsertSliceOp, tensor::PadOp, tensor::ReshapeOp, tensor::SplatOp>(op);
}

void requireOp(Operation* op, bool inPayload) {
  const std::string name = printed(op->getName());
  if (!isKnown(op, inPayload)) {
    unsupported(
        op, fmt::format("the compiler cannot lower {}{}", name, inPayload ? " in the body of an op" : ""));
  }
  for (const Type type : op->getOperandTypes()) requireType(op, type);
  for (const Type type : op->getResultTypes()) requireType(op, type);
  if (auto slice = dyn_cast<mlir::OffsetSizeAndStrideOpInterface>(op)) {
    if (!slice.getSizes().empty() || !slice.getStrides().empty()) {
      unsupported(op, fmt::format("the sizes and strides of {} must follow from the arguments' sizes", name));
    }
  }
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    requireCountable(op, structured.getStaticLoopRanges());
    if (!llvm::all_of(structured.getIndexingMapsArray(), dividesByConstants)) {
      unsupported(op, "an indexing map may multiply only by constants, and divide only by positive ones");
    }
  }
  for (mlir::Region& region : op->getRegions()) {
    for (Operation& inner : region.getOps()) requireOp(&inner, inPayload || !isControlFlow(op));
  }
}

}  // namespace

void requireOneBlock(mlir::func::FuncOp function) {
  if (function.getBody().hasOneBlock()) return;
  unsupported(function.front().getTerminator(), "the compiler needs the control flow of scf, not branches");
}

void requireSupported(mlir::func::FuncOp function) {
  for (Operation& op : function.front()) requireOp(&op, false);
}

}  // namespace tilegauge::compiler
