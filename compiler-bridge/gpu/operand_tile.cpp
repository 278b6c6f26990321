#include "compiler-bridge/gpu/operand_tile.h"

#include <numeric>

namespace tilegauge::compiler {
namespace {

constexpr int64_t kSectorBytes = 32;

/// The start of a run of `width`, moved back to the last whole run before `extent`.
Index clampRun(const Index& start, int64_t width, int64_t extent) {
  return minimum(start / width, extent / width - 1) * width;
}

}  // namespace

OperandTile::OperandTile(Kernel& kernel, const Contraction& contraction, size_t side,
                         const ProductTiles& tiles, const Contiguity& contiguity, Indices point, Index origin)
    : kernel_(kernel),
      contraction_(contraction),
      side_(contraction.sides[side]),
      point_(std::move(point)),
      origin_(std::move(origin)),
      size_(tiles.block[side]),
      perThread_(tiles.thread[side]),
      depth_(tiles.depth),
      threads_(tiles.threads()),
      word_(wordFor(side_.operand.getType())),
      alongK_(contiguity.loop && contraction.k.contains(*contiguity.loop)),
      chunk_(std::gcd(depth_, kSectorBytes / bytesOf(word_))),
      run_(std::min(perThread_, kVectorBytes / bytesOf(word_))),
      // A warp's transposing stores cover one chunk of steps, and the padding sends each to other banks.
      pitch_(size_ + (alongK_ ? kRowPadding : 0)),
      array_(kernel.shared(word_, tiles.stages * depth_ * pitch_)) {
  const LoopGroup& along = alongK_ ? contraction.k : side_.loops;
  if (!contiguity.loop || along.loops().back() != *contiguity.loop) return;
  width_ = std::gcd(kVectorBytes / bytesOf(word_), along.extents().back());
  width_ = std::gcd(width_, alongK_ ? std::gcd(chunk_, along.size() / tiles.splits) : size_);
  while (width_ > 1 && size_ * depth_ < threads_ * width_) width_ /= 2;
}

OperandTile::Piece OperandTile::pieceFor(int64_t pass) const {
  const int64_t pieces = size_ * depth_ / width_;
  const Index wanted = kernel_.thread() + pass * threads_;
  const Index number = minimum(wanted, pieces - 1);
  const Guard exists = Guard().within(wanted, 0, pieces);
  if (!alongK_) return {number / (size_ / width_), number % (size_ / width_) * width_, exists};
  const Indices parts = delinearize(number, {depth_ / chunk_, size_, chunk_ / width_});
  return {parts[0] * chunk_ + parts[2] * width_, parts[1], exists};
}

Values OperandTile::fetch(const Index& k) {
  Values fetched;
  for (int64_t pass = 0; pass * threads_ * width_ < size_ * depth_; ++pass) {
    const Piece piece = pieceFor(pass);
    const Index step = clampRun(k + piece.step, alongK_ ? width_ : 1, contraction_.k.size());
    const Index offset = clampRun(origin_ + piece.offset, alongK_ ? 1 : width_, side_.loops.size());
    for (int64_t lane = 0; lane < width_; ++lane) {
      contraction_.k.place(step + (alongK_ ? lane : 0), point_);
      side_.loops.place(offset + (alongK_ ? 0 : lane), point_);
      const Value element = kernel_.elements().inPayload(contraction_.op, point_, {}, side_.operand).front();
      fetched.push_back(kernel_.builder().reinterpret(element, word_));
    }
  }
  return fetched;
}

Value OperandTile::addressOf(const Index& stage, const Index& step, const Index& offset) {
  return kernel_.builder().address((stage * depth_ + step) * pitch_ + offset);
}

void OperandTile::storeRun(Value address, ValueRange words) {
  Builder& b = kernel_.builder();
  if (words.size() == 1) {
    memref::StoreOp::create(b, words.front(), array_, address);
    return;
  }
  const Value vector = mlir::vector::FromElementsOp::create(
      b, mlir::VectorType::get(static_cast<int64_t>(words.size()), word_), words);
  mlir::vector::StoreOp::create(b, vector, array_, address, false,
                                llvm::MaybeAlign(words.size() * bytesOf(word_)));
}

void OperandTile::put(const Index& stage, const Values& fetched) {
  for (int64_t pass = 0; pass * width_ < std::ssize(fetched); ++pass) {
    const Piece piece = pieceFor(pass);
    const ValueRange words = ValueRange(fetched).slice(pass * width_, width_);
    kernel_.builder().when(piece.exists, [&] {
      if (!alongK_) {
        storeRun(addressOf(stage, piece.step, piece.offset), words);
        return;
      }
      for (int64_t lane = 0; lane < width_; ++lane) {
        storeRun(addressOf(stage, piece.step + lane, piece.offset), words.slice(lane, 1));
      }
    });
  }
}

/// A thread's runs are spread over the tile, so that neighbouring threads read neighbouring vectors.
Index OperandTile::offsetOf(const Index& thread, int64_t i) const {
  return thread * run_ + (i / run_ * (size_ / perThread_ * run_) + i % run_);
}

Values OperandTile::get(const Index& stage, const Index& step, const Index& thread) {
  Builder& b = kernel_.builder();
  Values elements;
  for (int64_t i = 0; i < perThread_; i += run_) {
    const Value address = addressOf(stage, step, offsetOf(thread, i));
    if (run_ == 1) {
      elements.push_back(memref::LoadOp::create(b, array_, address));
      continue;
    }
    const Value vector = mlir::vector::LoadOp::create(b, mlir::VectorType::get(run_, word_), array_, address,
                                                      false, llvm::MaybeAlign(run_ * bytesOf(word_)));
    for (int64_t lane = 0; lane < run_; ++lane)
      elements.push_back(mlir::vector::ExtractOp::create(b, vector, lane));
  }
  for (Value& element : elements) element = b.reinterpret(element, side_.operand.getType());
  return elements;
}

}  // namespace tilegauge::compiler
