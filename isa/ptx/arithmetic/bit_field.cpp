#include <algorithm>

#include "isa/ptx/arithmetic/lanewise.h"
#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::ptx {
namespace {

using enum Type;

constexpr uint32_t kNotFound = ~0U;

/// The bits below `count`, which may be past the width.
template <class T>
T lowBits(uint32_t count) {
  return count >= kBits<T> ? ~T{0} : (T{1} << count) - 1;
}

template <class T>
uint32_t popc(T a) {
  return std::popcount(a);
}

template <class T>
uint32_t clz(T a) {
  return std::countl_zero(a);
}

template <class T>
T brev(T a) {
  return __builtin_elementwise_bitreverse(a);
}

template <class T>
uint32_t bfind(T a, Modifiers modifiers) {
  const uint32_t zeros = clz(raw<T>(std::cmp_less(a, 0) ? ~a : a));
  if (zeros == kBits<T>) return kNotFound;
  return modifiers.has(Modifiers::ShiftAmount) ? zeros : kBits<T> - 1 - zeros;
}

uint32_t fns(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return base < 32 && hasLane(mask, base) ? base : kNotFound;
  const int32_t step = offset > 0 ? 1 : -1;
  for (uint32_t position = base; position < 32; position += step) {
    if (hasLane(mask, position)) offset -= step;
    if (offset == 0) return position;
  }
  return kNotFound;
}

/// The field at `position`, extended with its top bit if T is signed.
template <class T>
T extract(T a, uint32_t position, uint32_t length) {
  using U = Raw<T>;
  const U beyond = std::cmp_less(a, 0) ? ~U{0} : 0;
  const U shifted = position < kBits<T> ? raw<T>(a >> position) : beyond;
  const U field = lowBits<U>(length);
  const bool extends = std::is_signed_v<T> && (shifted & (field ^ (field >> 1))) != 0;
  return extends ? shifted | ~field : shifted & field;
}

/// The manual reads only the low byte of a position or a length. For 64 bits, ptxas shifts by all of it.
template <class T>
uint32_t fieldOperand(uint32_t value) {
  return sizeof(T) == 8 ? value : value & 0xFF;
}

template <class T>
T bfe(T a, uint32_t position, uint32_t length) {
  return extract(a, fieldOperand<T>(position), fieldOperand<T>(length));
}

template <class T>
T bfi(T a, T b, uint32_t position, uint32_t length) {
  position = fieldOperand<T>(position);
  if (position >= kBits<T>) return b;
  const T field = lowBits<T>(fieldOperand<T>(length)) << position;
  return (b & ~field) | ((a << position) & field);
}

uint32_t amount(uint32_t count, Modifiers modifiers) {
  return modifiers.has(Modifiers::Clamp) ? std::min(count, 32U) : count % 32;
}

template <class T>
T szext(T a, uint32_t length, Modifiers modifiers) {
  return extract(a, 0, amount(length, modifiers));
}

uint32_t bmsk(uint32_t position, uint32_t length, Modifiers modifiers) {
  return bfi(~0U, 0U, amount(position, modifiers), amount(length, modifiers));
}

template <class T>
void declareBits(const Declarer& declare) {
  declare("popc.T u32,T", kLanewise<popc<T>>, {Operation::BitCount});
  declare("clz.T u32,T", kLanewise<clz<T>>, {Operation::BitCount});
  declare("brev.T T,T", kLanewise<brev<T>>, {Operation::BitCount, BitFlow::Routed, 1});
  declare("bfi.T T,T,T,u32,u32", kLanewise<bfi<T>>, {Operation::Logic, BitFlow::Routed, 2});
}

template <class T>
void declareNumber(const Declarer& declare) {
  constexpr Traits kExtract{Operation::Logic, BitFlow::Routed, 1};
  declare("bfind{.shiftamt}.T u32,T", kLanewise<bfind<T>>, {Operation::BitCount});
  declare("bfe.T T,T,u32,u32", kLanewise<bfe<T>>, kExtract);
  if constexpr (sizeof(T) == 4) declare("szext.clamp|wrap.T T,T,u32", kLanewise<szext<T>>, kExtract);
}

}  // namespace

void declareBitField(const Declarer& declare) {
  declareBits<uint32_t>(declare.with('T', {B32}));
  declareBits<uint64_t>(declare.with('T', {B64}));
  declareNumber<uint32_t>(declare.with('T', {U32}));
  declareNumber<int32_t>(declare.with('T', {S32}));
  declareNumber<uint64_t>(declare.with('T', {U64}));
  declareNumber<int64_t>(declare.with('T', {S64}));
  declare("fns.b32 b32,b32,b32,s32", kLanewise<fns>, {Operation::BitCount});
  declare("bmsk.clamp|wrap.b32 b32,b32,b32", kLanewise<bmsk>, {Operation::Logic});
}

}  // namespace tilegauge::ptx
