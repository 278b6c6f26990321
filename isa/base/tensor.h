#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilegauge {

/// `I1` takes a byte that holds 0 or 1.
enum class ElementType { F64, F32, F16, BF16, F8E4M3, F8E5M2, I64, I32, I16, I8, U64, U32, U16, U8, I1 };

/// The spelling of workloads: "f32", "u8", "f8e4m3".
std::string_view nameOf(ElementType type);
std::optional<ElementType> parseElementType(std::string_view name);
size_t bytesOf(ElementType type);
bool isFloat(ElementType type);
bool isSignedInteger(ElementType type);

using Shape = std::vector<int64_t>;

/// A size in a program's signature that the buffers decide.
inline constexpr int64_t kDynamicSize = -1;

struct TensorType {
  ElementType element = ElementType::F32;
  Shape shape;

  /// Both saturate, so that an absurd shape can be refused by comparing its size.
  uint64_t elements() const;
  uint64_t bytes() const;

  bool operator==(const TensorType&) const = default;
};

/// "6x10", "?x4", or "scalar".
std::string toString(const Shape& shape);
/// "6x10xf32".
std::string toString(const TensorType& type);

/// Values in C order, little-endian.
struct Tensor {
  TensorType type;
  std::vector<std::byte> data;
};

}  // namespace tilegauge
