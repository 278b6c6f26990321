#include "isa/numeric/tile_product.h"

#include <algorithm>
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

template <typename Wide>
void gather(const std::byte* operand, const Layout& layout, Wide* matrix, size_t pitch) {
  withType(layout.type, [&]<typename Element>(Element element) {
    for (const int64_t row : layout.rows) {
      const std::byte* first = operand + (layout.start + row) * int64_t{sizeof(Element)};
      Wide* out = std::exchange(matrix, matrix + pitch);
      for (const int64_t column : layout.columns) {
        std::memcpy(&element, first + column * int64_t{sizeof(Element)}, sizeof(Element));
        if constexpr (std::is_class_v<Element>) {
          *out++ = static_cast<Wide>(element.value());
        } else {
          *out++ = static_cast<Wide>(element);  // NOLINT(bugprone-signed-char-misuse): i8 is a number
        }
      }
    }
  });
}

template <typename Wide>
void scatter(const Wide* matrix, size_t pitch, const Layout& layout, std::byte* operand, Rounding rounding) {
  withType(layout.type, [&]<typename Element>(Element element) {
    for (const int64_t row : layout.rows) {
      std::byte* first = operand + (layout.start + row) * int64_t{sizeof(Element)};
      const Wide* in = std::exchange(matrix, matrix + pitch);
      for (const int64_t column : layout.columns) {
        if constexpr (std::is_class_v<Element>) {
          const auto sum = static_cast<float>(*in++);
          element.bits = std::isnan(sum) ? Element::nearest(sum).bits
                                         : narrow<Element::kFormat>(sum, rounding, Overflow::Ieee);
        } else {
          element = static_cast<Element>(*in++);
        }
        std::memcpy(first + column * int64_t{sizeof(Element)}, &element, sizeof(Element));
      }
    }
  });
}

/// One block of C. B and C have the same pitch.
template <typename Wide>
void multiplyBlock(const Wide* a, const Wide* b, Wide* c, size_t depth, size_t pitch) {
  using Row [[gnu::vector_size(kColumns * sizeof(Wide))]] = Wide;
  Row sums[kRows];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the attribute
  for (size_t i = 0; i < kRows; ++i) std::memcpy(&sums[i], c + i * pitch, sizeof(Row));
  for (size_t k = 0; k < depth; ++k) {
    Row row;
    std::memcpy(&row, b + k * pitch, sizeof(Row));
#pragma unroll
    for (size_t i = 0; i < kRows; ++i) sums[i] += a[i * depth + k] * row;
  }
  for (size_t i = 0; i < kRows; ++i) std::memcpy(c + i * pitch, &sums[i], sizeof(Row));
}

/// Whether any byte has a mark, from the matrix's first to its last.
bool mayBeMarked(const uint8_t* marks, const Layout& layout) {
  const auto [top, bottom] = std::ranges::minmax(layout.rows);
  const auto [left, right] = std::ranges::minmax(layout.columns);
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
  scratch.resize(std::max(scratch.size(), rows * depth + (depth + rows) * pitch));
  Wide* left = scratch.data();
  Wide* right = left + rows * depth;
  Wide* sums = right + depth * pitch;
  for (size_t batch = 0; batch < batch_.a.size(); ++batch) {
    const Layout result{c_, batch_.c[batch], m_.c, n_.c};
    gather(a, {a_, batch_.a[batch], m_.a, k_.a}, left, depth);
    gather(b, {b_, batch_.b[batch], k_.b, n_.b}, right, pitch);
    gather(c, result, sums, pitch);
    for (size_t j = 0; j < pitch; j += kColumns) {
      for (size_t i = 0; i < rows; i += kRows)
        multiplyBlock(left + i * depth, right + j, sums + i * pitch + j, depth, pitch);
    }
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
