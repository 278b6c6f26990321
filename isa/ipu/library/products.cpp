#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "isa/ipu/library/behaviours.h"
#include "isa/numeric/half.h"
#include "isa/numeric/tile_product.h"

namespace tilegauge::ipu {
namespace {

using numeric::F16;
using numeric::TileProduct;

/// The block of partials that stays in the host's registers.
constexpr int64_t kRows = 6;
constexpr int64_t kColumns = 16;
constexpr int64_t kDepth = ampDepthOf(ElementType::F16);

using Floats [[gnu::vector_size(kColumns * sizeof(float))]] = float;
using Halves [[gnu::vector_size(kColumns * sizeof(F16))]] = _Float16;

float halfAt(const std::byte* bytes, int64_t index) {
  F16 half;
  std::memcpy(&half, bytes + index * sizeof(F16), sizeof(F16));
  return half.value();
}

/// `a` has rows of `depth`, and `weights` as many rows of kColumns. A product of two f16 is exact in f32, so
/// fusing it with the addition changes nothing.
void streamRows(const float* a, const float* weights, int64_t depth, int64_t channels,
                std::array<F16, kRows * kColumns>& block) {
  Floats sums[kRows];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the attribute
  Halves stored;
  for (int64_t i = 0; i < kRows; ++i) {
    std::memcpy(&stored, &block[i * kColumns], sizeof(stored));
    sums[i] = __builtin_convertvector(stored, Floats);
  }
  for (int64_t k = 0; k < depth;) {
    for (const int64_t end = k + std::min(kDepth, channels - k % channels); k < end; ++k) {
      Floats row;
      std::memcpy(&row, weights + k * kColumns, sizeof(row));
#pragma unroll
      for (int64_t i = 0; i < kRows; ++i)
        sums[i] = __builtin_elementwise_fma(Floats{} + a[i * depth + k], row, sums[i]);
    }
#pragma unroll
    for (Floats& sum : sums) sum = __builtin_convertvector(__builtin_convertvector(sum, Halves), Floats);
  }
  for (int64_t i = 0; i < kRows; ++i) {
    stored = __builtin_convertvector(sums[i], Halves);
    std::memcpy(&block[i * kColumns], &stored, sizeof(stored));
  }
}

/// The columns of B from `n` on, as `streamRows` takes them.
void loadWeights(const ProductShape& shape, const std::byte* b, int64_t n, float* weights) {
  const int64_t columns = std::min(kColumns, shape.n - n);
  for (int64_t k = 0; k < shape.k; ++k, weights += kColumns) {
    if (shape.isWeightsKn && columns == kColumns) {
      Halves stored;
      std::memcpy(&stored, b + (k * shape.n + n) * sizeof(F16), sizeof(stored));
      const Floats row = __builtin_convertvector(stored, Floats);
      std::memcpy(weights, &row, sizeof(row));
      continue;
    }
    for (int64_t j = 0; j < columns; ++j)
      weights[j] = halfAt(b, shape.isWeightsKn ? k * shape.n + n + j : (n + j) * shape.k + k);
  }
}

/// A whole row is too short for a call to pay.
void copyRow(void* to, const void* from, int64_t columns) {
  if (columns == kColumns) {
    std::memcpy(to, from, kColumns * sizeof(F16));
  } else {
    std::memcpy(to, from, columns * sizeof(F16));
  }
}

/// The AMP unit stores its partials after each pass, so those of f16 are rounded every 16 products.
void accumulateInHalves(const ProductShape& shape, const std::byte* a, const std::byte* b, std::byte* c) {
  std::vector<float> left((shape.m + kRows) * shape.k);
  std::vector<float> weights(shape.k * kColumns);
  std::array<F16, kRows * kColumns> block{};
  for (int64_t i = 0; i < shape.m * shape.k; ++i) left[i] = halfAt(a, i);
  for (int64_t n = 0; n < shape.n; n += kColumns) {
    const int64_t columns = std::min(kColumns, shape.n - n);
    loadWeights(shape, b, n, weights.data());
    for (int64_t m = 0; m < shape.m; m += kRows) {
      const int64_t rows = std::min(kRows, shape.m - m);
      const auto rowOfC = [&](int64_t i) { return c + ((m + i) * shape.n + n) * sizeof(F16); };
      for (int64_t i = 0; i < rows; ++i) copyRow(&block[i * kColumns], rowOfC(i), columns);
      streamRows(left.data() + m * shape.k, weights.data(), shape.k, shape.channels(), block);
      for (int64_t i = 0; i < rows; ++i) copyRow(rowOfC(i), &block[i * kColumns], columns);
    }
  }
}

TileProduct tileProductOf(const ProductShape& shape, ElementType input, ElementType partial) {
  const auto typeOf = [](ElementType type) {
    return type == ElementType::F16 ? TileProduct::Type::F16 : TileProduct::Type::F32;
  };
  const auto [batch, m, k, n, isWeightsKn, rows, positions] = shape;
  const std::array<TileProduct::Axis, 4> axes = {{{batch, m * k, k * n, m * n},
                                                  {m, k, 0, n},
                                                  {n, 0, isWeightsKn ? 1 : k, 1},
                                                  {k, 1, isWeightsKn ? n : 1, 0}}};
  return {typeOf(input), typeOf(input), typeOf(partial), axes};
}

void propagateMarks(const TileProduct& product, std::span<const core::Memory> fields) {
  if (fields[2].undefined == nullptr) return;
  std::vector<uint8_t> defined;
  if (fields[0].undefined == nullptr || fields[1].undefined == nullptr)
    defined.resize(std::max(fields[0].size, fields[1].size));
  const auto marks = [&](size_t i) {
    return fields[i].undefined != nullptr ? fields[i].undefined : defined.data();
  };
  product.propagate(marks(0), marks(1), fields[2].undefined, core::kComputed);
}

/// The left operand of a convolution, with its marks, as the AMP unit is fed it.
class UnfoldedPatch {
 public:
  UnfoldedPatch(const ProductShape& shape, const core::Memory& patch, ElementType type)
      : bytes_(shape.batch * shape.m * shape.k * bytesOf(type)),
        marks_(patch.undefined != nullptr ? bytes_.size() : 0) {
    const uint64_t rowBytes = shape.channels() * bytesOf(type);
    uint64_t target = 0;
    for (int64_t i = 0; i < shape.batch; ++i) {
      const core::Memory image = partOf(patch, i, patch.size / shape.batch);
      for (const int64_t row : shape.rows) {
        for (const int64_t position : shape.positions) {
          moveBytes(image, (row + position) * rowBytes, memory(), target, rowBytes);
          target += rowBytes;
        }
      }
    }
  }

  core::Memory memory() { return {bytes_.data(), marks_.empty() ? nullptr : marks_.data(), bytes_.size()}; }

 private:
  std::vector<std::byte> bytes_;
  std::vector<uint8_t> marks_;
};

}  // namespace

void runProduct(const Invocation& call) {
  const ProductShape shape = productOf(call.codelet);
  const ElementType partial = call.resultType().element;
  const ElementType input = call.codelet.fields[0].type.element;
  const TileProduct product = tileProductOf(shape, input, partial);
  std::array fields = {call.fields[0], call.fields[1], call.fields[2]};
  std::optional<UnfoldedPatch> unfolded;
  if (!shape.rows.empty()) fields[0] = unfolded.emplace(shape, fields[0], input).memory();
  const std::byte* a = fields[0].bytes;
  const std::byte* b = fields[1].bytes;
  std::byte* c = call.result().bytes;
  if (!call.entry.isInPlace) {
    std::fill_n(c, call.result().size, std::byte{0});
    storeMarks({}, partial, call.result());
  }
  propagateMarks(product, fields);
  if (partial != ElementType::F16 || !usesAmp(call.codelet)) return product.accumulate(a, b, c);
  for (int64_t i = 0; i < shape.batch; ++i) {
    const int64_t bytes = i * sizeof(F16);
    accumulateInHalves(shape, a + bytes * shape.m * shape.k, b + bytes * shape.k * shape.n,
                       c + bytes * shape.m * shape.n);
  }
}

}  // namespace tilegauge::ipu
