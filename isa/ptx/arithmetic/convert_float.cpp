#include "isa/numeric/narrow.h"
#include "isa/ptx/arithmetic/half_math.h"
#include "isa/ptx/arithmetic/integral.h"
#include "isa/ptx/arithmetic/table.h"

// `cvt` between float formats.

namespace tilegauge::ptx {
namespace {

using numeric::FloatFormat;
using numeric::Rounding;

constexpr Traits kConvert{Operation::Convert};

/// A conversion to or from f64 keeps the sign and the leading bits of a NaN.
template <class To, class From>
To convertNan(From a) {
  if constexpr (sizeof(To) < 8 && sizeof(From) < 8) return fromRaw<To>(kNan<To>);
  const uint64_t payload =
      uint64_t{raw(a)} << (64 - kFormat<From>.fractionBits) >> (64 - kFormat<To>.fractionBits);
  return quiet(fromRaw<To>((isNegative(a) ? kSign<To> : 0) | kInfinity<To> | payload));
}

/// The host's conversion, for the common pairs.
template <class To, class From>
To nearest(From a) {
  if constexpr (std::is_floating_point_v<To>) {
    return choose(isNan(a), convertNan<To>(a), static_cast<To>(valueOf(a)));
  } else {
    return toHalf<To>(valueOf(a));
  }
}

template <const FloatFormat& kTo>
[[gnu::always_inline]] inline uint32_t narrow(float a, Modifiers modifiers) {
  const auto overflow =
      modifiers.has(Modifiers::SatFinite) ? numeric::Overflow::Saturate : numeric::Overflow::Ieee;
  return numeric::narrow<kTo>(choose(modifiers.has(Modifiers::Relu) && isNegative(a), 0.0F, a),
                              modifiers.rounding(), overflow);
}

/// `a` is not NaN.
template <class To, class From>
[[gnu::always_inline]] inline To round(From a, Modifiers modifiers) {
  if constexpr (std::is_same_v<To, From>) {
    return a;
  } else if constexpr (sizeof(To) > sizeof(From)) {
    return valueOf(a);
  } else if constexpr (std::is_same_v<To, float>) {
    const Rounding rounding = modifiers.rounding();
    const auto nearest = static_cast<float>(a);
    const bool mustBeAway = rounding == (isNegative(a) ? Rounding::Down : Rounding::Up);
    const int step = mustBeAway ? std::abs(nearest) < std::abs(a) : -(std::abs(nearest) > std::abs(a));
    return fromRaw<float>(raw(nearest) + (rounding == Rounding::NearestEven ? 0 : step));
  } else if constexpr (std::is_same_v<From, double>) {
    return fromRaw<To>(narrow<To::kFormat>(narrowToOdd(a), modifiers));
  } else {
    return fromRaw<To>(narrow<To::kFormat>(valueOf(a), modifiers));
  }
}

/// `.ftz` concerns only f32, and ptxas drops it from a conversion to f16.
template <class To, class From>
[[gnu::always_inline]] inline To convert(From a, Modifiers modifiers) {
  if constexpr (std::is_same_v<From, float> && !std::is_same_v<To, F16>) {
    a = choose(modifiers.has(Modifiers::Ftz), canonical(flush(a)), a);
  }
  To result = choose(isNan(a), convertNan<To>(a), round<To>(a, modifiers));
  if constexpr (std::is_same_v<To, float>) result = flush(result, modifiers);
  return clampResult(result, modifiers);
}

/// As in `modifiedProduct`, a result is flushed if it is subnormal when rounded to full precision.
float narrowF64(double a, Modifiers modifiers) {
  const auto result = convert<float>(a, modifiers);
  const bool isTiny = modifiers.has(Modifiers::Ftz) && std::abs(round<float>(2 * a, modifiers)) < 0x1p-125F;
  return isTiny ? std::copysign(0.0F, result) : result;
}

template <class T>
T same(T a) {
  return a;
}

template <class T>
T integral(T a, Modifiers modifiers) {
  const auto whole = roundToIntegral(valueOf(flush(a, modifiers)), modifiers.rounding());
  return clampResult(choose(isNan(a), convertNan<T>(a), nearest<T>(whole)), modifiers);
}

float widenBF16(BF16 a) { return a.value(); }

template <class H>
uint32_t nearestPair(float a, float b) {
  return uint32_t{toHalf<H>(a).bits} << 16 | toHalf<H>(b).bits;
}

template <class H>
uint32_t convertPair(float a, float b, Modifiers modifiers) {
  return uint32_t{convert<H>(a, modifiers).bits} << 16 | convert<H>(b, modifiers).bits;
}

uint32_t toTf32(float a, Modifiers modifiers) {
  return isNan(a) ? 0x7FFFE000 : narrow<numeric::kTF32>(a, modifiers);
}

/// ptxas does this one in integer arithmetic, which takes no care of a NaN's payload.
uint32_t toTf32Away(float a, Modifiers modifiers) {
  constexpr uint32_t kLastPlace = 1U << numeric::kTF32.paddingBits;
  const uint32_t rounded =
      (raw(a) + (magnitude(a) < kInfinity<float> ? kLastPlace / 2 : 0)) & ~(kLastPlace - 1);
  const bool saturates =
      modifiers.has(Modifiers::SatFinite) && magnitude(fromRaw<float>(rounded)) >= kInfinity<float>;
  return saturates ? rounded - kLastPlace : rounded;
}

template <const FloatFormat& kTo>
[[gnu::always_inline]] inline uint16_t toBytes(float a, float b, Modifiers modifiers) {
  return (isNan(a) ? 0x7F : narrow<kTo>(a, modifiers)) << 8 | (isNan(b) ? 0x7F : narrow<kTo>(b, modifiers));
}

template <const FloatFormat& kTo>
uint16_t halvesToBytes(uint32_t a, Modifiers modifiers) {
  return toBytes<kTo>(fromRaw<F16>(a >> 16).value(), fromRaw<F16>(a).value(), modifiers);
}

/// Moved to the place of an f16, the byte's value is off only by the difference of the biases.
template <const FloatFormat& kFrom>
uint32_t byteToHalf(uint32_t byte, Modifiers modifiers) {
  constexpr float kScale = 1 << (numeric::kF16.bias() - kFrom.bias());
  const auto moved =
      fromRaw<F16>((byte & 0x80) << 8 | (byte & 0x7F) << (numeric::kF16.fractionBits - kFrom.fractionBits));
  const F16 value =
      choose((byte & 0x7F) == 0x7F, fromRaw<F16>(kNan<F16>), toHalf<F16>(moved.value() * kScale));
  return clampResult(value, modifiers).bits;
}

template <const FloatFormat& kFrom>
uint32_t bytesToHalves(uint16_t a, Modifiers modifiers) {
  return byteToHalf<kFrom>(a >> 8, modifiers) << 16 | byteToHalf<kFrom>(a, modifiers);
}

template <class H>
void declareFromF32(const Declarer& declare, Type single, Type packed) {
  const Declarer half = declare.with('T', {single}).with('P', {packed});
  half("cvt.rn.T.f32 T,f32", kLanewise<nearest<H, float>>, kConvert);
  half("cvt.rn.P.f32 P,f32,f32", kLanewise<nearestPair<H>>, kConvert);
  half("cvt.rn|rz{.relu}{.satfinite}.T.f32 T,f32", kLanewise<convert<H, float>>, kConvert);
  half("cvt.rn|rz{.relu}{.satfinite}.P.f32 P,f32,f32", kLanewise<convertPair<H>>, kConvert);
}

template <const FloatFormat& kByte>
void declareBytes(const Declarer& declare) {
  declare("cvt.rn.satfinite{.relu}.T.f32 T,f32,f32", kLanewise<toBytes<kByte>>, kConvert);
  declare("cvt.rn.satfinite{.relu}.T.f16x2 T,f16x2", kLanewise<halvesToBytes<kByte>>, kConvert);
  declare("cvt.rn{.relu}.f16x2.T f16x2,T", kLanewise<bytesToHalves<kByte>>, kConvert);
}

}  // namespace

void declareFloatConvert(const Declarer& declare) {
  declareFromF32<F16>(declare, Type::F16, Type::F16x2);
  declareFromF32<BF16>(declare, Type::BF16, Type::BF16x2);
  declare("cvt.f32.f16 f32,f16", kLanewise<nearest<float, F16>>, kConvert);
  declare("cvt{.rnd}.f32.bf16 f32,bf16", kLanewise<widenBF16>, kConvert);
  declare("cvt.f32.f32 f32,f32", kLanewise<same<float>>, {Operation::Move});
  declare("cvt.f64.f64 f64,f64", kLanewise<same<double>>, {Operation::Move});
  declare("cvt.f64.f32 f64,f32", kLanewise<nearest<double, float>>, kConvert);
  declare("cvt.rn.f32.f64 f32,f64", kLanewise<nearest<float, double>>, kConvert);

  declare("cvt.irnd{.ftz}{.sat}.f32.f32 f32,f32", kLanewise<integral<float>>, kConvert);
  declare("cvt.irnd{.sat}.f64.f64 f64,f64", kLanewise<integral<double>>, kConvert);
  declare("cvt.irnd{.sat}.f16.f16 f16,f16", kLanewise<integral<F16>>, kConvert);
  declare("cvt.irnd.bf16.bf16 bf16,bf16", kLanewise<integral<BF16>>, kConvert);

  declare("cvt.sat.f64.f64 f64,f64", kLanewise<convert<double, double>>, kConvert);
  declare("cvt{.ftz}{.sat}.f64.f32 f64,f32", kLanewise<convert<double, float>>, kConvert);
  declare("cvt{.sat}.f64.f16 f64,f16", kLanewise<convert<double, F16>>, kConvert);
  declare("cvt{.rnd}.f64.bf16 f64,bf16", kLanewise<convert<double, BF16>>, kConvert);
  declare("cvt.rnd{.ftz}{.sat}.f32.f64 f32,f64", kLanewise<narrowF64>, kConvert);
  declare("cvt{.ftz}{.sat}.f32.f32 f32,f32", kLanewise<convert<float, float>>, kConvert);
  declare("cvt{.ftz}{.sat}.f32.f16 f32,f16", kLanewise<convert<float, F16>>, kConvert);
  declare("cvt{.rnd}.ftz.f32.bf16 f32,bf16", kLanewise<convert<float, BF16>>, kConvert);
  declare("cvt.rnd{.sat}.f16.f64 f16,f64", kLanewise<convert<F16, double>>, kConvert);
  declare("cvt.rnd{.ftz}{.sat}.f16.f32 f16,f32", kLanewise<convert<F16, float>>, kConvert);
  declare("cvt{.sat}.f16.f16 f16,f16", kLanewise<convert<F16, F16>>, kConvert);
  declare("cvt{.rnd}.f16.bf16 f16,bf16", kLanewise<convert<F16, BF16>>, kConvert);
  declare("cvt.rnd.bf16.f64 bf16,f64", kLanewise<convert<BF16, double>>, kConvert);
  declare("cvt.rnd{.ftz}.bf16.f32 bf16,f32", kLanewise<convert<BF16, float>>, kConvert);
  declare("cvt{.rnd}.bf16.f16 bf16,f16", kLanewise<convert<BF16, F16>>, kConvert);
  declare("cvt.bf16.bf16 bf16,bf16", kLanewise<convert<BF16, BF16>>, kConvert);

  declare("cvt.rna{.satfinite}.tf32.f32 tf32,f32", kLanewise<toTf32Away>, kConvert);
  declare("cvt.rn|rz{.relu}.tf32.f32 tf32,f32", kLanewise<toTf32>, kConvert);
  declareBytes<numeric::kE4M3>(declare.with('T', {Type::E4M3x2}));
  declareBytes<numeric::kE5M2>(declare.with('T', {Type::E5M2x2}));
}

}  // namespace tilegauge::ptx
