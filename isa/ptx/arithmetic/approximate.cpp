#include <cmath>
#include <numbers>

#include "isa/ptx/arithmetic/half_math.h"
#include "isa/ptx/arithmetic/table.h"

// Series in doubles, which round the same on every host. The C library's functions need not.

namespace tilegauge::ptx {
namespace {

constexpr Traits kApproximate{Operation::Approximate};
constexpr double kInf = std::numeric_limits<double>::infinity();

/// e^x - 1 for |x| < 0.35.
double expm1Series(double x) {
  double sum = 1;
  for (int term = 10; term > 1; --term) sum = 1 + sum * x * (1.0 / term);
  return sum * x;
}

double exp2Series(double x) {
  const double clamped = x > -200 ? std::min(x, 200.0) : -200.0;
  const double whole = std::nearbyint(clamped);
  const auto scale = fromRaw<double>(static_cast<uint64_t>(static_cast<int32_t>(whole) + 1023) << 52);
  return isNan(x) ? x : (1 + expm1Series((clamped - whole) * std::numbers::ln2)) * scale;
}

float ex2(float a) { return static_cast<float>(exp2Series(a)); }

float lg2(float a) {
  const int64_t exponent = static_cast<int64_t>(raw(a * std::numbers::sqrt2) >> 52) - 1023;
  const auto fraction = fromRaw<double>(raw<double>(a) - (exponent << 52));
  const double z = (fraction - 1) / (fraction + 1);
  double sum = 0;
  for (int term = 13; term > 0; term -= 2) sum = sum * z * z + 1.0 / term;
  const double result = static_cast<int32_t>(exponent) + 2 * std::numbers::log2e * z * sum;
  return static_cast<float>(a == 0 ? -kInf : a == kInf ? kInf : a > 0 ? result : -kInf * 0);
}

double sinOfTurns(double turns) {
  const double half = std::nearbyint(2 * turns);
  const double x = (turns - half / 2) * 2 * std::numbers::pi;
  double sum = 1;
  for (int term = 15; term > 1; term -= 2) sum = 1 - sum * x * x * (1.0 / (term * (term - 1)));
  return half / 2 == std::floor(half / 2) ? sum * x : -sum * x;
}

float sin(float a) { return static_cast<float>(sinOfTurns(a * std::numbers::inv_pi / 2)); }
float cos(float a) { return static_cast<float>(sinOfTurns(a * std::numbers::inv_pi / 2 + 0.25)); }

float tanh(float a) {
  const double twice = 2.0 * std::abs(a);
  const double grown = twice < 0.34 ? expm1Series(twice) : exp2Series(twice * std::numbers::log2e) - 1;
  return std::copysign(static_cast<float>(grown / (grown + 2)), a);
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
H ofHalf(H a, Modifiers modifiers) {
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
