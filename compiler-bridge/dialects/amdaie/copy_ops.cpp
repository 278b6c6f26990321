#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler-bridge/dialects/amdaie/ops.h"
#include "isa/aie/limits.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {
namespace {

using mlir::LogicalResult;
using mlir::OpFoldResult;
using mlir::Value;

LogicalResult verifyAccess(mlir::Operation* op, const Access& access, const std::string& side) {
  const std::array lists{std::pair("offsets", &access.offsets), std::pair("sizes", &access.sizes),
                         std::pair("strides", &access.strides)};
  for (const auto& [name, list] : lists) {
    if (list->size() != access.offsets.size()) {
      return op->emitOpError() << side << name << " should have same number of dimensions as " << side
                               << "offsets: " << list->size() << " for " << access.offsets.size();
    }
  }
  for (const auto& [name, list] : lists) {
    for (const OpFoldResult entry : *list) {
      if (!entry) return op->emitOpError() << "has fewer values than dynamic " << side << name;
      const int64_t value = llvm::isa<Value>(entry) ? 0 : *mlir::getConstantIntValue(entry);
      if (value < 0)
        return op->emitOpError() << "expected " << side << name << " to be non-negative, but got " << value;
    }
  }
  return mlir::success();
}

/// Writes constant operands in line.
LogicalResult inlineConstants(DoublyStridedOp op, mlir::PatternRewriter& rewriter) {
  bool isChanged = false;
  for (const Side side : kSides) {
    Access access = op.getAccess(side);
    bool isFolded = false;
    for (auto* list : {&access.offsets, &access.sizes, &access.strides})
      isFolded |= mlir::succeeded(mlir::foldDynamicIndexList(*list, /*onlyNonNegative=*/true));
    if (isFolded) rewriter.modifyOpInPlace(op, [&] { op.setAccess(side, access); });
    isChanged |= isFolded;
  }
  return mlir::success(isChanged);
}

/// Adds a copy's operands, in the order of their segments.
template <typename Op>
class CopyBuilder {
 public:
  CopyBuilder(mlir::OpBuilder& builder, mlir::OperationState& state)
      : builder_(builder), state_(state), properties_(state.getOrAddProperties<typename Op::Properties>()) {}

  CopyBuilder& add(Value value) { return addSegment(value ? mlir::ValueRange(value) : mlir::ValueRange()); }

  CopyBuilder& add(Side side, const Access& access) {
    const bool isTarget = side == Side::Target;
    (isTarget ? properties_.target_static_offsets : properties_.source_static_offsets) =
        addList(access.offsets);
    (isTarget ? properties_.target_static_sizes : properties_.source_static_sizes) = addList(access.sizes);
    (isTarget ? properties_.target_static_strides : properties_.source_static_strides) =
        addList(access.strides);
    return *this;
  }

 private:
  CopyBuilder& addSegment(mlir::ValueRange values) {
    state_.addOperands(values);
    properties_.operandSegmentSizes[segments_++] = values.size();
    return *this;
  }

  mlir::DenseI64ArrayAttr addList(llvm::ArrayRef<OpFoldResult> entries) {
    const auto [constants, values] = mlir::decomposeMixedValues(entries);
    addSegment(values);
    return builder_.getDenseI64ArrayAttr(constants);
  }

  mlir::OpBuilder& builder_;
  mlir::OperationState& state_;
  typename Op::Properties& properties_;
  size_t segments_ = 0;
};

bool exceedsTile(Fifo fifo, size_t rank) {
  const std::optional<aie::TileKind> kind = tileKindOf(fifo);
  return kind && rank > maxRankOf(*kind);
}

}  // namespace

size_t maxRankOf(aie::TileKind kind) {
  return aie::limitsOf(kind).dimensions + (kind == aie::TileKind::Shim ? 1 : 0);
}

llvm::StringRef nameOf(Side side) { return side == Side::Target ? "target" : "source"; }

pattern::Symbolic symbolicOf(const Access& access) {
  const auto termOf = [](OpFoldResult entry) {
    const std::optional<int64_t> constant = mlir::getConstantIntValue(entry);
    const auto value = llvm::dyn_cast<Value>(entry);
    // Only an operand can be negative.
    return constant >= 0 || !value ? pattern::Term{*constant} : pattern::Term{0, value.getAsOpaquePointer()};
  };
  pattern::Symbolic result;
  for (size_t d = 0; d < access.rank(); ++d)
    result.push_back({termOf(access.offsets[d]), termOf(access.sizes[d]), termOf(access.strides[d])});
  return result;
}

Access accessOf(mlir::MLIRContext* context, const pattern::Symbolic& pattern) {
  const auto entryOf = [&](pattern::Term term) -> OpFoldResult {
    if (term.isConstant()) return mlir::getAsIndexOpFoldResult(context, term.value);
    return Value::getFromOpaquePointer(term.symbol);
  };
  Access access;
  for (const pattern::Axis& axis : pattern) {
    access.offsets.push_back(entryOf(axis.offset));
    access.sizes.push_back(entryOf(axis.size));
    access.strides.push_back(entryOf(axis.stride));
  }
  return access;
}

Access accessOf(mlir::MLIRContext* context, const pattern::Strided& pattern) {
  return accessOf(context, pattern::symbolicOf(pattern));
}

std::optional<pattern::Strided> stridedOf(const Access& access,
                                          llvm::function_ref<std::optional<int64_t>(Value)> valueOf) {
  const auto read = [&](OpFoldResult entry) {
    const std::optional<int64_t> constant = mlir::getConstantIntValue(entry);
    return constant || !valueOf ? constant : valueOf(llvm::cast<Value>(entry));
  };
  pattern::Strided result;
  for (size_t d = 0; d < access.rank(); ++d) {
    const auto offset = read(access.offsets[d]);
    const auto size = read(access.sizes[d]);
    const auto stride = read(access.strides[d]);
    if (!offset || !size || !stride) return std::nullopt;
    result.offset = pattern::plus(result.offset, pattern::times(*offset, *stride));
    result.dimensions.push_back({*size, *stride});
  }
  return result;
}

llvm::SmallVector<OpFoldResult> mix(mlir::MLIRContext* context, llvm::ArrayRef<int64_t> constants,
                                    mlir::OperandRange values) {
  llvm::SmallVector<OpFoldResult> entries;
  size_t used = 0;
  for (const int64_t constant : constants) {
    if (mlir::ShapedType::isStatic(constant)) {
      entries.push_back(mlir::getAsIndexOpFoldResult(context, constant));
    } else {
      entries.push_back(used < values.size() ? OpFoldResult(values[used++]) : OpFoldResult());
    }
  }
  return entries;
}

llvm::SmallVector<int64_t> assignValues(llvm::ArrayRef<OpFoldResult> entries,
                                        mlir::MutableOperandRange values) {
  const auto [constants, dynamic] = mlir::decomposeMixedValues(entries);
  if (!values.empty() || !dynamic.empty()) values.assign(dynamic);
  return constants;
}

LogicalResult verifyAccesses(mlir::Operation* op) {
  for (const Side side : kSides) {
    const Access access = llvm::cast<DoublyStridedOp>(op).getAccess(side);
    if (mlir::failed(verifyAccess(op, access, nameOf(side).str() + " "))) return mlir::failure();
  }
  return mlir::success();
}

Fifo endOf(Value connection, Side side) {
  if (auto op = connection.getDefiningOp<ConnectionOp>())
    return side == Side::Target ? op.getTarget() : op.getSource();
  mlir::Operation* op = connection.getDefiningOp();
  if (!llvm::isa_and_present<DmaCpyNdOp, CircularDmaCpyNdOp>(op)) return {};
  return llvm::cast<DoublyStridedOp>(op).getFifo(side);
}

Value connectionOf(mlir::Operation* op) {
  const bool hasOne = llvm::isa<NpuDmaCpyNdOp, NpuCircularDmaCpyNdOp, NpuHalfDmaCpyNdOp>(op);
  return hasOne ? op->getOperand(0) : Value();
}

void DmaCpyNdOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, Value target,
                       const Access& targetAccess, Value source, const Access& sourceAccess) {
  CopyBuilder<DmaCpyNdOp>(builder, state)
      .add(target)
      .add(Side::Target, targetAccess)
      .add(source)
      .add(Side::Source, sourceAccess);
  state.addTypes(builder.getIndexType());
}

Fifo DmaCpyNdOp::getFifo(Side side) { return side == Side::Target ? getTarget() : getSource(); }
bool DmaCpyNdOp::isCircular() { return false; }
bool DmaCpyNdOp::exceedsDimensions(Side side, size_t rank) { return exceedsTile(getFifo(side), rank); }
LogicalResult DmaCpyNdOp::canonicalize(DmaCpyNdOp op, mlir::PatternRewriter& rewriter) {
  return inlineConstants(op, rewriter);
}

void CircularDmaCpyNdOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, Value target,
                               const Access& targetAccess, Value source, const Access& sourceAccess) {
  CopyBuilder<CircularDmaCpyNdOp>(builder, state)
      .add(target)
      .add(Side::Target, targetAccess)
      .add(source)
      .add(Side::Source, sourceAccess);
  state.addTypes(builder.getIndexType());
}

Fifo CircularDmaCpyNdOp::getFifo(Side side) { return side == Side::Target ? getTarget() : getSource(); }
bool CircularDmaCpyNdOp::isCircular() { return true; }
bool CircularDmaCpyNdOp::exceedsDimensions(Side, size_t) { return false; }
LogicalResult CircularDmaCpyNdOp::canonicalize(CircularDmaCpyNdOp op, mlir::PatternRewriter& rewriter) {
  return inlineConstants(op, rewriter);
}

void NpuCircularDmaCpyNdOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, Value connection,
                                  const Access& target, const Access& source) {
  CopyBuilder<NpuCircularDmaCpyNdOp>(builder, state)
      .add(connection)
      .add(Side::Target, target)
      .add(Side::Source, source);
  state.addTypes(builder.getIndexType());
}

Fifo NpuCircularDmaCpyNdOp::getFifo(Side side) { return endOf(getConnection(), side); }
bool NpuCircularDmaCpyNdOp::isCircular() { return true; }
bool NpuCircularDmaCpyNdOp::exceedsDimensions(Side, size_t) { return false; }
LogicalResult NpuCircularDmaCpyNdOp::canonicalize(NpuCircularDmaCpyNdOp op, mlir::PatternRewriter& rewriter) {
  return inlineConstants(op, rewriter);
}

void NpuDmaCpyNdOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, Value connection,
                          const TaskSide& target, const TaskSide& source) {
  CopyBuilder<NpuDmaCpyNdOp> operands(builder, state);
  operands.add(connection);
  operands.add(target.fifo).add(Side::Target, target.access).add(target.bdId);
  operands.add(source.fifo).add(Side::Source, source.access).add(source.bdId);
  if (target.issuesToken) state.addTypes(builder.getType<AsyncTargetTokenType>());
  if (source.issuesToken) state.addTypes(builder.getType<AsyncSourceTokenType>());
}

TaskSide NpuDmaCpyNdOp::getSide(Side side) {
  const bool isTarget = side == Side::Target;
  return {isTarget ? getTarget() : getSource(), getAccess(side), isTarget ? getTargetBdId() : getSourceBdId(),
          static_cast<bool>(getToken(side))};
}

Value NpuDmaCpyNdOp::getToken(Side side) {
  for (const Value token : getAsyncTokens()) {
    if (llvm::isa<AsyncTargetTokenType>(token.getType()) == (side == Side::Target)) return token;
  }
  return {};
}

Fifo NpuDmaCpyNdOp::getFifo(Side side) {
  const Fifo own = side == Side::Target ? getTarget() : getSource();
  return own ? own : endOf(getConnection(), side);
}
bool NpuDmaCpyNdOp::isCircular() { return false; }
bool NpuDmaCpyNdOp::exceedsDimensions(Side side, size_t rank) { return exceedsTile(getFifo(side), rank); }
LogicalResult NpuDmaCpyNdOp::canonicalize(NpuDmaCpyNdOp op, mlir::PatternRewriter& rewriter) {
  return inlineConstants(op, rewriter);
}

Access NpuHalfDmaCpyNdOp::getAccess() {
  return {mix(getContext(), getStaticOffsets(), getOffsets()),
          mix(getContext(), getStaticSizes(), getSizes()),
          mix(getContext(), getStaticStrides(), getStrides())};
}

LogicalResult NpuHalfDmaCpyNdOp::verify() { return verifyAccess(*this, getAccess(), ""); }

}  // namespace tilegauge::amdaie
