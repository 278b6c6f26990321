#include "isa/ptx/matrix/form.h"

#include <algorithm>
#include <array>

#include "isa/ptx/lanes.h"

namespace tilegauge::ptx {
namespace {

struct TypeRow {
  std::string_view name;
  uint32_t bits;
};

// clang-format off
constexpr auto kTypes = std::to_array<TypeRow>({
  {"f16", 16}, {"bf16", 16}, {"tf32", 32}, {"e4m3", 8}, {"e5m2", 8}, {"s8", 8}, {"u8", 8}, {"s4", 4}, {"u4", 4},
  {"b1", 1}, {"f64", 64}, {"f32", 32}, {"s32", 32},
});
// clang-format on

}  // namespace

std::string_view nameOf(MatrixType type) { return kTypes[static_cast<size_t>(type)].name; }
uint32_t bitsOf(MatrixType type) { return kTypes[static_cast<size_t>(type)].bits; }

MatrixType MatrixForm::typeOf(MatrixRole of) const { return std::array{a, b, c, d}[static_cast<size_t>(of)]; }

uint32_t MatrixForm::registersOf(MatrixRole of) const {
  const MatrixType type = typeOf(of);
  const bool isWmma = kind == Kind::WmmaMma || kind == Kind::WmmaLoad;
  // Volta's lanes hold each element more than once, and later chips kept the size of the fragment.
  if (isWmma && of <= MatrixRole::B && type == MatrixType::F16) return 8;
  const uint32_t elements = (of == MatrixRole::B ? k : m) * (of == MatrixRole::A ? k : n);
  return elements * (isQuadPair() ? 4 : 1) / kWarpSize * std::min(bitsOf(type), 32U) / 32;
}

uint32_t MatrixForm::movedRegisters() const {
  return kind == Kind::WmmaLoad || kind == Kind::WmmaStore ? registersOf(role) : matrices;
}

}  // namespace tilegauge::ptx
