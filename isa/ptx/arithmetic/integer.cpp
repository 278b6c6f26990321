#include "isa/ptx/arithmetic/table.h"
#include "isa/ptx/arithmetic/wide.h"

namespace tilegauge::ptx {
namespace {

using enum Type;

constexpr Traits kAdd{Operation::Add, BitFlow::Upward};
constexpr Traits kMultiplyLow{Operation::Multiply, BitFlow::Upward};
constexpr Traits kMultiply{Operation::Multiply};

template <class T>
T add(T a, T b) {
  return raw(a) + raw(b);
}

template <class T>
T sub(T a, T b) {
  return raw(a) - raw(b);
}

template <class T>
T neg(T a) {
  return sub<T>(0, a);
}

template <class T>
T abs(T a) {
  return a < 0 ? neg(a) : a;
}

template <class T>
T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
T max(T a, T b) {
  return a < b ? b : a;
}

template <class T, T (*kChoose)(T, T)>
T relu(T a, T b) {
  return max<T>(kChoose(a, b), 0);
}

template <class T>
T sad(T a, T b, T c) {
  return add(c, sub(max(a, b), min(a, b)));
}

int32_t addSat(int32_t a, int32_t b) { return clampTo<int32_t>(int64_t{a} + b); }
int32_t subSat(int32_t a, int32_t b) { return clampTo<int32_t>(int64_t{a} - b); }

template <auto kMultiplyBy, auto kAddTo, class T, class Sum = T>
Sum mad(T a, T b, Sum c) {
  return kAddTo(kMultiplyBy(a, b), c);
}

/// 32 bits of the 48-bit product of the low 24 bits.
template <class T, uint32_t kShift>
T mul24(T a, T b) {
  return mulWide<T>(static_cast<T>(raw(a) << 8) >> 8, static_cast<T>(raw(b) << 8) >> 8) >> kShift;
}

/// `b` is not zero.
template <class T>
T quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
  const T divisor = negates ? 1 : b;
  // Doubles divide 32-bit integers exactly enough, and have a vector instruction.
  using Exact = std::conditional_t<sizeof(T) == 8, T, double>;
  const auto result = static_cast<T>(static_cast<Exact>(a) / static_cast<Exact>(divisor));
  return negates ? neg(result) : result;
}

template <class T>
T div(T a, T b) {
  const T result = quotient<T>(a, b == 0 ? 1 : b);
  return b == 0 ? static_cast<T>(-1) : result;
}

template <class T>
T rem(T a, T b) {
  const T result = sub(a, mulLo(div(a, b), b));
  return b == 0 ? static_cast<T>(-1) : result;
}

template <uint32_t kWidth>
uint32_t element(uint32_t word, uint32_t index, bool isSigned) {
  const uint32_t top = word << (32 - kWidth * (index + 1));
  return isSigned ? static_cast<int32_t>(top) >> (32 - kWidth) : top >> (32 - kWidth);
}

/// Elements of `kWidth` bits from `a` times bytes of `b`, from byte `kFirst` on.
template <uint32_t kWidth, uint32_t kFirst>
uint32_t dot(uint32_t a, uint32_t b, uint32_t c, Modifiers modifiers) {
  for (uint32_t i = 0; i < 32 / kWidth; ++i) {
    c += element<kWidth>(a, i, modifiers.has(Modifiers::FirstSigned)) *
         element<8>(b, kFirst + i, modifiers.has(Modifiers::SecondSigned));
  }
  return c;
}

template <class T>
void declareType(const Declarer& untyped, Type type, Type wide = B128) {
  const Declarer declare = untyped.with('T', {type}).with('W', {wide});
  declare("add.T T,T,T", kLanewise<add<T>>, kAdd);
  declare("sub.T T,T,T", kLanewise<sub<T>>, kAdd);
  declare("sad.T T,T,T,T", kLanewise<sad<T>>, {Operation::Add});
  declare("min.T T,T,T", kLanewise<min<T>>, {Operation::Compare});
  declare("max.T T,T,T", kLanewise<max<T>>, {Operation::Compare});
  declare("mul.lo.T T,T,T", kLanewise<mulLo<T>>, kMultiplyLow);
  declare("mul.hi.T T,T,T", kLanewise<mulHi<T>>, kMultiply);
  declare("mad.lo.T T,T,T,T", kLanewise<mad<mulLo<T>, add<T>, T>>, kMultiplyLow);
  declare("mad.hi.T T,T,T,T", kLanewise<mad<mulHi<T>, add<T>, T>>, kMultiply);
  declare("div.T T,T,T", kLanewise<div<T>>, {Operation::Divide});
  declare("rem.T T,T,T", kLanewise<rem<T>>, {Operation::Divide});
  if constexpr (sizeof(T) < 8) {
    declare("mul.wide.T W,T,T", kLanewise<mulWide<T>>, kMultiply);
    declare("mad.wide.T W,T,T,W", kLanewise<mad<mulWide<T>, add<Wide<T>>, T, Wide<T>>>, kMultiply);
  }
  if constexpr (sizeof(T) == 4) {
    declare("mul24.lo.T T,T,T", kLanewise<mul24<T, 0>>, kMultiply);
    declare("mul24.hi.T T,T,T", kLanewise<mul24<T, 16>>, kMultiply);
    declare("mad24.lo.T T,T,T,T", kLanewise<mad<mul24<T, 0>, add<T>, T>>, kMultiply);
    declare("mad24.hi.T T,T,T,T", kLanewise<mad<mul24<T, 16>, add<T>, T>>, kMultiply);
  }
  if constexpr (std::is_signed_v<T>) {
    declare("neg.T T,T", kLanewise<neg<T>>, kAdd);
    declare("abs.T T,T", kLanewise<abs<T>>, {Operation::Add});
  }
}

template <class T>
void declarePacked(const Declarer& declare) {
  constexpr Traits kCompare{Operation::Compare, BitFlow::Halves};
  declare("add.T T,T,T", kHalfwise<add<T>>, {Operation::Add, BitFlow::Halves});
  declare("min.T T,T,T", kHalfwise<min<T>>, kCompare);
  declare("max.T T,T,T", kHalfwise<max<T>>, kCompare);
  if constexpr (std::is_signed_v<T>) {
    declare("min.relu.T T,T,T", kHalfwise<relu<T, min<T>>>, kCompare);
    declare("max.relu.T T,T,T", kHalfwise<relu<T, max<T>>>, kCompare);
  }
}

}  // namespace

void declareInteger(const Declarer& declare) {
  declareType<int32_t>(declare, S32, S64);
  declareType<uint32_t>(declare, U32, U64);
  declareType<int64_t>(declare, S64);
  declareType<uint64_t>(declare, U64);
  declareType<int16_t>(declare, S16, S32);
  declareType<uint16_t>(declare, U16, U32);
  declarePacked<int16_t>(declare.with('T', {S16x2}));
  declarePacked<uint16_t>(declare.with('T', {U16x2}));

  declare("add.sat.s32 s32,s32,s32", kLanewise<addSat>, {Operation::Add});
  declare("sub.sat.s32 s32,s32,s32", kLanewise<subSat>, {Operation::Add});
  declare("mad.hi.sat.s32 s32,s32,s32,s32", kLanewise<mad<mulHi<int32_t>, addSat, int32_t>>, kMultiply);
  declare("mad24.hi.sat.s32 s32,s32,s32,s32", kLanewise<mad<mul24<int32_t, 16>, addSat, int32_t>>, kMultiply);
  declare("min.relu.s32 s32,s32,s32", kLanewise<relu<int32_t, min<int32_t>>>, {Operation::Compare});
  declare("max.relu.s32 s32,s32,s32", kLanewise<relu<int32_t, max<int32_t>>>, {Operation::Compare});

  const Declarer dots = declare.with('A', {U32, S32}).with('B', {U32, S32});
  dots("dp4a.A.B b32,A,B,b32", kLanewise<dot<8, 0>>, kMultiply);
  dots("dp2a.lo.A.B b32,A,B,b32", kLanewise<dot<16, 0>>, kMultiply);
  dots("dp2a.hi.A.B b32,A,B,b32", kLanewise<dot<16, 2>>, kMultiply);
}

}  // namespace tilegauge::ptx
