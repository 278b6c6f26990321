#include "isa/aie/kernels/operand.h"

#include <algorithm>
#include <cstring>

#include "isa/base/element.h"
#include "isa/numeric/half.h"

namespace tilegauge::aie::stock {
namespace {

bool anyOf(const uint8_t* marks, size_t count) {
  return std::any_of(marks, marks + count, [](uint8_t mark) { return mark != 0; });
}

}  // namespace

double Operand::at(int64_t index) const {
  const uint64_t bits = loadElement(type, {bytes, size()}, index);
  if (type == ElementType::BF16) return numeric::BF16{static_cast<uint16_t>(bits)}.value();
  return static_cast<double>(valueOf(type, bits));
}

void Operand::set(int64_t index, double value, numeric::Rounding rounding) const {
  storeElement(
      type, {bytes, size()}, index,
      isFloat(type) ? numeric::encode(formatOf(type), value, rounding) : static_cast<int64_t>(value));
}

bool Operand::isMarked(int64_t index) const { return anyOf(marks + index * bytesOf(type), bytesOf(type)); }

bool Operand::hasMarks() const { return anyOf(marks, size()); }

void Operand::mark(int64_t index, bool isUndefined) const {
  std::memset(marks + index * bytesOf(type), isUndefined ? core::kComputed : 0, bytesOf(type));
}

}  // namespace tilegauge::aie::stock
