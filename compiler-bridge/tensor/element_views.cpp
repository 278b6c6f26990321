// The elements of the tensor dialect's ops, which move data and compute nothing.
#include <llvm/ADT/TypeSwitch.h>

#include "compiler-bridge/tensor/elements.h"

namespace tilegauge::compiler {
namespace {

/// Up to this many pieces of a concatenation are all loaded, which keeps vectors whole. More take branches.
constexpr size_t kSelectedPieces = 4;

/// Which dimensions of the whole a slice leaves out.
llvm::SmallDenseSet<unsigned> droppedDimensions(mlir::OffsetSizeAndStrideOpInterface op, Value slice) {
  return *mlir::computeRankReductionMask(op.getStaticSizes(), shapeOf(slice));
}

}  // namespace

Indices coordinatesInWhole(Elements& elements, mlir::OffsetSizeAndStrideOpInterface op, Value whole,
                           Value slice, const Indices& coordinates) {
  const auto dropped = droppedDimensions(op, slice);
  Indices outer;
  auto next = coordinates.begin();
  for (const auto [d, offset] : llvm::enumerate(op.getMixedOffsets())) {
    outer.push_back(elements.offset(offset, shapeOf(whole)[d]));
    if (!dropped.contains(d)) outer.back() = outer.back() + *next++ * op.getStaticStride(d);
  }
  return outer;
}

Value Elements::computeView(Operation* op, const Indices& coordinates, const Guard& guard) {
  const Value result = op->getResult(0);
  const auto position = [&] { return linearize(coordinates, shapeOf(result)); };
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case([&](arith::ConstantOp constant) {
        const auto splat =
            cast<mlir::DenseElementsAttr>(constant.getValue()).getSplatValue<mlir::Attribute>();
        return arith::ConstantOp::create(b_, cast<mlir::TypedAttr>(splat));
      })
      .Case([&](arith::SelectOp select) {
        const Value condition = select.getCondition();
        const Value which = isTensor(condition) ? at(condition, coordinates, guard) : scalar(condition);
        const Value then = at(select.getTrueValue(), coordinates, guard);
        return b_.select(which, then, at(select.getFalseValue(), coordinates, guard));
      })
      .Case([&](tensor::SplatOp splat) { return scalar(splat.getInput()); })
      .Case([&](tensor::FromElementsOp list) {
        Value chosen = scalar(list.getElements().front());
        for (int64_t i = 1; i < sizeOf(result); ++i) {
          const Guard here = Guard().within(position(), i, i + 1);
          if (!here.never()) chosen = b_.select(here, scalar(list.getElements()[i]), chosen);
        }
        return chosen;
      })
      .Case([&](tensor::GenerateOp generate) {
        Block& body = generate.getBody().front();
        mlir::IRMapping known;
        return inBlock(body, coordinates, known, body.getTerminator()->getOperands(), guard).front();
      })
      .Case([&](tensor::PadOp pad) { return padded(pad, coordinates, guard); })
      .Case([&](tensor::ConcatOp concat) {
        return concatenated(concat.getInputs(), concat.getDim(), coordinates, guard);
      })
      .Case([&](tensor::ExtractSliceOp slice) { return sliced(slice, coordinates, guard); })
      .Case<tensor::InsertSliceOp, tensor::InsertOp>(
          [&](auto insert) { return overlaid(insert, coordinates, guard); })
      .Default([&](Operation* reshape) {
        return b_.reinterpret(atPosition(reshape->getOperand(0), position(), guard), elementOf(result));
      });
}

Value Elements::padded(tensor::PadOp op, const Indices& coordinates, const Guard& guard) {
  const Value source = op.getSource();
  Guard inside;
  Indices inner;
  for (const auto [d, low] : llvm::enumerate(op.getMixedLowPad())) {
    inner.push_back(coordinates[d] - offset(low, shapeOf(op)[d] + 1));
    inside = inside.within(inner.back(), 0, shapeOf(source)[d]);
  }
  const Value element = at(source, inner, guard & inside);
  if (inside.always()) return element;
  Block& body = op.getRegion().front();
  mlir::IRMapping known;
  const auto padding = [&] {
    return inBlock(body, coordinates, known, body.getTerminator()->getOperands(), guard).front();
  };
  if (op.getConstantPaddingValue()) return b_.select(inside, element, padding());
  return b_.choose(inside, element.getType(), [&] { return element; }, padding);
}

Value Elements::concatenated(ValueRange pieces, size_t axis, const Indices& coordinates, const Guard& guard) {
  if (pieces.size() == 1) return at(pieces.front(), coordinates, guard);
  const ValueRange front = pieces.take_front(pieces.size() / 2);
  const ValueRange back = pieces.drop_front(front.size());
  int64_t split = 0;
  for (const Value piece : front) split += shapeOf(piece)[axis];
  const Index& along = coordinates[axis];
  const Guard inFront = Guard().within(along, along.min(), split);
  const Guard inBack = Guard().within(along, split, along.max() + 1);
  Indices shifted = coordinates;
  shifted[axis] = along - split;
  if (pieces.size() > kSelectedPieces || inFront.always() || inFront.never()) {
    return b_.choose(
        inFront, elementOf(pieces.front()), [&] { return concatenated(front, axis, coordinates, guard); },
        [&] { return concatenated(back, axis, shifted, guard); });
  }
  const Value first = concatenated(front, axis, coordinates, guard & inFront);
  return b_.select(inFront, first, concatenated(back, axis, shifted, guard & inBack));
}

Value Elements::sliced(tensor::ExtractSliceOp op, const Indices& coordinates, const Guard& guard) {
  return at(op.getSource(), coordinatesInWhole(*this, op, op.getSource(), op, coordinates), guard);
}

Value Elements::overlaid(tensor::InsertSliceOp op, const Indices& coordinates, const Guard& guard) {
  const auto dropped = droppedDimensions(op, op.getSource());
  Guard inside;
  Indices inner;
  for (const auto [d, start] : llvm::enumerate(op.getMixedOffsets())) {
    const int64_t stride = op.getStaticStride(d);
    const Index distance = (coordinates[d] - offset(start, shapeOf(op)[d])) * (stride < 0 ? -1 : 1);
    const int64_t pitch = std::max<int64_t>(1, std::abs(stride));
    inside = inside.within(distance / pitch, 0, op.getStaticSize(d)).within(distance % pitch, 0, 1);
    if (!dropped.contains(d)) inner.push_back(distance / pitch);
  }
  if (inside.never()) return at(op.getDest(), coordinates, guard);
  const Value element = at(op.getSource(), inner, guard & inside);
  return inside.always() ? element : b_.select(inside, element, at(op.getDest(), coordinates, guard));
}

Value Elements::overlaid(tensor::InsertOp op, const Indices& coordinates, const Guard& guard) {
  Guard here;
  for (const auto [d, index] : llvm::enumerate(op.getIndices())) {
    here = here.within(coordinates[d] - offset(index, shapeOf(op)[d]), 0, 1);
  }
  if (here.never()) return at(op.getDest(), coordinates, guard);
  const Value element = scalar(op.getScalar());
  return here.always() ? element : b_.select(here, element, at(op.getDest(), coordinates, guard));
}

}  // namespace tilegauge::compiler
