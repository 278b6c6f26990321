#include "compiler-bridge/aie/matmul/core_program.h"

#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/IR/Iterators.h>

namespace tilegauge::compiler {
namespace {

using mlir::AffineExpr;
using mlir::AffineMap;
using mlir::utils::IteratorType;

/// Some elements of a dense memref.
Value window(Builder& b, Value memory, mlir::OpFoldResult offset, ArrayRef<int64_t> sizes,
             ArrayRef<int64_t> strides) {
  return memref::ReinterpretCastOp::create(b, memory, offset,
                                           mlir::getAsIndexOpFoldResult(b.getContext(), sizes),
                                           mlir::getAsIndexOpFoldResult(b.getContext(), strides));
}

/// Bytes as elements of a type.
Value viewOf(Builder& b, Value bytes, int64_t skipped, Type element) {
  const auto type = mlir::MemRefType::get((sizeOf(bytes) - skipped) / bytesOf(element), element, AffineMap(),
                                          cast<mlir::MemRefType>(bytes.getType()).getMemorySpace());
  return memref::ViewOp::create(b, type, bytes, b.integer(skipped, b.getIndexType()), ValueRange());
}

/// A part of one dimension.
Value sliceOf(Builder& b, Value memory, size_t dimension, const Index& start, int64_t size) {
  if (size == shapeOf(memory)[dimension]) return memory;
  auto sizes = mlir::getAsIndexOpFoldResult(b.getContext(), shapeOf(memory));
  SmallVector<mlir::OpFoldResult> offsets(sizes.size(), b.getIndexAttr(0));
  offsets[dimension] = mlir::getAsOpFoldResult(b.emit(start, b.getIndexType()));
  sizes[dimension] = b.getIndexAttr(size);
  return memref::SubViewOp::create(b, memory, offsets, sizes,
                                   SmallVector<mlir::OpFoldResult>(sizes.size(), b.getIndexAttr(1)));
}

/// A `linalg.generic` on those of the memrefs that the payload reads, or a `linalg.fill` if it is a constant.
/// The last memref is the output, and the last `reduced` loops are reductions.
void generic(Builder& b, ValueRange memories, ArrayRef<SmallVector<AffineExpr>> indices, size_t loops,
             size_t reduced, function_ref<Value(ValueRange elements)> payload) {
  mlir::Region region;
  Block& body = region.emplaceBlock();
  for (const Value memory : memories) body.addArgument(elementOf(memory), b.getLoc());
  Value result;
  {
    const Builder::InsertionGuard outside(b);
    b.setInsertionPointToEnd(&body);
    result = payload(body.getArguments());
    linalg::YieldOp::create(b, result);
  }
  if (auto constant = result.getDefiningOp<arith::ConstantOp>()) {
    linalg::FillOp::create(b, b.clone(*constant)->getResult(0), memories.back());
    return;
  }
  Values used;
  SmallVector<AffineMap> maps;
  llvm::BitVector unread;
  for (const auto [memory, element, each] : llvm::zip_equal(memories, body.getArguments(), indices)) {
    unread.push_back(element.use_empty() && element != body.getArguments().back());
    if (unread.back()) continue;
    used.push_back(memory);
    maps.push_back(AffineMap::get(loops, 0, each, b.getContext()));
  }
  body.eraseArguments(unread);
  SmallVector<IteratorType> iterators(loops - reduced, IteratorType::parallel);
  iterators.append(reduced, IteratorType::reduction);
  linalg::GenericOp::create(b, ValueRange(used).drop_back(), used.back(), maps, iterators)
      .getRegion()
      .takeBody(region);
}

class CoreProgram {
 public:
  CoreProgram(Workgroup& workgroup, const Product& product, const ProductGeometry& geometry,
              const CorePorts& ports)
      : product_(product),
        g_(geometry),
        tiling_(geometry.tiling),
        ports_(ports),
        sumType_(sumTypeOf(product)) {
    if (!g_.problem.sumsInResult) ownSums_ = workgroup.buffer(ports.tile, packedResult(tiling_, 1), sumType_);
    for (const Parcel& parcel : g_.parcels) {
      staging_.push_back(workgroup.buffer(ports.tile, parcel.stagingBytes,
                                          mlir::IntegerType::get(sumType_.getContext(), 8)));
    }
  }

  void build(Builder& b) {
    repeat(b, g_.blocks(kN), [&](const Index&) {
      receiveAll(b, true);
      repeat(b, g_.passesOfColumn(), [&](const Index&) { pass(b); });
    });
    // Such as the view of an extra that only one of the start and the finish reads.
    b.getInsertionBlock()->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](Operation* op) {
      if (mlir::isOpTriviallyDead(op)) op->erase();
    });
  }

 private:
  static void repeat(Builder& b, int64_t trips, function_ref<void(const Index&)> body) {
    b.loop(trips, 1, {}, [&](const Index& trip, ValueRange) {
      body(trip);
      return Values();
    });
  }

  static void discard(Builder& b, int64_t objects, Value connection) {
    repeat(b, objects, [&](const Index&) {
      Workgroup::acquire(b, connection);
      Workgroup::release(b, connection);
    });
  }

  /// The first trip is peeled to join the fill, and the last to join the consumers.
  void pass(Builder& b) {
    receiveAll(b, false);
    const Value sums = ownSums_ ? ownSums_ : Workgroup::acquire(b, ports_.result);
    start(b, sums);

    // The last object in L2 starts with what the one before it has ended with.
    const int64_t k = tiling_.core[kK];
    const int64_t repeated = g_.blocks(kK) * tiling_.depth - g_.problem.extents[kK];
    const int64_t before = repeated == 0 ? 0 : (g_.blocks(kK) - 1) * tiling_.depth / k;
    const int64_t after = g_.problem.extents[kK] / k - before;
    const auto whole = [&](int64_t trips) { repeat(b, trips, [&](const Index&) { trip(b, sums, 0); }); };
    whole(1);
    if (before > 0) {
      whole(before - 1);
      repeat(b, repeated / k, [&](const Index&) {
        discard(b, 1, ports_.operands[kN]);
        discard(b, tiling_.slices, ports_.operands[kM]);
      });
      if (repeated % k != 0) trip(b, sums, repeated % k);
    }
    const int64_t left = before > 0 ? after : after - 1;
    if (left > 0) {
      whole(left - 1);
      whole(1);
    }

    const int64_t rows = shapeOf(sums)[1] / g_.resultSlices();
    repeat(b, g_.resultSlices(), [&](const Index& slice) {
      const Value result = ownSums_ ? Workgroup::acquire(b, ports_.result) : sums;
      finish(b, sliceOf(b, sums, 1, slice * rows, rows), result, slice);
      Workgroup::release(b, ports_.result);
    });
  }

  void receiveAll(Builder& b, bool kept) const {
    for (const auto [parcel, staging] : llvm::zip_equal(g_.parcels, staging_)) {
      if (parcel.isKept == kept) receive(b, parcel, staging);
    }
  }

  /// Where the core's own part starts in the stream.
  int64_t startOfPart(const Parcel& parcel) const { return ports_.column * parcel.partBytes % parcel.bytes; }

  /// Undoes the packing of the rows that hold the core's part.
  void receive(Builder& b, const Parcel& parcel, Value staging) const {
    const OperandFlow& carrier = g_.operands[kM];
    const Value connection = ports_.operands[kM];
    const int64_t k = tiling_.core[kK];
    const int64_t pitch = carrier.rowBytes() / carrier.elementBytes;
    // A band is the tiles that lie side by side in the stream.
    const int64_t rowsOfBand = carrier.rectangle(carrier.width, k)[0];
    const int64_t rowsOfSlice = rowsOfBand / tiling_.slices;
    const int64_t tilesOfBand = carrier.isAlongK ? carrier.held / k : 1;
    const int64_t first = startOfPart(parcel) / carrier.rowBytes();
    const int64_t end = divideCeilSigned(startOfPart(parcel) + parcel.partBytes, carrier.rowBytes());
    const auto copyRows = [&](const Index& tile, int64_t from, int64_t to) {
      const Value slice = Workgroup::acquire(b, connection);
      const int64_t width = shapeOf(slice).back();
      const std::array sizes{shapeOf(slice).front(), to - from, width};
      const Value source = window(b, slice, b.getIndexAttr(from % rowsOfSlice * width), sizes,
                                  {rowsOfSlice * width, width, 1});
      const Value offset = b.emit(tile * k + (from - first) * pitch, b.getIndexType());
      const Value whole = viewOf(b, staging, 0, elementOf(slice));
      linalg::CopyOp::create(b, source,
                             window(b, whole, mlir::getAsOpFoldResult(offset), sizes, {width, pitch, 1}));
      Workgroup::release(b, connection);
    };
    int64_t band = first / rowsOfBand;
    discard(b, band * tilesOfBand * tiling_.slices, connection);
    for (; band * rowsOfBand < end; ++band) {
      repeat(b, tilesOfBand, [&](const Index& tile) {
        for (int64_t row = band * rowsOfBand; row < (band + 1) * rowsOfBand; row += rowsOfSlice) {
          const int64_t from = std::max(row, first);
          const int64_t to = std::min(row + rowsOfSlice, end);
          from < to ? copyRows(tile, from, to) : discard(b, 1, connection);
        }
      });
    }
    discard(b, (parcel.objects * carrier.held / k - band * tilesOfBand) * tiling_.slices, connection);
  }

  /// The operand's next object, without the first `skipped` of its k.
  Value acquireFrom(Builder& b, size_t side, int64_t skipped) const {
    const int64_t step = tiling_.instruction[kK];
    const bool isAlongK = g_.operands[side].isAlongK;
    const size_t steps = isAlongK ? 0 : 1;
    const Value whole = Workgroup::acquire(b, ports_.operands[side]);
    const Value tile = sliceOf(b, whole, steps, skipped / step, shapeOf(whole)[steps] - skipped / step);
    if (skipped % step != 0) {
      // On both sides, since zero times infinity is no zero.
      const Value seen = sliceOf(b, sliceOf(b, tile, steps, 0, 1), isAlongK ? 3 : 2, 0, skipped % step);
      linalg::FillOp::create(b, b.zero(elementOf(tile)), seen);
    }
    return tile;
  }

  void trip(Builder& b, Value sums, int64_t skipped) const {
    // The loops are the four of the packed result, and then k's outer and inner.
    const auto loop = [&](unsigned position) { return b.getAffineDimExpr(position); };
    const auto indicesOf = [&](size_t side, AffineExpr outer, AffineExpr inner) {
      return g_.operands[side].isAlongK ? SmallVector<AffineExpr>{loop(4), outer, inner, loop(5)}
                                        : SmallVector<AffineExpr>{outer, loop(4), loop(5), inner};
    };
    const std::array indices{indicesOf(kM, loop(1), loop(2)), indicesOf(kN, loop(0), loop(3)),
                             SmallVector<AffineExpr>{loop(0), loop(1), loop(2), loop(3)}};
    const int64_t rows = shapeOf(sums)[1] / tiling_.slices;
    const Value right = acquireFrom(b, kN, skipped);
    repeat(b, tiling_.slices, [&](const Index& slice) {
      const Value left = acquireFrom(b, kM, skipped);
      generic(b, {left, right, sliceOf(b, sums, 1, slice * rows, rows)}, indices, 6, 2,
              [&](ValueRange elements) { return multiplyAdd(b, elements); });
      Workgroup::release(b, ports_.operands[kM]);
    });
    Workgroup::release(b, ports_.operands[kN]);
  }

  Value multiplyAdd(Builder& b, ValueRange elements) const {
    const auto wide = [&](size_t side) {
      return mlir::convertScalarToDtype(b, b.getLoc(), elements[side], sumType_, product_.isUnsigned[side]);
    };
    const Value left = wide(kM);
    const Value right = wide(kN);
    if (sumType_.isFloat())
      return arith::AddFOp::create(b, elements[2], arith::MulFOp::create(b, left, right));
    return arith::AddIOp::create(b, elements[2], arith::MulIOp::create(b, left, right));
  }

  /// Computes each element of `output` from that of `sums`, which may be null, and of each extra. Both
  /// are the same slice of the tile.
  void map(Builder& b, Value sums, Value output, const Index& slice,
           function_ref<Value(Value sum, ValueRange extras)> payload) const {
    const auto all = llvm::map_to_vector(llvm::seq(4), [&](int loop) { return b.getAffineDimExpr(loop); });
    const auto extras = ArrayRef(product_.matrices).drop_front(Product::kFirstExtra);
    const ArrayRef<int64_t> shape = shapeOf(output);
    Values memories;
    SmallVector<SmallVector<AffineExpr>> indices;
    for (const auto [parcel, staging, extra] : llvm::zip_equal(g_.parcels, staging_, extras)) {
      const int64_t pitch = parcel.byColumn ? tiling_.core[kN] : 1;
      const std::array<int64_t, 4> everyStride{shape[3], shape[2] * pitch, pitch, 1};
      SmallVector<int64_t> sizes;
      SmallVector<int64_t> strides;
      indices.emplace_back();
      for (const auto [loop, varies] :
           llvm::enumerate(std::array{parcel.byColumn, parcel.byRow, parcel.byRow, parcel.byColumn})) {
        if (!varies) continue;
        sizes.push_back(shape[loop]);
        strides.push_back(everyStride[loop]);
        indices.back().push_back(all[loop]);
      }
      const Value part =
          viewOf(b, staging, startOfPart(parcel) % g_.operands[kM].rowBytes(), extra.place.element);
      const Value offset = b.emit(slice * (parcel.byRow ? shape[1] * shape[2] * pitch : 0), b.getIndexType());
      memories.push_back(window(b, part, mlir::getAsOpFoldResult(offset), sizes, strides));
    }
    if (sums && sums != output) memories.push_back(sums);
    memories.push_back(output);
    indices.resize(memories.size(), SmallVector<AffineExpr>(all));
    generic(b, memories, indices, 4, 0, [&](ValueRange elements) {
      return payload(elements[extras.size()], elements.take_front(extras.size()));
    });
  }

  void start(Builder& b, Value sums) const {
    map(b, nullptr, sums, 0, [&](Value, ValueRange extras) {
      return product_.start ? product_.start(b, extras) : b.zero(sumType_);
    });
  }

  void finish(Builder& b, Value sums, Value result, const Index& slice) const {
    if (!product_.finish && sums == result) return;
    map(b, sums, result, slice, [&](Value sum, ValueRange extras) {
      return product_.finish ? product_.finish(b, sum, extras) : sum;
    });
  }

  const Product& product_;
  const ProductGeometry& g_;
  const ProductTiling& tiling_;
  const CorePorts& ports_;
  Type sumType_;
  /// Null where the sums are kept in the result's object.
  Value ownSums_;
  Values staging_;
};

}  // namespace

std::array<int64_t, 4> packedShape(const Rectangle& tile, const Rectangle& instruction) {
  return {tile[1] / instruction[1], tile[0] / instruction[0], instruction[0], instruction[1]};
}

std::array<int64_t, 4> packedResult(const ProductTiling& tiling, int64_t slices) {
  return packedShape({tiling.core[kM] / slices, tiling.core[kN]},
                     {tiling.instruction[kM], tiling.instruction[kN]});
}

void addProductCore(Workgroup& workgroup, const Product& product, const ProductGeometry& geometry,
                    const CorePorts& ports) {
  CoreProgram program(workgroup, product, geometry, ports);
  workgroup.core(ports.tile, ports.operands, ports.result, [&](Builder& b) { program.build(b); });
}

}  // namespace tilegauge::compiler
