#include <fmt/core.h>

#include <algorithm>

#include "isa/ptx/arithmetic/lanewise.h"
#include "isa/ptx/arithmetic/table.h"

// The SIMD video instructions, on two halves or four bytes, without operand selectors.

namespace tilegauge::ptx {
namespace {

using enum Modifiers::Flag;

using ElementFunction = int32_t (*)(int32_t a, int32_t b);

int32_t add(int32_t a, int32_t b) { return a + b; }
int32_t sub(int32_t a, int32_t b) { return a - b; }
int32_t average(int32_t a, int32_t b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }
int32_t absoluteDifference(int32_t a, int32_t b) { return a < b ? b - a : a - b; }
int32_t min(int32_t a, int32_t b) { return std::min(a, b); }
int32_t max(int32_t a, int32_t b) { return std::max(a, b); }

/// Packs what `compute` gives for each pair of elements, or with `.add` adds it to `c`.
template <uint32_t kWidth, class Compute>
[[gnu::always_inline]] inline uint32_t eachElement(uint32_t a, uint32_t b, uint32_t c, Modifiers modifiers,
                                                   Modifiers::Flag signOfA, Modifiers::Flag signOfB,
                                                   Compute compute) {
  constexpr uint32_t kMask = (1U << kWidth) - 1;
  const auto extend = [modifiers](uint32_t bits, Modifiers::Flag isSigned) {
    const uint32_t sign = modifiers.mask(isSigned) & 1U << (kWidth - 1);
    return static_cast<int32_t>(((bits & kMask) ^ sign) - sign);
  };
  uint32_t packed = 0;
#pragma clang loop unroll(full)
  for (uint32_t shift = 0; shift < 32; shift += kWidth) {
    const uint32_t element = compute(extend(a >> shift, signOfA), extend(b >> shift, signOfB));
    packed |= (element & kMask) << shift;
    c += element;
  }
  return modifiers.has(Accumulate) ? c : packed;
}

template <uint32_t kWidth, ElementFunction kFunction>
uint32_t video(uint32_t a, uint32_t b, uint32_t c, Modifiers modifiers) {
  const int32_t lowest = modifiers.has(FirstSigned) ? -(1 << (kWidth - 1)) : 0;
  const int32_t highest = lowest + (1 << kWidth) - 1;
  return eachElement<kWidth>(a, b, c, modifiers, SecondSigned, ThirdSigned, [&](int32_t x, int32_t y) {
    const int32_t result = kFunction(x, y);
    return modifiers.has(Sat) ? min(max(result, lowest), highest) : result;
  });
}

template <uint32_t kWidth>
uint32_t vset(uint32_t a, uint32_t b, uint32_t c, Modifiers modifiers) {
  return eachElement<kWidth>(a, b, c, modifiers, FirstSigned, SecondSigned,
                             [modifiers](int32_t x, int32_t y) {
                               return modifiers.has(x < y ? Less : x == y ? Equal : Greater) ? 1 : 0;
                             });
}

template <uint32_t kWidth>
void declareWidth(const Declarer& declare) {
  const Declarer sources = declare.with('A', {Type::U32, Type::S32}).with('B', {Type::U32, Type::S32});
  const Declarer typed = sources.with('D', {Type::U32, Type::S32});
  const auto form = [&](std::string_view name, LaneFunction compute, Operation operation) {
    typed(fmt::format("{}{}.D.A.B{{.sat|add}} b32,b32,b32,b32", name, 32 / kWidth), compute, {operation});
  };
  form("vadd", kLanewise<video<kWidth, add>>, Operation::Add);
  form("vsub", kLanewise<video<kWidth, sub>>, Operation::Add);
  form("vavrg", kLanewise<video<kWidth, average>>, Operation::Add);
  form("vabsdiff", kLanewise<video<kWidth, absoluteDifference>>, Operation::Add);
  form("vmin", kLanewise<video<kWidth, min>>, Operation::Compare);
  form("vmax", kLanewise<video<kWidth, max>>, Operation::Compare);
  sources(fmt::format("vset{}.A.B.eq|ne|lt|le|gt|ge{{.add}} b32,b32,b32,b32", 32 / kWidth),
          kLanewise<vset<kWidth>>, {Operation::Compare});
}

}  // namespace

void declareVideo(const Declarer& declare) {
  declareWidth<16>(declare);
  declareWidth<8>(declare);
}

}  // namespace tilegauge::ptx
