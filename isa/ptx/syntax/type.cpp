#include "isa/ptx/syntax/type.h"

#include <array>

namespace tilegauge::ptx {
namespace {

enum class Family : uint8_t { Unsigned, Signed, Float };

struct TypeEntry {
  std::string_view name;
  uint32_t bits;
  Family family = Family::Unsigned;
};

// In the order of `Type`.
// clang-format off
constexpr auto kTypes = std::to_array<TypeEntry>({
    {"pred", 1}, {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64},
    {"s8", 8, Family::Signed}, {"s16", 16, Family::Signed},
    {"s32", 32, Family::Signed}, {"s64", 64, Family::Signed},
    {"u16x2", 32}, {"s16x2", 32, Family::Signed},
    {"f16", 16, Family::Float}, {"f16x2", 32, Family::Float},
    {"bf16", 16, Family::Float}, {"bf16x2", 32, Family::Float},
    {"tf32", 32, Family::Float}, {"f32", 32, Family::Float}, {"f64", 64, Family::Float},
    {"e4m3x2", 16, Family::Float}, {"e5m2x2", 16, Family::Float},
});
// clang-format on
static_assert(kTypes.size() == static_cast<size_t>(Type::E5M2x2) + 1);

// In the order of `Space`.
constexpr auto kSpaces =
    std::to_array<std::string_view>({"generic", "reg", "global", "shared", "local", "const", "param"});

const TypeEntry& entryOf(Type type) { return kTypes[static_cast<size_t>(type)]; }

}  // namespace

std::optional<Type> parseType(std::string_view name) {
  for (size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::string_view nameOf(Type type) { return entryOf(type).name; }
uint32_t bitsOf(Type type) { return entryOf(type).bits; }
bool isSigned(Type type) { return entryOf(type).family == Family::Signed; }
bool isFloat(Type type) { return entryOf(type).family == Family::Float; }

std::optional<Space> parseSpace(std::string_view name) {
  if (name == "shared::cta") return Space::Shared;
  if (name == "param::entry" || name == "param::func") return Space::Param;
  // The generic space has no name in PTX.
  for (size_t i = 1; i < kSpaces.size(); ++i) {
    if (kSpaces[i] == name) return static_cast<Space>(i);
  }
  return std::nullopt;
}

std::string_view nameOf(Space space) { return kSpaces[static_cast<size_t>(space)]; }

}  // namespace tilegauge::ptx
