#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "isa/base/tensor.h"
#include "isa/numeric/float_format.h"

// An element is handled as its bits, in the low bytes of a word.
namespace tilegauge {

/// Holds every value of every element type exactly.
using Number = long double;

/// For a float type.
const numeric::FloatFormat& formatOf(ElementType type);

uint64_t loadElement(ElementType type, std::span<const std::byte> data, uint64_t index);
void storeElement(ElementType type, std::span<std::byte> data, uint64_t index, uint64_t bits);

Number valueOf(ElementType type, uint64_t bits);

/// A float is rounded to the nearest. Empty if that overflows, or if an integer type lacks the value.
std::optional<uint64_t> bitsOf(ElementType type, Number value);

/// A short decimal that reads back as the same element.
std::string formatElement(ElementType type, uint64_t bits);

/// "integers from -128 to 127", "numbers up to 65504".
std::string describeRange(ElementType type);

}  // namespace tilegauge
