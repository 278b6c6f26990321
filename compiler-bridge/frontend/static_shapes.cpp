#include "compiler-bridge/frontend/static_shapes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

using mlir::Operation;
using mlir::ShapedType;
using mlir::Value;

bool isStatic(mlir::Type type) {
  const auto shaped = mlir::dyn_cast<ShapedType>(type);
  return !shaped || shaped.hasStaticShape();
}

bool isCast(Operation* op) { return mlir::isa_and_present<mlir::tensor::CastOp, mlir::memref::CastOp>(op); }

/// The value before the casts that hid its static shape, or else the value itself.
Value staticSource(Value value) {
  Value source = value;
  while (!isStatic(source.getType()) && isCast(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  return isStatic(source.getType()) ? source : value;
}

[[noreturn]] void refuseSizes(Operation* op, const std::string& problem) {
  std::vector<std::string> operands;
  for (const Value operand : op->getOperands()) {
    if (mlir::isa<ShapedType>(operand.getType()))
      operands.push_back(printed(staticSource(operand).getType()));
  }
  throw InputError(toLocation(op->getLoc()),
                   fmt::format("the arguments' sizes do not fit: {} gets {}; {}", printed(op->getName()),
                               fmt::join(operands, ", "), problem));
}

void requireValid(Operation* op) {
  const Diagnostics diagnostics(op->getContext());
  if (mlir::failed(mlir::verify(op, /*verifyRecursively=*/false))) {
    refuseSizes(op, diagnostics.firstError(op, "it does not verify").text);
  }
}

/// Gives the value a better type. Its users see the old one through a cast, until their own turn.
void refine(Value value, mlir::Type type, Operation* op) {
  const mlir::Type declared = value.getType();
  if (declared == type) return;
  if (mlir::failed(mlir::verifyCompatibleShape(type, declared))) {
    refuseSizes(op, fmt::format("that makes {} where {} is needed", printed(type), printed(declared)));
  }
  if (isStatic(declared) || !isStatic(type)) return;
  value.setType(type);
  mlir::OpBuilder builder(op->getContext());
  builder.setInsertionPointAfterValue(value);
  auto cast = mlir::tensor::CastOp::create(builder, op->getLoc(), declared, value);
  value.replaceAllUsesExcept(cast, cast);
}

void refineResults(Operation* op, mlir::TypeRange types) {
  for (const auto [result, type] : llvm::zip(op->getResults(), types)) refine(result, type, op);
}

llvm::SmallVector<Value> staticSources(mlir::ValueRange values) {
  return llvm::map_to_vector(values, staticSource);
}

bool allStatic(mlir::ValueRange values) { return llvm::all_of(values.getTypes(), isStatic); }

void inferTosaResults(Operation* op) {
  auto inference = mlir::dyn_cast<mlir::InferShapedTypeOpInterface>(op);
  if (!inference) return;
  llvm::SmallVector<mlir::ShapedTypeComponents> shapes;
  const Diagnostics diagnostics(op->getContext());
  const bool inferred = mlir::succeeded(inference.inferReturnTypeComponents(
      op->getContext(), op->getLoc(), op->getOperands(), op->getDiscardableAttrDictionary(),
      op->getPropertiesStorage(), op->getRegions(), shapes));
  if (!inferred) refuseSizes(op, diagnostics.firstError(op, "they do not agree").text);
  for (auto [result, shape] : llvm::zip(op->getResults(), shapes)) {
    if (!shape.hasRank()) continue;
    if (llvm::any_of(shape.getDims(),
                     [](int64_t size) { return size < 0 && !ShapedType::isDynamic(size); })) {
      refuseSizes(op, "they are too small for it");
    }
    refine(result, mlir::RankedTensorType::get(shape.getDims(), mlir::getElementTypeOrSelf(result)), op);
  }
}

/// For ops that take operands of any shape. Returns whether anything changed.
bool refineOp(Operation* op) {
  const auto operands = staticSources(op->getOperands());
  if (!allStatic(operands) || (allStatic(op->getOperands()) && allStatic(op->getResults()))) return false;
  const bool hadCasts = !allStatic(op->getOperands());
  op->setOperands(operands);
  if (auto concat = mlir::dyn_cast<mlir::tensor::ConcatOp>(op)) {
    requireValid(op);
    refine(concat, mlir::tensor::ConcatOp::inferResultType(concat.getDim(), op->getOperandTypes()), op);
  } else if (auto destinations = mlir::dyn_cast<mlir::DestinationStyleOpInterface>(op)) {
    refineResults(op, destinations.getDpsInits().getTypes());
  } else {
    inferTosaResults(op);
  }
  requireValid(op);
  return hadCasts || allStatic(op->getResults());
}

bool refineIf(mlir::scf::IfOp op) {
  if (allStatic(op.getResults())) return false;
  const auto thenValues = staticSources(op.thenYield().getOperands());
  const auto elseValues = staticSources(op.elseYield().getOperands());
  const mlir::TypeRange types = mlir::ValueRange(thenValues);
  if (!allStatic(thenValues) || types != mlir::TypeRange(mlir::ValueRange(elseValues))) return false;
  op.thenYield()->setOperands(thenValues);
  op.elseYield()->setOperands(elseValues);
  refineResults(op, types);
  return true;
}

/// Supposes that a loop keeps the shapes that it starts with. A cast at the end of the body checks it.
void refineCarried(mlir::MutableOperandRange initial, mlir::ValueRange parameters, Operation* yield) {
  const auto values = staticSources(initial.getAsOperandRange());
  initial.assign(values);
  mlir::OpBuilder builder(yield);
  for (auto [value, parameter, next] : llvm::zip(values, parameters, yield->getOpOperands())) {
    if (value.getType() == parameter.getType()) continue;
    refine(parameter, value.getType(), yield->getParentOp());
    next.set(mlir::tensor::CastOp::create(builder, yield->getLoc(), value.getType(), next.get()));
  }
}

bool becomeStatic(mlir::ValueRange values) {
  return !allStatic(values) && allStatic(staticSources(values)) &&
         llvm::none_of(values.getTypes(), llvm::IsaPred<mlir::BaseMemRefType>);
}

bool refineFor(mlir::scf::ForOp op) {
  if (!becomeStatic(op.getInitArgs())) return false;
  refineCarried(op.getInitArgsMutable(), op.getRegionIterArgs(), op.getBody()->getTerminator());
  refineResults(op, op.getInitArgs().getTypes());
  return true;
}

bool refineWhile(mlir::scf::WhileOp op) {
  if (becomeStatic(op.getInits())) {
    refineCarried(op.getInitsMutable(), op.getBeforeArguments(), op.getYieldOp());
    return true;
  }
  mlir::scf::ConditionOp condition = op.getConditionOp();
  if (!becomeStatic(condition.getArgs())) return false;
  condition.getArgsMutable().assign(staticSources(condition.getArgs()));
  for (auto [parameter, value] : llvm::zip(op.getAfterArguments(), condition.getArgs())) {
    refine(parameter, value.getType(), op);
  }
  refineResults(op, condition.getArgs().getTypes());
  return true;
}

void requireInside(mlir::OffsetSizeAndStrideOpInterface slice) {
  auto insertion = mlir::dyn_cast<mlir::tensor::InsertSliceOp>(*slice);
  const mlir::Type whole = staticSource(insertion ? insertion.getDest() : slice->getOperand(0)).getType();
  const auto bounds = mlir::verifyInBoundsSlice(mlir::cast<ShapedType>(whole).getShape(),
                                                slice.getMixedOffsets(), slice.getMixedSizes(),
                                                slice.getMixedStrides(), /*generateErrorMessage=*/true);
  if (!bounds.isValid) refuseSizes(slice, bounds.errorMessage);
}

bool refineAny(Operation* op) {
  if (mlir::isa<mlir::tensor::ExtractSliceOp, mlir::tensor::InsertSliceOp, mlir::memref::SubViewOp>(op)) {
    requireInside(mlir::cast<mlir::OffsetSizeAndStrideOpInterface>(op));
  }
  if (auto branch = mlir::dyn_cast<mlir::scf::IfOp>(op)) return refineIf(branch);
  if (auto loop = mlir::dyn_cast<mlir::scf::ForOp>(op)) return refineFor(loop);
  if (auto loop = mlir::dyn_cast<mlir::scf::WhileOp>(op)) return refineWhile(loop);
  if (isCast(op)) {
    const mlir::Type needed = op->getResult(0).getType();
    if (mlir::failed(mlir::verifyCompatibleShape(staticSource(op->getOperand(0)).getType(), needed))) {
      refuseSizes(op, printed(needed) + " is needed");
    }
    return false;
  }
  const bool takesAnyShape =
      mlir::isa<mlir::tosa::TosaDialect, mlir::linalg::LinalgDialect>(op->getDialect()) ||
      mlir::isa<mlir::tensor::ConcatOp, mlir::memref::CopyOp>(op);
  return takesAnyShape && !op->hasTrait<mlir::OpTrait::IsTerminator>() && refineOp(op);
}

/// Upstream's patterns that make sizes static once they are constants.
mlir::FrozenRewritePatternSet foldingPatterns(mlir::MLIRContext* context) {
  mlir::RewritePatternSet patterns(context);
  for (const mlir::RegisteredOperationName name : context->getRegisteredOperations()) {
    const llvm::StringRef dialect = name.getDialectNamespace();
    if (dialect == "tensor" || dialect == "memref" || dialect == "affine" ||
        name.getStringRef() == "scf.if") {
      name.getCanonicalizationPatterns(patterns, context);
    }
  }
  return {std::move(patterns), {"FoldEmptyTensorWithCastOp"}};
}

std::vector<Operation*> opsInOrder(mlir::func::FuncOp function) {
  std::vector<Operation*> ops;
  function.getBody().walk<mlir::WalkOrder::PreOrder>([&](Operation* op) { ops.push_back(op); });
  return ops;
}

void refineReturn(mlir::func::FuncOp function) {
  if (!function.getBody().hasOneBlock()) return;
  Operation* terminator = function.front().getTerminator();
  terminator->setOperands(staticSources(terminator->getOperands()));
  function.setType(
      function.getFunctionType().clone(function.getArgumentTypes(), terminator->getOperandTypes()));
}

}  // namespace

void propagateShapes(mlir::func::FuncOp function) {
  const auto hasStaticResults = [](Operation* op) { return allStatic(op->getResults()); };
  if (llvm::all_of(opsInOrder(function), hasStaticResults)) return;
  const mlir::FrozenRewritePatternSet patterns = foldingPatterns(function.getContext());
  const auto config = mlir::GreedyRewriteConfig().setUseTopDownTraversal();
  for (bool changed = true; changed;) {
    std::ignore = mlir::applyPatternsGreedily(function, patterns, config, &changed);
    const std::vector<Operation*> ops = opsInOrder(function);
    for (Operation* op : ops) changed |= !op->getParentOfType<mlir::scf::IfOp>() && refineAny(op);
    // Branches wait, for the sizes may yet decide that one is never taken.
    if (changed) continue;
    for (Operation* op : ops) changed |= refineAny(op);
  }
  refineReturn(function);
}

}  // namespace tilegauge::compiler
