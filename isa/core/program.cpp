#include "isa/core/program.h"

#include <algorithm>

namespace tilegauge::core {
namespace {

ElementType elementOf(numeric::TileProduct::Type type) {
  using enum ElementType;
  constexpr std::array kElements{I8, U8, I16, U16, I32, I64, F16, BF16, F32};
  return kElements[static_cast<size_t>(type)];
}

}  // namespace

int64_t Access::lanes() const {
  int64_t lanes = 1;
  for (const Axis& axis : axes) lanes *= axis.count;
  return lanes;
}

uint64_t Product::macs() const {
  uint64_t macs = 1;
  for (const auto& axis : axes) macs *= axis.size;
  return macs;
}

ElementType Product::operandType() const {
  return std::ranges::max(elementOf(types[0]), elementOf(types[1]), {}, bytesOf);
}

ElementType Product::resultType() const { return elementOf(types[2]); }

}  // namespace tilegauge::core
