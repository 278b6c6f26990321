#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tilegauge::ptx {

// clang-format off
enum class Type : uint8_t {
  Pred, B8, B16, B32, B64, B128, U8, U16, U32, U64, S8, S16, S32, S64, U16x2, S16x2,
  F16, F16x2, BF16, BF16x2, TF32, F32, F64, E4M3x2, E5M2x2,
};
// clang-format on

/// `name` has no dot: "f32".
std::optional<Type> parseType(std::string_view name);
std::string_view nameOf(Type type);
/// 1 for a predicate.
uint32_t bitsOf(Type type);
bool isSigned(Type type);
bool isFloat(Type type);

enum class Space : uint8_t { Generic, Reg, Global, Shared, Local, Const, Param };

/// Also reads "shared::cta", "param::entry" and "param::func".
std::optional<Space> parseSpace(std::string_view name);
std::string_view nameOf(Space space);

}  // namespace tilegauge::ptx
