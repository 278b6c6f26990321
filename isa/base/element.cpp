#include "isa/base/element.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace tilegauge {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64 && std::endian::native == std::endian::little);

uint64_t maskOf(ElementType type) {
  return type == ElementType::I1 ? 1 : ~uint64_t{0} >> (64 - 8 * bytesOf(type));
}
uint64_t largestInteger(ElementType type) { return maskOf(type) >> (isSignedInteger(type) ? 1 : 0); }
int64_t leastInteger(ElementType type) { return isSignedInteger(type) ? ~largestInteger(type) : 0; }

std::optional<uint64_t> floatBits(const numeric::FloatFormat& format, Number value) {
  const auto narrow = static_cast<double>(value);
  // What is not a double, such as a long integer, must not be rounded twice.
  int exponent = 0;
  const Number significand = std::ldexp(std::frexp(std::abs(value), &exponent), 64);
  const uint64_t bits =
      narrow == value || std::isnan(narrow)
          ? numeric::encode(format, narrow)
          : numeric::encodeScaled(format, value < 0, static_cast<uint64_t>(significand), exponent - 64);
  const bool isFinite = (bits & ~format.signBit()) <= format.largest();
  const bool fits = isFinite || std::isnan(narrow) || (std::isinf(narrow) && format.hasInfinity);
  return fits ? std::optional(bits) : std::nullopt;
}

}  // namespace

const numeric::FloatFormat& formatOf(ElementType type) {
  switch (type) {
    case ElementType::F32: return numeric::kF32;
    case ElementType::F16: return numeric::kF16;
    case ElementType::BF16: return numeric::kBF16;
    case ElementType::F8E4M3: return numeric::kE4M3;
    case ElementType::F8E5M2: return numeric::kE5M2;
    default: return numeric::kF64;
  }
}

uint64_t loadElement(ElementType type, std::span<const std::byte> data, uint64_t index) {
  uint64_t bits = 0;
  const size_t bytes = bytesOf(type);
  std::memcpy(&bits, data.data() + index * bytes, bytes);
  return bits;
}

void storeElement(ElementType type, std::span<std::byte> data, uint64_t index, uint64_t bits) {
  const size_t bytes = bytesOf(type);
  std::memcpy(data.data() + index * bytes, &bits, bytes);
}

Number valueOf(ElementType type, uint64_t bits) {
  if (type == ElementType::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (isFloat(type)) return numeric::decode(formatOf(type), bits);
  if (type == ElementType::I1) return (bits & 0xff) != 0 ? 1 : 0;
  bits &= maskOf(type);
  if (bits > largestInteger(type)) return static_cast<int64_t>(bits | ~maskOf(type));
  return bits;
}

std::optional<uint64_t> bitsOf(ElementType type, Number value) {
  if (isFloat(type)) return floatBits(formatOf(type), value);
  if (value != std::trunc(value) || value < leastInteger(type) || value > largestInteger(type))
    return std::nullopt;
  return value < 0 ? static_cast<int64_t>(value) & maskOf(type) : static_cast<uint64_t>(value);
}

std::string formatElement(ElementType type, uint64_t bits) {
  const Number value = valueOf(type, bits);
  if (!isFloat(type)) {
    return value < 0 ? std::to_string(static_cast<int64_t>(value))
                     : std::to_string(static_cast<uint64_t>(value));
  }
  if (std::isnan(value)) return "nan";
  return type == ElementType::F64 ? fmt::to_string(static_cast<double>(value))
                                  : fmt::to_string(static_cast<float>(value));
}

std::string describeRange(ElementType type) {
  if (isFloat(type)) return "numbers up to " + formatElement(type, formatOf(type).largest());
  return fmt::format("integers from {} to {}", leastInteger(type), largestInteger(type));
}

}  // namespace tilegauge
