#include "isa/base/tensor.h"

#include <array>
#include <limits>

namespace tilegauge {
namespace {

struct Row {
  std::string_view name;
  size_t bytes;
};

constexpr std::array<Row, 15> kRows = {{{"f64", 8},
                                        {"f32", 4},
                                        {"f16", 2},
                                        {"bf16", 2},
                                        {"f8e4m3", 1},
                                        {"f8e5m2", 1},
                                        {"i64", 8},
                                        {"i32", 4},
                                        {"i16", 2},
                                        {"i8", 1},
                                        {"u64", 8},
                                        {"u32", 4},
                                        {"u16", 2},
                                        {"u8", 1},
                                        {"i1", 1}}};

uint64_t saturatingProduct(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<uint64_t>::max() : product;
}

}  // namespace

std::string_view nameOf(ElementType type) { return kRows[static_cast<size_t>(type)].name; }

std::optional<ElementType> parseElementType(std::string_view name) {
  for (size_t i = 0; i < kRows.size(); ++i) {
    if (kRows[i].name == name) return static_cast<ElementType>(i);
  }
  return std::nullopt;
}

size_t bytesOf(ElementType type) { return kRows[static_cast<size_t>(type)].bytes; }

bool isFloat(ElementType type) { return type <= ElementType::F8E5M2; }

bool isSignedInteger(ElementType type) { return type >= ElementType::I64 && type <= ElementType::I8; }

uint64_t TensorType::elements() const {
  uint64_t count = 1;
  for (const int64_t size : shape) count = saturatingProduct(count, size);
  return count;
}

uint64_t TensorType::bytes() const { return saturatingProduct(elements(), bytesOf(element)); }

std::string toString(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) {
    if (!text.empty()) text += 'x';
    text += size == kDynamicSize ? "?" : std::to_string(size);
  }
  return text.empty() ? "scalar" : text;
}

std::string toString(const TensorType& type) {
  return (type.shape.empty() ? "" : toString(type.shape) + 'x') + std::string(nameOf(type.element));
}

}  // namespace tilegauge
