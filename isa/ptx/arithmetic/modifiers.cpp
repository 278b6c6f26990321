#include "isa/ptx/arithmetic/modifiers.h"

#include <algorithm>
#include <array>

namespace tilegauge::ptx {
namespace {

using enum Modifiers::Flag;
using enum numeric::Rounding;

struct Word {
  std::string_view text;
  uint32_t bits;
};

constexpr uint32_t bitsOf(numeric::Rounding rounding) { return static_cast<uint32_t>(rounding); }

// clang-format off
constexpr auto kWords = std::to_array<Word>({
    {"rz", bitsOf(TowardZero)}, {"rm", bitsOf(Down)}, {"rp", bitsOf(Up)}, {"rna", bitsOf(NearestAway)},
    {"rzi", bitsOf(TowardZero)}, {"rmi", bitsOf(Down)}, {"rpi", bitsOf(Up)},
    {"ftz", Ftz}, {"sat", Sat}, {"relu", Relu}, {"NaN", Nan}, {"abs", Abs}, {"xorsign", XorSign},
    {"satfinite", SatFinite}, {"clamp", Clamp}, {"shiftamt", ShiftAmount}, {"add", Accumulate},
    {"eq", Equal}, {"ne", Less | Greater},
    {"lt", Less}, {"le", Less | Equal}, {"gt", Greater}, {"ge", Greater | Equal},
    {"lo", Less}, {"ls", Less | Equal}, {"hi", Greater}, {"hs", Greater | Equal},
    {"equ", Equal | Unordered}, {"neu", Less | Greater | Unordered},
    {"ltu", Less | Unordered}, {"leu", Less | Equal | Unordered},
    {"gtu", Greater | Unordered}, {"geu", Greater | Equal | Unordered},
    {"num", Less | Equal | Greater}, {"nan", Unordered},
    {"and", And}, {"or", Or}, {"xor", Xor},
});
// clang-format on

}  // namespace

uint32_t modifierBits(std::string_view word) {
  const auto* entry = std::ranges::find(kWords, word, &Word::text);
  return entry == kWords.end() ? 0 : entry->bits;
}

}  // namespace tilegauge::ptx
