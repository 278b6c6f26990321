#include <algorithm>

#include "isa/ptx/arithmetic/lanewise.h"
#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::ptx {
namespace {

using enum Type;

constexpr Traits kAnd{Operation::Logic, BitFlow::And};
constexpr Traits kOr{Operation::Logic, BitFlow::Or};
constexpr Traits kBitwise{Operation::Logic, BitFlow::Bitwise};
constexpr Traits kShift{Operation::Logic, BitFlow::Routed, 1};
constexpr Traits kPermute{Operation::Logic, BitFlow::Routed, 2};

template <class T>
T bitAnd(T a, T b) {
  return a & b;
}

template <class T>
T bitOr(T a, T b) {
  return a | b;
}

template <class T>
T bitXor(T a, T b) {
  return a ^ b;
}

template <class T>
T bitNot(T a) {
  return ~a;
}

template <class T>
T cnot(T a) {
  return a == 0 ? 1 : 0;
}

/// A predicate register is one word, so the function runs once for all lanes.
template <auto kFunction, size_t... kSources>
void onMasks(void* const* results, const void* const* sources, uint32_t /*modifiers*/) {
  *static_cast<LaneMask*>(results[0]) = kFunction(*static_cast<const LaneMask*>(sources[kSources])...);
}

uint32_t lop3(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  const auto entry = [table](uint32_t row) { return 0 - ((table >> row) & 1); };
  const auto mux = [](uint32_t select, uint32_t one, uint32_t zero) {
    return (select & one) | (~select & zero);
  };
  return mux(a, mux(b, mux(c, entry(7), entry(6)), mux(c, entry(5), entry(4))),
             mux(b, mux(c, entry(3), entry(2)), mux(c, entry(1), entry(0))));
}

std::pair<uint32_t, bool> lop3Test(uint32_t a, uint32_t b, uint32_t c, uint32_t table, bool q,
                                   Modifiers modifiers) {
  const uint32_t d = lop3(a, b, c, table);
  return {d, modifiers.has(Modifiers::And) ? d != 0 && q : d != 0 || q};
}

template <class T>
T shl(T a, uint32_t count) {
  return count < kBits<T> ? a << count : 0;
}

template <class T>
T shr(T a, uint32_t count) {
  if constexpr (std::is_signed_v<T>) return a >> std::min(count, kBits<T> - 1);
  return count < kBits<T> ? a >> count : 0;
}

uint32_t funnelCount(uint32_t count, Modifiers modifiers) {
  return modifiers.has(Modifiers::Clamp) ? std::min(count, 32U) : count % 32;
}

uint32_t shfLeft(uint32_t low, uint32_t high, uint32_t count, Modifiers modifiers) {
  count = funnelCount(count, modifiers);
  return shl(high, count) | shr(low, 32 - count);
}

uint32_t shfRight(uint32_t low, uint32_t high, uint32_t count, Modifiers modifiers) {
  count = funnelCount(count, modifiers);
  return shl(high, 32 - count) | shr(low, count);
}

uint32_t prmt(uint32_t a, uint32_t b, uint32_t selectors) {
  uint32_t result = 0;
  for (uint32_t i = 0; i < 4; ++i, selectors >>= 4) {
    const uint32_t byte = (((selectors & 4) != 0 ? b : a) >> (selectors & 3) * 8) & 0xFF;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xFF : byte) << (8 * i);
  }
  return result;
}

/// A mode is four sets of selectors, lowest first, of which the low two bits of `c` choose one.
template <uint64_t kSelectors>
uint32_t prmtMode(uint32_t a, uint32_t b, uint32_t c) {
  return prmt(a, b, kSelectors >> (c & 3) * 16);
}

template <class T>
void declareWidth(const Declarer& declare, Type bits, Type unsignedType, Type signedType) {
  const Declarer sized = declare.with('T', {bits});
  sized("and.T T,T,T", kLanewise<bitAnd<T>>, kAnd);
  sized("or.T T,T,T", kLanewise<bitOr<T>>, kOr);
  sized("xor.T T,T,T", kLanewise<bitXor<T>>, kBitwise);
  sized("not.T T,T", kLanewise<bitNot<T>>, kBitwise);
  sized("cnot.T T,T", kLanewise<cnot<T>>, {Operation::Compare});
  sized("shl.T T,T,u32", kLanewise<shl<T>>, kShift);
  declare.with('T', {bits, unsignedType})("shr.T T,T,u32", kLanewise<shr<T>>, kShift);
  declare.with('T', {signedType})("shr.T T,T,u32", kLanewise<shr<std::make_signed_t<T>>>, kShift);
}

}  // namespace

void declareLogic(const Declarer& declare) {
  declareWidth<uint32_t>(declare, B32, U32, S32);
  declareWidth<uint64_t>(declare, B64, U64, S64);
  declareWidth<uint16_t>(declare, B16, U16, S16);
  declare("and.pred pred,pred,pred", onMasks<bitAnd<LaneMask>, 0, 1>, kAnd);
  declare("or.pred pred,pred,pred", onMasks<bitOr<LaneMask>, 0, 1>, kOr);
  declare("xor.pred pred,pred,pred", onMasks<bitXor<LaneMask>, 0, 1>, kBitwise);
  declare("not.pred pred,pred", onMasks<bitNot<LaneMask>, 0>, kBitwise);
  declare("lop3.b32 b32,b32,b32,b32,b32", kLanewise<lop3>, kBitwise);
  declare("lop3.and|or.b32 b32|pred,b32,b32,b32,b32,pred", kLanewise<lop3Test>, {Operation::Logic});
  declare("shf.l.clamp|wrap.b32 b32,b32,b32,u32", kLanewise<shfLeft>, kPermute);
  declare("shf.r.clamp|wrap.b32 b32,b32,b32,u32", kLanewise<shfRight>, kPermute);
  declare("prmt.b32 b32,b32,b32,b32", kLanewise<prmt>, kPermute);
  declare("prmt.b32.f4e b32,b32,b32,b32", kLanewise<prmtMode<0x6543'5432'4321'3210>>, kPermute);
  declare("prmt.b32.b4e b32,b32,b32,b32", kLanewise<prmtMode<0x0123'7012'6701'5670>>, kPermute);
  declare("prmt.b32.rc8 b32,b32,b32,b32", kLanewise<prmtMode<0x3333'2222'1111'0000>>, kPermute);
  declare("prmt.b32.ecl b32,b32,b32,b32", kLanewise<prmtMode<0x3333'3222'3211'3210>>, kPermute);
  declare("prmt.b32.ecr b32,b32,b32,b32", kLanewise<prmtMode<0x3210'2210'1110'0000>>, kPermute);
  declare("prmt.b32.rc16 b32,b32,b32,b32", kLanewise<prmtMode<0x3232'1010'3232'1010>>, kPermute);
}

}  // namespace tilegauge::ptx
