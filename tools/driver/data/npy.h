#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/base/tensor.h"

namespace tilegauge::driver {

/// Whether the bytes start as a .npy file does.
bool isNpy(std::string_view bytes);

/// Gives the values in C order and little-endian. NumPy has no bf16 or fp8, so `wanted` decides whether void
/// and unsigned elements are those types' bits. Throws InputError.
Tensor readNpy(std::string_view bytes, const std::string& file, std::optional<ElementType> wanted = {});

/// What precedes the values in a .npy file. bf16 is `<V2`, and the fp8 types are `<V1`.
std::string npyHeader(const TensorType& type);

}  // namespace tilegauge::driver
