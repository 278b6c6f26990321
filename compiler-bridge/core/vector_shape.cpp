// The ops of the vector dialect that move lanes, and those that make masks.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler-bridge/core/lanes.h"
#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler::cores {
namespace {

namespace vector = mlir::vector;
using core::Value;
using enum core::Operation;

SmallVector<int64_t> integersOf(mlir::ArrayAttr array) {
  return mlir::extractFromIntegerArrayAttr<int64_t>(array);
}

Value broadcast(Lowering& l, vector::BroadcastOp op) {
  const ArrayRef<int64_t> from = shapeOf(op.getSource());
  const Value source = l.valueOf(op.getSource());
  if (op.getResultVectorType().getNumElements() == 1) return source;
  return rearranged(l, source, shapeOf(op), [&](Position at) {
    SmallVector<int64_t> position(at.take_back(from.size()));
    for (size_t d = 0; d < from.size(); ++d) position[d] %= from[d];
    return laneAt(from, position);
  });
}

Value transpose(Lowering& l, vector::TransposeOp op) {
  const SmallVector<int64_t> inverse = mlir::invertPermutationVector(op.getPermutation());
  return rearranged(l, l.valueOf(op.getVector()), shapeOf(op), [&](Position at) {
    return laneAt(shapeOf(op.getVector()), mlir::applyPermutation(at, inverse));
  });
}

/// The number of the part that a position of the leading dimensions names.
Value partAt(Lowering& l, ArrayRef<int64_t> shape, ArrayRef<mlir::OpFoldResult> position) {
  Value part = l.b.constant(0);
  for (const auto& [size, index] : llvm::zip(shape, position)) {
    part = l.b.compute(Add, l.b.compute(Mul, part, l.b.constant(size)), l.indexOf(index));
  }
  return part;
}

Value insert(Lowering& l, vector::InsertOp op) {
  const Value part = l.valueOf(op.getValueToStore());
  const Value whole = l.valueOf(op.getDest());
  const Value number = partAt(l, shapeOf(op), op.getMixedPosition());
  const std::array<int64_t, 2> shape{whole.lanes / part.lanes, part.lanes};
  if (const auto known = l.b.constantOf(number)) {
    const auto lanes = forEachPosition<core::Register>(shape, [&](Position at) {
      return at[0] == *known ? part.first + at[1] : whole.first + laneAt(shape, at);
    });
    return l.b.shuffle(lanes, whole.type);
  }
  return l.b.select(l.b.compute(Equal, indicesAlong(l, shape, 0), number),
                    rearranged(l, part, shape, [](Position at) { return at[1]; }), whole);
}

Value extractSlice(Lowering& l, vector::ExtractStridedSliceOp op) {
  const SmallVector<int64_t> offsets = integersOf(op.getOffsets());
  return rearranged(l, l.valueOf(op.getSource()), shapeOf(op), [&](Position at) {
    SmallVector<int64_t> position(at);
    for (size_t d = 0; d < offsets.size(); ++d) position[d] += offsets[d];
    return laneAt(shapeOf(op.getSource()), position);
  });
}

Value insertSlice(Lowering& l, vector::InsertStridedSliceOp op) {
  const Value part = l.valueOf(op.getValueToStore());
  const Value whole = l.valueOf(op.getDest());
  const ArrayRef<int64_t> shape = shapeOf(op);
  std::vector<core::Register> lanes(whole.lanes);
  std::iota(lanes.begin(), lanes.end(), whole.first);
  const int64_t start = laneAt(shape, integersOf(op.getOffsets()));
  const auto targets = forEachPosition<int64_t>(shapeOf(op.getValueToStore()), [&](Position at) {
    return start + laneAt(shape.take_back(at.size()), at);
  });
  for (size_t lane = 0; lane < targets.size(); ++lane) lanes[targets[lane]] = part.first + lane;
  return l.b.shuffle(std::move(lanes), whole.type);
}

Value shuffle(Lowering& l, vector::ShuffleOp op) {
  const Value first = l.valueOf(op.getV1());
  const Value second = l.valueOf(op.getV2());
  const int64_t rowLanes = mlir::computeProduct(shapeOf(op).drop_front());
  std::vector<core::Register> lanes;
  for (const int64_t row : op.getMask()) {
    const int64_t start = std::max<int64_t>(row, 0) * rowLanes;
    for (int64_t lane = start; lane < start + rowLanes; ++lane) {
      lanes.push_back(lane < first.lanes ? first.first + lane : second.first + lane - first.lanes);
    }
  }
  return l.b.shuffle(std::move(lanes), first.type);
}

Value maskBelow(Lowering& l, ArrayRef<int64_t> shape, ArrayRef<Value> bounds) {
  if (shape.empty()) return l.b.compute(LessS, l.b.constant(0), bounds[0]);
  Value mask = l.b.constant(1, core::kBool);
  for (size_t d = 0; d < shape.size(); ++d) {
    mask = l.b.compute(And, mask, l.b.compute(LessS, indicesAlong(l, shape, d), bounds[d]));
  }
  return mask;
}

/// The results, or none for an op of another kind.
SmallVector<Value> resultsOf(Lowering& l, mlir::Operation* op) {
  using Values = SmallVector<Value>;
  const auto in = [&](unsigned i) { return l.valueOf(op->getOperand(i)); };
  return llvm::TypeSwitch<mlir::Operation*, Values>(op)
      .Case([&](vector::BroadcastOp o) { return Values{broadcast(l, o)}; })
      .Case([&](vector::ShapeCastOp) { return Values{in(0)}; })
      .Case([&](vector::BitCastOp o) { return Values{l.b.bitcast(in(0), l.layoutOf(o.getType()).type)}; })
      .Case([&](vector::TransposeOp o) { return Values{transpose(l, o)}; })
      .Case([&](vector::ExtractOp o) {
        const Value number = partAt(l, shapeOf(o.getSource()), o.getMixedPosition());
        return Values{l.b.pick(number, in(0), l.layoutOf(o.getType()).lanes)};
      })
      .Case([&](vector::InsertOp o) { return Values{insert(l, o)}; })
      .Case([&](vector::ExtractStridedSliceOp o) { return Values{extractSlice(l, o)}; })
      .Case([&](vector::InsertStridedSliceOp o) { return Values{insertSlice(l, o)}; })
      .Case([&](vector::ShuffleOp o) { return Values{shuffle(l, o)}; })
      .Case([&](vector::FromElementsOp o) { return Values{l.b.concatenate(l.valuesOf(o.getElements()))}; })
      .Case([&](vector::ToElementsOp) {
        return llvm::map_to_vector(llvm::seq(in(0).lanes), [&](uint32_t lane) { return in(0).slice(lane); });
      })
      .Case([&](vector::InterleaveOp) {
        const auto lanes = forEachPosition<core::Register>(
            {in(0).lanes, 2}, [&](Position at) { return in(at[1]).first + at[0]; });
        return Values{l.b.shuffle(lanes, in(0).type)};
      })
      .Case([&](vector::DeinterleaveOp) {
        const auto half = [&](int64_t first) {
          return rearranged(l, in(0), in(0).lanes / 2, [&](Position at) { return 2 * at[0] + first; });
        };
        return Values{half(0), half(1)};
      })
      .Case([&](vector::StepOp o) { return Values{indicesAlong(l, shapeOf(o), 0)}; })
      .Case([&](vector::CreateMaskOp o) {
        return Values{maskBelow(l, shapeOf(o), l.valuesOf(o.getOperands()))};
      })
      .Case([&](vector::ConstantMaskOp o) {
        const auto bounds =
            llvm::map_to_vector(o.getMaskDimSizes(), [&](int64_t size) { return l.b.constant(size); });
        return Values{maskBelow(l, shapeOf(o), bounds)};
      })
      .Default(Values{});
}

void lowerMasked(Lowering& l, vector::MaskOp op) {
  mlir::Operation* masked = op.getMaskableOp();
  const Value mask = l.valueOf(op.getMask());
  if (masked != nullptr && !lowerVectorAccess(l, masked, mask) && !lowerVectorReduction(l, masked, mask)) {
    l.refuse("a core cannot execute '" + printed(masked->getName()) + "' under a mask");
  }
  l.bind(op.getResults(), l.boundsOf(op.getMaskBlock()->getTerminator()->getOperands()));
  if (op.getPassthru()) {
    l.bind(op.getResult(0), l.b.select(mask, l.valueOf(op.getResult(0)), l.valueOf(op.getPassthru())));
  }
}

}  // namespace

bool lowerVectorShape(Lowering& l, mlir::Operation* op) {
  if (const auto masked = dyn_cast<vector::MaskOp>(op)) {
    lowerMasked(l, masked);
    return true;
  }
  const SmallVector<Value> results = resultsOf(l, op);
  for (const auto& [result, value] : llvm::zip(op->getResults(), results)) {
    // Elements of more than 64 bits take several lanes, which most of these ops do not allow for.
    if (value.lanes != l.layoutOf(result.getType()).lanes) l.laneOf(result.getType());
    l.bind(result, value);
  }
  return !results.empty();
}

}  // namespace tilegauge::compiler::cores
