#include "isa/ptx/matrix/wide_product.h"

#include <stdexcept>

#ifdef __x86_64__
#include <immintrin.h>

namespace tilegauge::ptx {

bool hasWideProduct(const MatrixForm& form) {
  const bool isUsual =
      form.m == 16 && form.a <= MatrixType::TF32 && form.c == MatrixType::F32 && form.d == MatrixType::F32;
  return isUsual && __builtin_cpu_supports("avx512f");
}

// NOLINTBEGIN(portability-simd-intrinsics, modernize-avoid-c-arrays): a template argument would lose a
// vector's attributes.
#pragma clang attribute push(__attribute__((target("avx512f"))), apply_to = function)
namespace {

/// A vector is half a register: four rows of four lanes. The 16 rows of a product are four such quarters.
constexpr uint32_t kQuarters = 4;
constexpr uint32_t kHalfBytes = 64;

/// Where B comes from. Each of its registers has one chunk of k for eight columns.
struct InRegisters {
  const void* const* registers;

  __m512i half(uint32_t reg, uint32_t which) const {
    return _mm512_loadu_si512(static_cast<const std::byte*>(registers[reg]) + which * kHalfBytes);
  }
};
struct InMemory {
  const std::byte* memory;
  const uint32_t* rows;

  __m512i half(uint32_t reg, uint32_t which) const {
    const uint32_t* row = rows + reg * kMatrixRows + 4 * which;
    __m512i words = _mm512_castsi128_si512(at(row[0]));
    words = _mm512_inserti32x4(words, at(row[1]), 1);
    words = _mm512_inserti32x4(words, at(row[2]), 2);
    return _mm512_inserti32x4(words, at(row[3]), 3);
  }
  __m128i at(uint32_t offset) const {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(memory + offset));
  }
};

/// `kIsByRows` says that a row of B's matrices has eight columns of one k, and not the other way round.
template <MatrixType kType, uint32_t kChunks, bool kIsByRows>
class Kernel {
 public:
  template <typename Source>
  static void multiply(const MatrixForm& form, Fragment d, ConstFragment a, Source b, ConstFragment c) {
    Kernel kernel;
    kernel.takeRows(a, form.negates);
    // The next columns are stored while these are multiplied, so that no load waits for its store.
    const uint32_t groups = form.n / 8;
    kernel.takeColumns(b, 0);
    for (uint32_t group = 0; group < groups; ++group) {
      if (group + 1 < groups) kernel.takeColumns(b, group + 1);
      kernel.multiplyGroup(group, d, c);
    }
  }

 private:
  static constexpr uint32_t kParts = kType == MatrixType::TF32 ? 1 : 2;
  static constexpr uint32_t kChunkDepth = 4 * kParts;

  static __m512 widen(__m512i words, uint32_t part) {
    if (kType == MatrixType::F16)
      return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(part == 0 ? words : _mm512_srli_epi32(words, 16)));
    if (kType == MatrixType::BF16 && part == 0) return _mm512_castsi512_ps(_mm512_slli_epi32(words, 16));
    const uint32_t kept = kType == MatrixType::BF16 ? 0xFFFF'0000 : 0xFFFF'E000;
    return _mm512_castsi512_ps(_mm512_and_si512(words, _mm512_set1_epi32(static_cast<int>(kept))));
  }

  /// For each k, every lane gets the element of its own row.
  void takeRows(ConstFragment a, bool negates) {
    const InRegisters source = {a.data()};
    const __m512i signs =
        _mm512_set1_epi32(negates ? static_cast<int>(kParts == 1 ? 0x8000'0000 : 0x8000'8000) : 0);
#pragma unroll
    for (uint32_t i = 0; i < kChunks * kQuarters; ++i) {
      const __m512i words = _mm512_xor_si512(source.half(i / 2, i % 2), signs);
#pragma unroll
      for (uint32_t part = 0; part < kParts; ++part) {
        const __m512 values = widen(words, part);
        const uint32_t k = i / kQuarters * kChunkDepth + part;
        rows_[k][i % kQuarters] = _mm512_permute_ps(values, 0x00);
        rows_[k + kParts][i % kQuarters] = _mm512_permute_ps(values, 0x55);
        rows_[k + 2 * kParts][i % kQuarters] = _mm512_permute_ps(values, 0xAA);
        rows_[k + 3 * kParts][i % kQuarters] = _mm512_permute_ps(values, 0xFF);
      }
    }
  }

  /// Each quarter of a vector gets the four even columns of one k, or the four odd ones.
  template <typename Source>
  void takeColumns(Source b, uint32_t group) {
    const __m512i even = _mm512_setr_epi32(0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27);
    const __m512i odd = _mm512_add_epi32(even, _mm512_set1_epi32(4));
#pragma unroll
    for (uint32_t chunk = 0; chunk < kChunks; ++chunk) {
      const __m512i low = b.half(group * kChunks + chunk, 0);
      const __m512i high = b.half(group * kChunks + chunk, 1);
      const __m512i first = kIsByRows ? low : _mm512_permutex2var_epi32(low, even, high);
      const __m512i second = kIsByRows ? high : _mm512_permutex2var_epi32(low, odd, high);
#pragma unroll
      for (uint32_t part = 0; part < kParts; ++part) {
        _mm512_store_ps(columns_[group % 2][chunk][0][part], widen(first, part));
        _mm512_store_ps(columns_[group % 2][chunk][1][part], widen(second, part));
      }
    }
  }

  __m512 columnsAt(uint32_t group, uint32_t k, uint32_t parity) const {
    const auto& chunk = columns_[group % 2][k / kChunkDepth];
    k %= kChunkDepth;
    const float* four =
        kIsByRows ? &chunk[k / 4][parity][k % 4 * 4] : &chunk[parity][k % kParts][k / kParts * 4];
    return _mm512_broadcast_f32x4(_mm_load_ps(four));
  }

  void multiplyGroup(uint32_t group, Fragment d, ConstFragment c) const {
    __m512 sums[2][kQuarters] = {};
#pragma unroll
    for (uint32_t k = 0; k < kChunks * kChunkDepth; ++k) {
#pragma unroll
      for (uint32_t i = 0; i < 2 * kQuarters; ++i) {
        __m512& sum = sums[i % 2][i / 2];
        sum = _mm512_fmadd_ps(rows_[k][i / 2], columnsAt(group, k, i % 2), sum);
      }
    }
    const __m512 nan = _mm512_castsi512_ps(_mm512_set1_epi32(0x7FFF'FFFF));
#pragma unroll
    for (uint32_t i = 0; i < 2 * kQuarters; ++i) {
      const uint32_t reg = 4 * group + i / 2;
      __m512 sum = sums[i / 2 % 2][i / 4 * 2 + i % 2];
      if (!c.empty()) sum = _mm512_add_ps(sum, _mm512_castsi512_ps(InRegisters{c.data()}.half(reg, i % 2)));
      _mm512_storeu_ps(static_cast<std::byte*>(d[reg]) + i % 2 * kHalfBytes,
                       _mm512_mask_mov_ps(sum, _mm512_cmp_ps_mask(sum, sum, _CMP_UNORD_Q), nan));
    }
  }

  __m512 rows_[kChunks * kChunkDepth][kQuarters];
  /// For two groups of eight columns in turn.
  alignas(64) float columns_[2][kChunks][2][kParts][16];
};

template <uint32_t kChunks, bool kIsByRows, typename Source>
void multiplyAs(const MatrixForm& form, Fragment d, ConstFragment a, Source b, ConstFragment c) {
  if (form.a == MatrixType::F16)
    return Kernel<MatrixType::F16, kChunks, kIsByRows>::multiply(form, d, a, b, c);
  if (form.a == MatrixType::BF16)
    return Kernel<MatrixType::BF16, kChunks, kIsByRows>::multiply(form, d, a, b, c);
  if constexpr (!kIsByRows) Kernel<MatrixType::TF32, kChunks, false>::multiply(form, d, a, b, c);
}

}  // namespace
#pragma clang attribute pop
// NOLINTEND(portability-simd-intrinsics, modernize-avoid-c-arrays)

void multiplyWide(const MatrixForm& form, Fragment d, ConstFragment a, ConstFragment b, ConstFragment c) {
  const bool isShallow = form.k == (form.a == MatrixType::TF32 ? 4 : 8);
  (isShallow ? multiplyAs<1, false, InRegisters> : multiplyAs<2, false, InRegisters>)(form, d, a, {b.data()},
                                                                                      c);
}

void multiplyWide(const MatrixForm& form, Fragment d, ConstFragment a, const std::byte* memory,
                  const uint32_t* rows, ConstFragment c) {
  (form.transposesB ? multiplyAs<2, true, InMemory> : multiplyAs<2, false, InMemory>)(form, d, a,
                                                                                      {memory, rows}, c);
}

}  // namespace tilegauge::ptx
#else
namespace tilegauge::ptx {

bool hasWideProduct(const MatrixForm& /*form*/) { return false; }

void multiplyWide(const MatrixForm& /*form*/, Fragment /*d*/, ConstFragment /*a*/, ConstFragment /*b*/,
                  ConstFragment /*c*/) {
  throw std::logic_error("this host has no wide products");
}

void multiplyWide(const MatrixForm& /*form*/, Fragment /*d*/, ConstFragment /*a*/,
                  const std::byte* /*memory*/, const uint32_t* /*rows*/, ConstFragment /*c*/) {
  throw std::logic_error("this host has no wide products");
}

}  // namespace tilegauge::ptx
#endif
