#pragma once

#include <cstdint>

namespace tilegauge::ptx {

/// Past one of these, `parseModule` throws Unsupported. They bound its stack and its memory.
inline constexpr uint64_t kMaxTextBytes = uint64_t{1} << 28;
/// Of scopes, brackets, operators and array dimensions.
inline constexpr uint32_t kMaxNesting = 256;
/// Instructions, modifiers, operands, declarations, labels and scopes, in one module.
inline constexpr uint32_t kMaxItems = 1U << 22;
inline constexpr uint32_t kMaxNameBytes = 1U << 16;
inline constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;

}  // namespace tilegauge::ptx
