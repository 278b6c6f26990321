#include "isa/core/value.h"

#include <array>
#include <utility>

namespace tilegauge::core {
namespace {

constexpr std::array<std::pair<ElementType, Type::Kind>, 6> kFloats{{
    {ElementType::F64, Type::Kind::F64},
    {ElementType::F32, Type::Kind::F32},
    {ElementType::F16, Type::Kind::F16},
    {ElementType::BF16, Type::Kind::BF16},
    {ElementType::F8E4M3, Type::Kind::F8E4M3},
    {ElementType::F8E5M2, Type::Kind::F8E5M2},
}};

}  // namespace

Type Type::of(ElementType element) {
  Type type = integer(element == ElementType::I1 ? 1 : 8 * bytesOf(element));
  for (const auto& [candidate, kind] : kFloats) {
    if (candidate == element) type.kind = kind;
  }
  return type;
}

ElementType Type::element() const {
  for (const auto& [element, candidate] : kFloats) {
    if (candidate == kind) return element;
  }
  if (bits <= 8) return bits == 1 ? ElementType::I1 : ElementType::I8;
  return bits <= 16 ? ElementType::I16 : bits <= 32 ? ElementType::I32 : ElementType::I64;
}

}  // namespace tilegauge::core
