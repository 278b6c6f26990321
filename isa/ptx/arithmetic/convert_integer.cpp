#include "isa/ptx/arithmetic/float_bits.h"
#include "isa/ptx/arithmetic/integral.h"
#include "isa/ptx/arithmetic/table.h"
#include "isa/ptx/arithmetic/wide.h"

// `cvt` to and from integers.

namespace tilegauge::ptx {
namespace {

constexpr Traits kConvert{Operation::Convert};

template <class To, class From>
To resize(From a) {
  return static_cast<To>(+a);
}

template <class To, class From>
To toInteger(From a, Modifiers modifiers) {
  using Limits = std::numeric_limits<To>;
  const auto x = roundToIntegral(valueOf(flush(a, modifiers)), modifiers.rounding());
  using Real = std::remove_const_t<decltype(x)>;
  constexpr auto kLowest = static_cast<Real>(Limits::min());
  constexpr Real kEnd = static_cast<Real>(uint64_t{1} << (Limits::digits - 1)) * 2;
  constexpr To kOfNan =
      sizeof(From) == 8 || sizeof(To) == 8 ? fromRaw<To>(uint64_t{1} << (kBits<To> - 1)) : 0;
  const auto inRange = static_cast<To>(x >= kLowest && x < kEnd ? x : kLowest);
  return isNan(x) ? kOfNan : x >= kEnd ? Limits::max() : inRange;
}

template <class To, class From>
To toFloat(From a, Modifiers modifiers) {
  const bool negative = std::cmp_less(a, 0);
  const auto bits = static_cast<uint64_t>(+a);
  const uint64_t result =
      numeric::encodeScaled(kFormat<To>, negative, negative ? 0 - bits : bits, 0, modifiers.rounding());
  return clampResult(fromRaw<To>(result), modifiers);
}

/// An integer that an f32 cannot hold is far beyond the range of an f16.
template <class From>
F16 toNearestF16(From a) {
  return F16::nearest(static_cast<float>(a));
}

/// Puts `a` above `b`, each clamped to `kWidth` bits, below what fits of `c`.
template <uint32_t kWidth, bool kIsSigned>
uint32_t packInto(int32_t a, int32_t b, uint32_t c) {
  constexpr int32_t kMask = (1 << kWidth) - 1;
  constexpr int32_t kLowest = kIsSigned ? -(1 << (kWidth - 1)) : 0;
  const auto field = [](int32_t x) { return raw(std::clamp(x, +kLowest, kLowest + kMask) & kMask); };
  return (c << kWidth | field(a)) << kWidth | field(b);
}

template <bool kIsSigned>
uint32_t packHalves(int32_t a, int32_t b) {
  return packInto<16, kIsSigned>(a, b, 0);
}

template <class To, class From>
void declareResize(const Declarer& declare) {
  declare("cvt.D.T D,T", kLanewise<resize<To, From>>, {Operation::Convert, BitFlow::Routed, 1});
  using Limits = std::numeric_limits<From>;
  if constexpr (!std::in_range<To>(Limits::min()) || !std::in_range<To>(Limits::max())) {
    declare("cvt.sat.D.T D,T", kLanewise<clampTo<To, From>>, kConvert);
  }
}

template <class I>
void declareType(const Declarer& untyped, Type type) {
  const Declarer declare = untyped.with('T', {type});
  declareResize<uint64_t, I>(declare.with('D', {Type::U64}));
  declareResize<int64_t, I>(declare.with('D', {Type::S64}));
  declareResize<uint32_t, I>(declare.with('D', {Type::U32}));
  declareResize<int32_t, I>(declare.with('D', {Type::S32}));
  declareResize<uint16_t, I>(declare.with('D', {Type::U16}));
  declareResize<int16_t, I>(declare.with('D', {Type::S16}));
  declareResize<uint8_t, I>(declare.with('D', {Type::U8}));
  declareResize<int8_t, I>(declare.with('D', {Type::S8}));

  declare("cvt.rn.f32.T f32,T", kLanewise<resize<float, I>>, kConvert);
  declare("cvt.rn.f64.T f64,T", kLanewise<resize<double, I>>, kConvert);
  declare("cvt.rn.f16.T f16,T", kLanewise<toNearestF16<I>>, kConvert);
  declare("cvt.rnd{.ftz}{.sat}.f32.T f32,T", kLanewise<toFloat<float, I>>, kConvert);
  declare("cvt.rnd{.sat}.f64.T f64,T", kLanewise<toFloat<double, I>>, kConvert);
  declare("cvt.rnd{.sat}.f16.T f16,T", kLanewise<toFloat<F16, I>>, kConvert);
  declare("cvt.irnd{.ftz}{.sat}.T.f32 T,f32", kLanewise<toInteger<I, float>>, kConvert);
  declare("cvt.irnd{.sat}.T.f64 T,f64", kLanewise<toInteger<I, double>>, kConvert);
  declare("cvt.irnd{.sat}.T.f16 T,f16", kLanewise<toInteger<I, F16>>, kConvert);
  declare("cvt.rnd.bf16.T bf16,T", kLanewise<toFloat<BF16, I>>, kConvert);
  declare("cvt.irnd.T.bf16 T,bf16", kLanewise<toInteger<I, BF16>>, kConvert);
}

}  // namespace

void declareIntegerConvert(const Declarer& declare) {
  declareType<uint32_t>(declare, Type::U32);
  declareType<int32_t>(declare, Type::S32);
  declareType<uint64_t>(declare, Type::U64);
  declareType<int64_t>(declare, Type::S64);
  declareType<uint16_t>(declare, Type::U16);
  declareType<int16_t>(declare, Type::S16);
  declareType<uint8_t>(declare, Type::U8);
  declareType<int8_t>(declare, Type::S8);
  declare("cvt.pack.sat.u16.s32 u32,s32,s32", kLanewise<packHalves<false>>, kConvert);
  declare("cvt.pack.sat.s16.s32 u32,s32,s32", kLanewise<packHalves<true>>, kConvert);
  declare("cvt.pack.sat.u8.s32.b32 u32,s32,s32,b32", kLanewise<packInto<8, false>>, kConvert);
  declare("cvt.pack.sat.s8.s32.b32 u32,s32,s32,b32", kLanewise<packInto<8, true>>, kConvert);
  declare("cvt.pack.sat.u4.s32.b32 u32,s32,s32,b32", kLanewise<packInto<4, false>>, kConvert);
  declare("cvt.pack.sat.s4.s32.b32 u32,s32,s32,b32", kLanewise<packInto<4, true>>, kConvert);
  declare("cvt.pack.sat.u2.s32.b32 u32,s32,s32,b32", kLanewise<packInto<2, false>>, kConvert);
  declare("cvt.pack.sat.s2.s32.b32 u32,s32,s32,b32", kLanewise<packInto<2, true>>, kConvert);
}

}  // namespace tilegauge::ptx
