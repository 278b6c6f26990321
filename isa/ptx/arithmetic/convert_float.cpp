#include "isa/ptx/arithmetic/half_math.h"
#include "isa/ptx/arithmetic/integral.h"
#include "isa/ptx/arithmetic/table.h"

// `cvt` between float formats.

namespace tilegauge::ptx {
namespace {

using numeric::FloatFormat;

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

/// `.ftz` concerns only f32.
template <class T>
T flushSingle(T x, Modifiers modifiers) {
  return std::is_same_v<T, float> ? flush(x, modifiers) : x;
}

uint64_t encode(const FloatFormat& format, double value, Modifiers modifiers) {
  if (modifiers.has(Modifiers::Relu) && isNegative(value)) return 0;
  return numeric::encode(
      format, value, modifiers.rounding(),
      modifiers.has(Modifiers::SatFinite) ? numeric::Overflow::Saturate : numeric::Overflow::Ieee);
}

template <class To, class From>
To convert(From a, Modifiers modifiers) {
  const To result = isNan(a)
                        ? convertNan<To>(a)
                        : fromRaw<To>(encode(kFormat<To>, valueOf(flushSingle(a, modifiers)), modifiers));
  return clampResult(flushSingle(result, modifiers), modifiers);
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
  return isNan(a) ? 0x7FFFE000 : encode(numeric::kTF32, a, modifiers);
}

template <const FloatFormat& kTo>
uint16_t toBytes(float a, float b, Modifiers modifiers) {
  const auto byte = [modifiers](float x) { return isNan(x) ? 0x7F : encode(kTo, x, modifiers); };
  return byte(a) << 8 | byte(b);
}

template <const FloatFormat& kTo>
uint16_t halvesToBytes(uint32_t a, Modifiers modifiers) {
  return toBytes<kTo>(fromRaw<F16>(a >> 16).value(), fromRaw<F16>(a).value(), modifiers);
}

template <const FloatFormat& kFrom>
uint32_t bytesToHalves(uint16_t a, Modifiers modifiers) {
  return convertPair<F16>(static_cast<float>(numeric::decode(kFrom, a >> 8)),
                          static_cast<float>(numeric::decode(kFrom, a)), modifiers);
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
  declare("cvt.f64.f32 f64,f32", kLanewise<nearest<double, float>>, kConvert);
  declare("cvt.rn.f32.f64 f32,f64", kLanewise<nearest<float, double>>, kConvert);

  declare("cvt.irnd{.ftz}{.sat}.f32.f32 f32,f32", kLanewise<integral<float>>, kConvert);
  declare("cvt.irnd{.sat}.f64.f64 f64,f64", kLanewise<integral<double>>, kConvert);
  declare("cvt.irnd{.sat}.f16.f16 f16,f16", kLanewise<integral<F16>>, kConvert);
  declare("cvt.irnd.bf16.bf16 bf16,bf16", kLanewise<integral<BF16>>, kConvert);

  declare("cvt{.sat}.f64.f64 f64,f64", kLanewise<convert<double, double>>, kConvert);
  declare("cvt{.ftz}{.sat}.f64.f32 f64,f32", kLanewise<convert<double, float>>, kConvert);
  declare("cvt{.sat}.f64.f16 f64,f16", kLanewise<convert<double, F16>>, kConvert);
  declare("cvt{.rnd}.f64.bf16 f64,bf16", kLanewise<convert<double, BF16>>, kConvert);
  declare("cvt.rnd{.ftz}{.sat}.f32.f64 f32,f64", kLanewise<convert<float, double>>, kConvert);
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

  declare("cvt.rna{.satfinite}.tf32.f32 tf32,f32", kLanewise<toTf32>, kConvert);
  declare("cvt.rn|rz{.relu}.tf32.f32 tf32,f32", kLanewise<toTf32>, kConvert);
  declareBytes<numeric::kE4M3>(declare.with('T', {Type::E4M3x2}));
  declareBytes<numeric::kE5M2>(declare.with('T', {Type::E5M2x2}));
}

}  // namespace tilegauge::ptx
