#include "compiler-bridge/tensor/elements.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace tilegauge::compiler {
namespace {

/// The inner trips of a reduction that become straight-line code.
constexpr int64_t kUnrolledTrips = 16;

/// The product, if the op adds one that nothing else reads to a reduction's accumulator.
arith::MulFOp accumulatedProduct(Operation* op) {
  auto reduction = dyn_cast<linalg::LinalgOp>(op->getParentOp());
  if (!isa<arith::AddFOp>(op) || !reduction || reduction.getNumReductionLoops() == 0) return {};
  for (const unsigned side : {0U, 1U}) {
    auto product = op->getOperand(side).getDefiningOp<arith::MulFOp>();
    if (product && product->hasOneUse() && bitsOf(product.getType()) >= 16 &&
        llvm::is_contained(reduction.getRegionOutputArgs(), op->getOperand(1 - side))) {
      return product;
    }
  }
  return {};
}

bool mayTrap(Operation* op) { return dividesIntegers(op) || op->getNumRegions() > 0; }

/// The ops of a block that the wanted values depend on, in order.
SmallVector<Operation*> sliceFor(Block& block, ValueRange wanted, const mlir::IRMapping& known) {
  ValueSet needed(wanted.begin(), wanted.end());
  SmallVector<Operation*> ops;
  for (Operation& op : llvm::reverse(block)) {
    if (llvm::none_of(op.getResults(), [&](Value v) { return needed.contains(v) && !known.contains(v); })) {
      continue;
    }
    ops.push_back(&op);
    needed.insert_range(sourcesOf(&op));
  }
  std::ranges::reverse(ops);
  return ops;
}

}  // namespace

std::optional<Index> Elements::affineIndex(Value value, const Indices& point, int depth) const {
  if (const auto bound = indices_.find(value); bound != indices_.end()) return bound->second;
  if (const auto constant = mlir::getConstantIntValue(value)) {
    return llvm::isInt<32>(*constant) ? std::optional<Index>(*constant) : std::nullopt;
  }
  Operation* op = value.getDefiningOp();
  if (auto index = llvm::dyn_cast_or_null<linalg::IndexOp>(op)) return point[index.getDim()];
  if (depth == 0 || !op) return std::nullopt;
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op)) {
    return followsClamps_ ? clampedIndex(op, point, depth) : std::nullopt;
  }
  const auto left = affineIndex(op->getOperand(0), point, depth - 1);
  const auto right = affineIndex(op->getOperand(1), point, depth - 1);
  if (!left || !right || !llvm::isInt<32>(left->min()) || !llvm::isInt<32>(left->max())) return std::nullopt;
  if (!isa<arith::MulIOp>(op)) return isa<arith::AddIOp>(op) ? *left + *right : *left - *right;
  if (!right->terms().empty() || !llvm::isInt<24>(right->constant())) return std::nullopt;
  return *left * right->constant();
}

std::optional<Index> Elements::clampedIndex(Operation* op, const Indices& point, int depth) const {
  const bool isCast = isa<arith::IndexCastOp>(op);
  if (!isCast && !isa<arith::FloorDivSIOp, arith::MinSIOp, arith::MaxSIOp>(op)) return std::nullopt;
  if (bitsOf(op->getResult(0).getType()) < 32 || bitsOf(op->getOperand(0).getType()) < 32)
    return std::nullopt;
  const bool isSwapped =
      op->hasTrait<mlir::OpTrait::IsCommutative>() && mlir::getConstantIntValue(op->getOperand(0));
  const auto constant = isCast ? 0 : mlir::getConstantIntValue(op->getOperand(isSwapped ? 0 : 1));
  auto inner = affineIndex(op->getOperand(isSwapped ? 1 : 0), point, depth - 1);
  if (!constant || !llvm::isInt<32>(*constant) || !inner || !llvm::isInt<32>(inner->min()) ||
      !llvm::isInt<32>(inner->max()))
    return std::nullopt;
  if (isCast) return inner;
  if (isa<arith::FloorDivSIOp>(op)) return *constant > 0 ? std::optional(*inner / *constant) : std::nullopt;
  return isa<arith::MinSIOp>(op) ? minimum(*inner, *constant) : maximum(*inner, *constant);
}

Value Elements::at(Value value, const Indices& coordinates, const Guard& guard) {
  if (bound_.contains(value)) return bound_.lookup(value);
  if (guard.never() || sizeOf(value) == 0) return b_.zero(elementOf(value));
  if (!stored_.contains(value)) return compute(value, coordinates, guard);
  return atPosition(value, linearize(coordinates, shapeOf(value)), guard);
}

Value Elements::atPosition(Value value, const Index& position, const Guard& guard) {
  if (!stored_.contains(value) || guard.never())
    return at(value, delinearize(position, shapeOf(value)), guard);
  return load_(value, position, guard);
}

Index Elements::offset(mlir::OpFoldResult offset, int64_t extent) {
  if (const auto constant = mlir::getConstantIntValue(offset)) return *constant;
  const std::optional<Index> affine = indices_.empty() ? std::nullopt : affineIndex(cast<Value>(offset), {});
  return affine ? *affine : b_.variable(scalar(cast<Value>(offset)), extent);
}

void Elements::bind(Value scalar, const Index& index) {
  indices_[scalar] = index;
  bind(scalar, b_.emit(index, scalar.getType()));
}

Value Elements::compute(Value value, const Indices& coordinates, const Guard& guard) {
  const auto keyOf = [&](Value result) { return Key(result.getAsOpaquePointer(), coordinates, guard); };
  if (const Value known = known_[keyOf(value)]; b_.sees(known)) return known;
  Operation* op = value.getDefiningOp();
  const Builder::At at(b_, op->getLoc());
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    return computeStructured(structured, cast<mlir::OpResult>(value).getResultNumber(), coordinates, guard);
  }
  if (isTensor(value)) return known_[keyOf(value)] = computeView(op, coordinates, guard);
  mlir::IRMapping results;
  copy(op, {}, results, guard);
  for (const Value result : op->getResults()) known_[keyOf(result)] = results.lookup(result);
  return results.lookup(value);
}

Value Elements::computeStructured(linalg::LinalgOp op, unsigned result, const Indices& coordinates,
                                  const Guard& guard) {
  const LoopNest nest(op);
  Indices point = nest.origin();
  const mlir::AffineMap map = op.getIndexingMapMatchingResult(op->getOpResult(result));
  for (const auto& [expression, coordinate] : llvm::zip_equal(map.getResults(), coordinates)) {
    auto dimension = dyn_cast<mlir::AffineDimExpr>(expression);
    if (dimension && nest.kept.contains(dimension.getPosition())) point[dimension.getPosition()] = coordinate;
  }
  Values outputs = initial(op, point, guard);
  if (nest.reduced.size() > 0) outputs = sweep(op, nest.reduced, 0, point, outputs, guard);
  for (const mlir::OpResult each : op->getResults()) {
    const Indices place = applyMap(op.getIndexingMapMatchingResult(each), point);
    known_[{each.getAsOpaquePointer(), place, guard}] = outputs[each.getResultNumber()];
  }
  return known_[{op->getResult(result).getAsOpaquePointer(), coordinates, guard}] = outputs[result];
}

Values Elements::sweep(linalg::LinalgOp op, const LoopGroup& loops, size_t depth, Indices point,
                       ValueRange outputs, const Guard& guard) {
  if (depth == loops.loops().size()) return step(op, point, outputs, guard);
  const int64_t inner = mlir::ShapedType::getNumElements(loops.extents().drop_front(depth + 1));
  const int64_t trips = loops.extents()[depth];
  const int64_t unroll = trips * inner <= kUnrolledTrips ? trips : (inner == 1 ? 4 : 1);
  return b_.loop(trips, unroll, outputs, [&](const Index& trip, ValueRange carried) {
    point[loops.loops()[depth]] = trip;
    return sweep(op, loops, depth + 1, point, carried, guard);
  });
}

Values Elements::initial(linalg::LinalgOp op, const Indices& point, const Guard& guard) {
  const Builder::At here(b_, op.getLoc());
  Values outputs;
  for (mlir::OpOperand& init : op.getDpsInitsMutable()) {
    outputs.push_back(readsOperand(op, init)
                          ? at(init.get(), applyMap(op.getMatchingIndexingMap(&init), point), guard)
                          : b_.zero(elementOf(init.get())));
  }
  return outputs;
}

Values Elements::step(linalg::LinalgOp op, const Indices& point, ValueRange outputs, const Guard& guard) {
  mlir::IRMapping known;
  known.map(op.getRegionOutputArgs(), outputs);
  return inPayload(op, point, std::move(known), op.getBlock()->getTerminator()->getOperands(), guard);
}

Values Elements::inPayload(linalg::LinalgOp op, const Indices& point, mlir::IRMapping known,
                           ValueRange wanted, const Guard& guard) {
  const Builder::At here(b_, op.getLoc());
  return inBlock(*op.getBlock(), point, known, wanted, guard);
}

Values Elements::inBlock(Block& block, const Indices& point, mlir::IRMapping& known, ValueRange wanted,
                         const Guard& guard) {
  const auto provide = [&](Value value) {
    auto argument = dyn_cast<mlir::BlockArgument>(value);
    if (argument && argument.getOwner() == &block && !known.contains(value)) {
      known.map(value, ofArgument(argument, point, guard));
    }
  };
  for (Operation* op : sliceFor(block, wanted, known)) {
    llvm::for_each(sourcesOf(op), provide);
    copy(op, point, known, guard);
  }
  llvm::for_each(wanted, provide);
  return llvm::map_to_vector(wanted, [&](Value value) { return lookUp(value, known); });
}

/// An argument of a payload is an element of an operand, and one of `tensor.generate` or `pad` a coordinate.
Value Elements::ofArgument(mlir::BlockArgument argument, const Indices& point, const Guard& guard) {
  auto op = dyn_cast<linalg::LinalgOp>(argument.getOwner()->getParentOp());
  if (!op) return b_.emit(point[argument.getArgNumber()], b_.getIndexType());
  mlir::OpOperand* operand = op.getMatchingOpOperand(argument);
  if (!isTensor(operand->get())) return scalar(operand->get());
  return at(operand->get(), applyMap(op.getMatchingIndexingMap(operand), point), guard);
}

Value Elements::lookUp(Value value, const mlir::IRMapping& known) {
  return known.contains(value) ? known.lookup(value) : scalar(value);
}

void Elements::copy(Operation* op, const Indices& point, mlir::IRMapping& known, const Guard& guard) {
  // The payload of a named op has no place in the user's file.
  const Builder::At here(b_, isa<mlir::UnknownLoc>(op->getLoc()) ? b_.getLoc() : op->getLoc());
  if (auto index = dyn_cast<linalg::IndexOp>(op)) {
    known.map(index.getResult(), b_.emit(point[index.getDim()], b_.getIndexType()));
    return;
  }
  if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    Indices coordinates;
    for (const auto [index, size] : llvm::zip_equal(extract.getIndices(), shapeOf(extract.getTensor()))) {
      const std::optional<Index> affine = affineIndex(index, point);
      const Value opaque = lookUp(index, known);
      // The range of a variable must hold even where the guard does not.
      coordinates.push_back(affine ? *affine
                                   : b_.variable(b_.select(guard, opaque, b_.zero(opaque.getType())), size));
    }
    known.map(extract.getResult(), at(extract.getTensor(), coordinates, guard));
    return;
  }
  for (const Value source : sourcesOf(op)) {
    if (!isTensor(source)) known.map(source, lookUp(source, known));
  }
  if (arith::MulFOp product = accumulatedProduct(op);
      product && known.contains(product.getLhs()) && known.contains(product.getRhs())) {
    const Value accumulator = op->getOperand(op->getOperand(0) == product ? 1 : 0);
    known.map(op->getResult(0),
              mlir::math::FmaOp::create(b_, known.lookup(product.getLhs()), known.lookup(product.getRhs()),
                                        known.lookup(accumulator)));
    return;
  }
  const auto clone = [&] {
    Operation* copied = b_.cloneWithoutRegions(*op, known);
    copied->setLoc(b_.getLoc());
    copyRegions(op, copied, point, known);
    return copied;
  };
  if (guard.always() || !mayTrap(op)) {
    clone();
    return;
  }
  auto guarded = scf::IfOp::create(b_, op->getResultTypes(), b_.emit(guard), /*withElseRegion=*/true);
  const Builder::InsertionGuard outside(b_);
  b_.setInsertionPointToEnd(guarded.thenBlock());
  scf::YieldOp::create(b_, clone()->getResults());
  b_.setInsertionPointToEnd(guarded.elseBlock());
  scf::YieldOp::create(b_, llvm::map_to_vector(op->getResultTypes(), [&](Type t) { return b_.zero(t); }));
  known.map(op->getResults(), guarded.getResults());
}

/// The regions run only where the guard holds, so their ops need none.
void Elements::copyRegions(Operation* op, Operation* clone, const Indices& point, mlir::IRMapping& known) {
  const Builder::InsertionGuard outside(b_);
  for (auto [from, to] : llvm::zip_equal(op->getRegions(), clone->getRegions())) {
    if (from.empty()) continue;
    Block* block = b_.createBlock(&to);
    for (const Value argument : from.getArguments()) {
      known.map(argument, block->addArgument(argument.getType(), argument.getLoc()));
    }
    for (Operation& inner : from.front()) copy(&inner, point, known, {});
  }
}

}  // namespace tilegauge::compiler
