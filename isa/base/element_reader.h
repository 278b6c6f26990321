#pragma once

#include <cstring>
#include <span>

#include "isa/base/element.h"
#include "isa/numeric/half.h"

namespace tilegauge {

/// For a loop over many elements: calls `visit` with a function of `(data, index)` that gives an element's
/// exact value, as a double for the usual float types and otherwise as a Number.
template <typename Visit>
auto withElementReader(ElementType type, Visit visit) {
  const auto read = []<typename Stored>(Stored element) {
    return [](std::span<const std::byte> data, uint64_t index) -> double {
      Stored stored;
      std::memcpy(&stored, data.data() + index * sizeof(element), sizeof(element));
      if constexpr (std::is_class_v<Stored>) {
        return stored.value();
      } else {
        return stored;
      }
    };
  };
  switch (type) {
    case ElementType::F32: return visit(read(float{}));
    case ElementType::F16: return visit(read(numeric::F16{}));
    case ElementType::BF16: return visit(read(numeric::BF16{}));
    default:
      return visit([type](std::span<const std::byte> data, uint64_t index) {
        return valueOf(type, loadElement(type, data, index));
      });
  }
}

}  // namespace tilegauge
