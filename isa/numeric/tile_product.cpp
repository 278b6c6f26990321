#include "isa/numeric/tile_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "isa/numeric/half.h"
#include "isa/numeric/narrow.h"

namespace tilegauge::numeric {
namespace {

using Type = TileProduct::Type;
using Table = std::vector<int64_t>;

/// The block of C that stays in registers: 8 of AVX2's 16, for 32-bit sums.
constexpr size_t kRows = 4;
constexpr size_t kColumns = 16;

template <typename Visitor>
auto withType(Type type, Visitor visit) {
  switch (type) {
    case Type::I8: return visit(int8_t{});
    case Type::U8: return visit(uint8_t{});
    case Type::I16: return visit(int16_t{});
    case Type::U16: return visit(uint16_t{});
    case Type::I32: return visit(int32_t{});
    case Type::I64: return visit(int64_t{});
    case Type::F16: return visit(F16{});
    case Type::BF16: return visit(BF16{});
    case Type::F32: break;
  }
  return visit(float{});
}

int64_t bytesOf(Type type) {
  return withType(type, [](auto element) -> int64_t { return sizeof(element); });
}

size_t roundUp(size_t count, size_t grain) { return (count + grain - 1) / grain * grain; }

/// A matrix inside an operand: element (i, j) is at start + rows[i] + columns[j].
struct Layout {
  Type type;
  int64_t start;
  const Table& rows;
  const Table& columns;
};

/// Whether the columns are neighbours in memory, in each whole group of `count`.
bool comeInRunsOf(size_t count, const Table& columns) {
  for (size_t j = 1; j < columns.size() / count * count; ++j) {
    if (j % count != 0 && columns[j] != columns[j - 1] + 1) return false;
  }
  return columns.size() >= count;
}

/// Calls `visit(run, element, place)` for runs of neighbours. `run` is an array of as many elements, which is
/// one vector register. `element` counts in the operand, and `place` in a dense matrix with that pitch.
template <typename Wide, typename Visit>
void forEachRun(const Layout& layout, size_t pitch, Visit visit) {
  const auto inRunsOf = [&]<typename Element, size_t kRun>(std::array<Element, kRun> run) {
    const int64_t* columns = layout.columns.data();
    const size_t count = layout.columns.size();
    const int64_t start = layout.start;
    size_t place = 0;
    for (const int64_t row : layout.rows) {
      const int64_t first = start + row;
      size_t j = 0;
#pragma unroll 4
      for (; j + kRun <= count; j += kRun) visit(run, first + columns[j], place + j);
      for (; j < count; ++j) visit(std::array<Element, 1>(), first + columns[j], place + j);
      place += pitch;
    }
  };
  withType(layout.type, [&]<typename Element>(Element) {
    if constexpr (std::is_integral_v<Element> == std::is_integral_v<Wide>) {
      if (comeInRunsOf(8, layout.columns)) return inRunsOf(std::array<Element, 8>());
      if (comeInRunsOf(4, layout.columns)) return inRunsOf(std::array<Element, 4>());
      inRunsOf(std::array<Element, 1>());
    }
  });
}

/// Converts `kRun` elements in one vector.
template <typename Element, size_t kRun, typename Wide>
void widen(const std::byte* from, Wide* to) {
  constexpr bool kIsBf16 = std::is_same_v<Element, BF16>;
  using Stored = std::conditional_t<kIsBf16, uint16_t,
                                    std::conditional_t<std::is_same_v<Element, F16>, _Float16, Element>>;
  using Lane = std::conditional_t<kIsBf16, uint32_t, Wide>;
  using Narrow [[gnu::vector_size(kRun * sizeof(Stored))]] = Stored;
  using Lanes [[gnu::vector_size(kRun * sizeof(Lane))]] = Lane;
  Narrow stored;
  std::memcpy(&stored, from, sizeof stored);
  Lanes lanes = __builtin_convertvector(stored, Lanes);
  if constexpr (kIsBf16) lanes <<= 16;
  std::memcpy(to, &lanes, sizeof lanes);
}

template <typename Element, typename Wide>
Element narrowed(Wide sum, Rounding rounding) {
  if constexpr (std::is_class_v<Element>) {
    if (std::isnan(sum)) return Element::nearest(sum);
    return {static_cast<uint16_t>(narrow<Element::kFormat>(sum, rounding, Overflow::Ieee))};
  } else {
    return static_cast<Element>(sum);
  }
}

template <typename Wide>
void gather(const std::byte* operand, const Layout& layout, Wide* matrix, size_t pitch) {
  const auto take = [=]<typename Element, size_t kRun>(std::array<Element, kRun>, int64_t element,
                                                       size_t place) {
    widen<Element, kRun>(operand + element * int64_t{sizeof(Element)}, matrix + place);
  };
  forEachRun<Wide>(layout, pitch, take);
}

template <typename Wide>
void scatter(const Wide* matrix, size_t pitch, const Layout& layout, std::byte* operand, Rounding rounding) {
  forEachRun<Wide>(
      layout, pitch,
      [=]<typename Element, size_t kRun>(std::array<Element, kRun> run, int64_t element, size_t place) {
        for (size_t j = 0; j < kRun; ++j) run[j] = narrowed<Element>(matrix[place + j], rounding);
        std::memcpy(operand + element * int64_t{sizeof(Element)}, run.data(), sizeof run);
      });
}

/// Dense matrices. B and C have the same pitch.
template <typename Wide>
struct Dense {
  const Wide* a;
  const Wide* b;
  Wide* c;
  size_t rows;
  size_t depth;
  size_t pitch;

  /// `kWidth` columns of C, from `column` on.
  template <size_t kWidth>
  [[gnu::always_inline]] void multiply(size_t column) const {
    using Row [[gnu::vector_size(kWidth * sizeof(Wide))]] = Wide;
    for (size_t top = 0; top < rows; top += kRows) {
      const Wide* left = a + top * depth;
      Wide* block = c + top * pitch + column;
      Row sums[kRows];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the attribute
#pragma unroll
      for (size_t i = 0; i < kRows; ++i) std::memcpy(&sums[i], block + i * pitch, sizeof(Row));
      for (size_t k = 0; k < depth; ++k) {
        Row row;
        std::memcpy(&row, b + k * pitch + column, sizeof(Row));
#pragma unroll
        for (size_t i = 0; i < kRows; ++i) sums[i] += left[i * depth + k] * row;
      }
#pragma unroll
      for (size_t i = 0; i < kRows; ++i) std::memcpy(block + i * pitch, &sums[i], sizeof(Row));
    }
  }
};

/// Twice as many columns at a time, where the host has AVX-512. Returns how many it has done.
#ifdef __x86_64__
template <typename Wide>
[[gnu::target("avx512f"), clang::min_vector_width(512)]] size_t multiplyWithAvx512(const Dense<Wide>& dense) {
  size_t column = 0;
  for (; column + 2 * kColumns <= dense.pitch; column += 2 * kColumns)
    dense.template multiply<2 * kColumns>(column);
  return column;
}
#endif

template <typename Wide>
void multiply(const Dense<Wide>& dense) {
  size_t column = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) column = multiplyWithAvx512(dense);
#endif
  for (; column < dense.pitch; column += kColumns) dense.template multiply<kColumns>(column);
}

/// Unlike the library's, it has no branch.
std::pair<int64_t, int64_t> extremesOf(const Table& offsets) {
  int64_t least = offsets.front();
  int64_t most = least;
  for (const int64_t offset : offsets) {
    least = std::min(least, offset);
    most = std::max(most, offset);
  }
  return {least, most};
}

/// Whether any byte has a mark, from the matrix's first to its last.
bool mayBeMarked(const uint8_t* marks, const Layout& layout) {
  const auto [top, bottom] = extremesOf(layout.rows);
  const auto [left, right] = extremesOf(layout.columns);
  const int64_t bytes = bytesOf(layout.type);
  const int64_t end = (layout.start + bottom + right + 1) * bytes;
  uint8_t any = 0;
  for (int64_t i = (layout.start + top + left) * bytes; i < end; ++i) any |= marks[i];
  return any != 0;
}

bool isMarked(const uint8_t* marks, int64_t element, int64_t bytes) {
  return std::any_of(marks + element * bytes, marks + (element + 1) * bytes,
                     [](uint8_t mark) { return mark != 0; });
}

std::vector<bool> markedRows(const uint8_t* marks, const Layout& layout) {
  std::vector<bool> marked;
  const int64_t bytes = bytesOf(layout.type);
  for (const int64_t row : layout.rows) {
    marked.push_back(std::ranges::any_of(
        layout.columns, [&](int64_t column) { return isMarked(marks, layout.start + row + column, bytes); }));
  }
  return marked;
}

void addAxis(Table& offsets, int64_t size, int64_t stride) {
  Table longer;
  longer.reserve(offsets.size() * size);
  for (const int64_t outer : offsets) {
    for (int64_t i = 0; i < size; ++i) longer.push_back(outer + i * stride);
  }
  offsets = std::move(longer);
}

}  // namespace

TileProduct::TileProduct(Type a, Type b, Type c, std::span<const Axis> axes) : a_(a), b_(b), c_(c) {
  for (const Axis& axis : axes) {
    Offsets& group = axis.c == 0 ? k_ : axis.a == 0 ? n_ : axis.b == 0 ? m_ : batch_;
    addAxis(group.a, axis.size, axis.a);
    addAxis(group.b, axis.size, axis.b);
    addAxis(group.c, axis.size, axis.c);
  }
}

void TileProduct::accumulate(const std::byte* a, const std::byte* b, std::byte* c, Rounding rounding) const {
  if (macs() == 0) return;
  if (c_ >= Type::F16) {
    accumulateAs<float>(a, b, c, rounding);
  } else if (c_ == Type::I64) {
    accumulateAs<uint64_t>(a, b, c, rounding);
  } else {
    accumulateAs<uint32_t>(a, b, c, rounding);
  }
}

template <typename Wide>
void TileProduct::accumulateAs(const std::byte* a, const std::byte* b, std::byte* c,
                               Rounding rounding) const {
  const size_t rows = roundUp(m_.a.size(), kRows);
  const size_t pitch = roundUp(n_.a.size(), kColumns);
  const size_t depth = k_.a.size();
  // What is left in the padding reaches only the padding of C.
  thread_local std::vector<Wide> scratch;
  scratch.resize(std::max(scratch.size(), kColumns + (depth + rows) * pitch + rows * depth));
  // Rows of B and C start on lines of the cache.
  Wide* right =
      scratch.data() + kColumns - reinterpret_cast<uintptr_t>(scratch.data()) / sizeof(Wide) % kColumns;
  Wide* sums = right + depth * pitch;
  Wide* left = sums + rows * pitch;
  for (size_t batch = 0; batch < batch_.a.size(); ++batch) {
    const Layout result{c_, batch_.c[batch], m_.c, n_.c};
    gather(a, {a_, batch_.a[batch], m_.a, k_.a}, left, depth);
    gather(b, {b_, batch_.b[batch], k_.b, n_.b}, right, pitch);
    gather(c, result, sums, pitch);
    multiply(Dense<Wide>{left, right, sums, rows, depth, pitch});
    scatter(sums, pitch, result, c, rounding);
  }
}

void TileProduct::propagate(const uint8_t* a, const uint8_t* b, uint8_t* c, uint8_t mark) const {
  if (macs() == 0) return;
  const int64_t bytes = bytesOf(c_);
  for (size_t batch = 0; batch < batch_.a.size(); ++batch) {
    const Layout left{a_, batch_.a[batch], m_.a, k_.a};
    const Layout transposedRight{b_, batch_.b[batch], n_.b, k_.b};
    const Layout result{c_, batch_.c[batch], m_.c, n_.c};
    if (!mayBeMarked(a, left) && !mayBeMarked(b, transposedRight) && !mayBeMarked(c, result)) continue;
    const std::vector<bool> rows = markedRows(a, left);
    const std::vector<bool> columns = markedRows(b, transposedRight);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < columns.size(); ++j) {
        const int64_t element = result.start + m_.c[i] + n_.c[j];
        if (rows[i] || columns[j] || isMarked(c, element, bytes))
          std::memset(c + element * bytes, mark, bytes);
      }
    }
  }
}

}  // namespace tilegauge::numeric
