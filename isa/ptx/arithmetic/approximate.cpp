#include <cmath>
#include <numbers>

#include "isa/ptx/arithmetic/half_math.h"
#include "isa/ptx/arithmetic/table.h"

// The special function unit's tables are not published, so these are series that are at least as close to the
// true value. They use only IEEE operations, which round alike on every host; the C library's need not.

namespace tilegauge::ptx {
namespace {

constexpr Traits kApproximate{Operation::Approximate};
constexpr float kInf = std::numeric_limits<float>::infinity();

/// Horner's rule, lowest power first.
template <class... Higher>
float polynomial(float x, float constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return constant;
  } else {
    return std::fma(polynomial(x, higher...), x, constant);
  }
}

/// (e^x - 1) / x for |x| < 0.35.
float expSlope(float x) {
  return polynomial(x, 1, 1 / 2.F, 1 / 6.F, 1 / 24.F, 1 / 120.F, 1 / 720.F, 1 / 5040.F);
}

float powerOfTwo(int32_t exponent) { return fromRaw<float>((exponent + 127) << 23); }

[[gnu::always_inline]] inline float ex2(float a) {
  const float clamped = a > -200 ? std::min(a, 200.F) : -200.F;
  const float whole = std::nearbyint(clamped);
  const float x = (clamped - whole) * std::numbers::ln2_v<float>;
  const auto exponent = static_cast<int32_t>(whole);
  // Two factors, because one cannot reach the subnormals or infinity.
  const float result =
      std::fma(expSlope(x), x, 1.F) * powerOfTwo(exponent >> 1) * powerOfTwo((exponent + 1) >> 1);
  return choose(isNan(a), a, result);
}

[[gnu::always_inline]] inline float lg2(float a) {
  const bool isSubnormal = a < 0x1p-126F;
  const uint32_t bits = raw(isSubnormal ? a * 0x1p24F : a);
  const int32_t exponent = static_cast<int32_t>(bits - raw(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const auto fraction = fromRaw<float>(bits - (exponent << 23));
  const float z = (fraction - 1) / (fraction + 1);
  const float atanh = std::fma(z * z * z, polynomial(z * z, 1 / 3.F, 1 / 5.F, 1 / 7.F, 1 / 9.F), z);
  const float result = std::fma(atanh, 2 * std::numbers::log2e_v<float>,
                                static_cast<float>(isSubnormal ? exponent - 24 : exponent));
  return a == 0 ? -kInf : a == kInf ? kInf : a > 0 ? result : fromRaw<float>(kNan<float>);
}

/// sin(2 pi turns).
[[gnu::always_inline]] inline float sinOfTurns(double turns) {
  const double withinTurn = turns - std::nearbyint(turns);
  const double folded =
      std::abs(withinTurn) > 0.25 ? std::copysign(0.5, withinTurn) - withinTurn : withinTurn;
  const auto x = static_cast<float>(2 * std::numbers::pi * folded);
  const float rest =
      polynomial(x * x, -1 / 6.F, 1 / 120.F, -1 / 5040.F, 1 / 362880.F, -1 / 39916800.F, 1 / 6227020800.F);
  return std::fma(x * x * x, rest, x);
}

[[gnu::always_inline]] inline float sin(float a) {
  return a == 0 ? a : sinOfTurns(a * std::numbers::inv_pi / 2);
}
[[gnu::always_inline]] inline float cos(float a) { return sinOfTurns(a * std::numbers::inv_pi / 2 + 0.25); }

[[gnu::always_inline]] inline float tanh(float a) {
  const float twice = std::min(2 * std::abs(a), 40.F);
  const float grown = twice < 0.34F ? twice * expSlope(twice) : ex2(twice * std::numbers::log2e_v<float>) - 1;
  return std::copysign(grown / (grown + 2), a);
}

float rcp(float a) { return 1 / a; }
float sqrt(float a) { return std::sqrt(a); }
float rsqrt(float a) { return static_cast<float>(1 / std::sqrt(double{a})); }
float divFull(float a, float b) { return a / b; }
float divApprox(float a, float b) { return std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; }

template <auto kFunction, class... Floats>
float flushed(Floats... sources, Modifiers modifiers) {
  float result;
  [[clang::always_inline]] result = kFunction(flush(sources, modifiers)...);
  return flush(canonical(result), modifiers);
}

template <class H, auto kFunction>
[[gnu::always_inline]] inline H ofHalf(H a, Modifiers modifiers) {
  return flush(toHalf<H>(kFunction(flush(a, modifiers).value())), modifiers);
}

double rsqrtF64(double a) { return propagate(1 / std::sqrt(a), a); }
double rcpF64(double a) { return 1 / a; }

/// The unit reads and writes only the upper word of an f64.
template <auto kFunction>
double ofUpperWord(double a) {
  constexpr uint64_t kUpper = 0xFFFFFFFF'00000000;
  const double result = flush(kFunction(flush(fromRaw<double>(raw(a) & kUpper))));
  return fromRaw<double>((isNan(result) ? kSign<double> - 1 : raw(result)) & kUpper);
}

template <class H, auto kFunction>
void declareHalves(const Declarer& declare, std::string_view declaration, Type single, Type packed) {
  declare.with('T', {single})(declaration, kLanewise<ofHalf<H, kFunction>>, kApproximate);
  declare.with('T', {packed})(declaration, kHalfwise<ofHalf<H, kFunction>>,
                              {Operation::Approximate, BitFlow::Halves});
}

}  // namespace

void declareApproximate(const Declarer& declare) {
  declare("ex2.approx{.ftz}.f32 f32,f32", kLanewise<flushed<ex2, float>>, kApproximate);
  declare("lg2.approx{.ftz}.f32 f32,f32", kLanewise<flushed<lg2, float>>, kApproximate);
  declare("sin.approx{.ftz}.f32 f32,f32", kLanewise<flushed<sin, float>>, kApproximate);
  declare("cos.approx{.ftz}.f32 f32,f32", kLanewise<flushed<cos, float>>, kApproximate);
  declare("tanh.approx.f32 f32,f32", kLanewise<flushed<tanh, float>>, kApproximate);
  declare("rcp.approx{.ftz}.f32 f32,f32", kLanewise<flushed<rcp, float>>, kApproximate);
  declare("sqrt.approx{.ftz}.f32 f32,f32", kLanewise<flushed<sqrt, float>>, kApproximate);
  declare("rsqrt.approx{.ftz}.f32 f32,f32", kLanewise<flushed<rsqrt, float>>, kApproximate);
  declare("div.approx{.ftz}.f32 f32,f32,f32", kLanewise<flushed<divApprox, float, float>>, kApproximate);
  declare("div.full{.ftz}.f32 f32,f32,f32", kLanewise<flushed<divFull, float, float>>, kApproximate);
  declare("rcp.approx.ftz.f64 f64,f64", kLanewise<ofUpperWord<rcpF64>>, kApproximate);
  declare("rsqrt.approx.ftz.f64 f64,f64", kLanewise<ofUpperWord<rsqrtF64>>, kApproximate);
  declare("rsqrt.approx.f64 f64,f64", kLanewise<rsqrtF64>, {Operation::SquareRoot});
  declareHalves<F16, ex2>(declare, "ex2.approx.T T,T", Type::F16, Type::F16x2);
  declareHalves<BF16, ex2>(declare, "ex2.approx.ftz.T T,T", Type::BF16, Type::BF16x2);
  declareHalves<F16, tanh>(declare, "tanh.approx.T T,T", Type::F16, Type::F16x2);
  declareHalves<BF16, tanh>(declare, "tanh.approx.T T,T", Type::BF16, Type::BF16x2);
}

}  // namespace tilegauge::ptx
