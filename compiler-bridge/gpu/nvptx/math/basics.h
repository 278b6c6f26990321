#pragma once

// The device's math library. It is compiled to LLVM bitcode for the GPU, where there is no standard library,
// and for the host by its tests. T is float or double.
namespace tilegauge::device {

using U64 = unsigned long long;
using I64 = long long;

template <typename T>
struct Format;

template <>
struct Format<float> {
  using Bits = unsigned;
  using SignedBits = int;
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
};

template <>
struct Format<double> {
  using Bits = U64;
  using SignedBits = I64;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
};

/// The first for float, the second for double.
template <typename T, typename Value>
constexpr Value pick(Value single, Value wide) {
  return sizeof(T) == sizeof(float) ? single : wide;
}

template <typename T>
inline constexpr T kInfinity = __builtin_inff();
template <typename T>
inline constexpr T kNan = __builtin_nanf("");

/// A sum whose second part is what rounding took from the first.
template <typename T>
struct Pair {
  T high;
  T low;
};

template <typename T>
inline constexpr Pair<T> kLn2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
template <>
inline constexpr Pair<float> kLn2<float> = {0x1.62e43p-1, -0x1.05c61p-29};
inline constexpr double kLog2E = 1.4426950408889634;
inline constexpr double kPi = 3.141592653589793;

template <typename T>
T fma(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <typename T>
T abs(T x) {
  return __builtin_elementwise_abs(x);
}

template <typename T>
T sqrt(T x) {
  return __builtin_elementwise_sqrt(x);
}

template <typename T>
T roundEven(T x) {
  return __builtin_elementwise_roundeven(x);
}

template <typename T>
T trunc(T x) {
  return __builtin_elementwise_trunc(x);
}

template <typename T>
T copySign(T magnitude, T sign) {
  return __builtin_elementwise_copysign(magnitude, sign);
}

/// A NaN becomes `low`.
template <typename T>
T clamp(T x, T low, T high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}

template <typename T>
bool isNan(T x) {
  return __builtin_isnan(x);
}

template <typename T>
bool isFinite(T x) {
  return abs(x) < kInfinity<T>;
}

template <typename T>
auto bitsOf(T x) {
  return __builtin_bit_cast(typename Format<T>::Bits, x);
}

/// For an exponent of a normal number.
template <typename T>
constexpr T powerOfTwo(int exponent) {
  const typename Format<T>::Bits biased = exponent + Format<T>::kBias;
  return __builtin_bit_cast(T, biased << Format<T>::kFractionBits);
}

/// x * 2^exponent, for twice that range.
template <typename T>
T scale(T x, int exponent) {
  return x * powerOfTwo<T>(exponent >> 1) * powerOfTwo<T>(exponent - (exponent >> 1));
}

template <typename T>
struct Split {
  T mantissa;
  int exponent;
};

/// A finite x > 0 as mantissa * 2^exponent, with the mantissa in [least, 2 * least).
template <typename T>
Split<T> split(T x, T least) {
  using F = Format<T>;
  constexpr int kLift = F::kFractionBits + 1;
  const bool isSubnormal = x < powerOfTwo<T>(1 - F::kBias);
  const auto bits = bitsOf(isSubnormal ? x * powerOfTwo<T>(kLift) : x);
  const auto exponent = static_cast<F::SignedBits>(bits - bitsOf(least)) >> F::kFractionBits;
  return {__builtin_bit_cast(T, bits - (static_cast<F::Bits>(exponent) << F::kFractionBits)),
          static_cast<int>(exponent) - (isSubnormal ? kLift : 0)};
}

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr double alternating(int n) { return n % 2 == 0 ? 1 : -1; }

/// The sum of Coefficient(i) * x^i for i below Terms.
template <int Terms, auto Coefficient, int First = 0, typename T>
T series(T x) {
  constexpr auto kFirst = static_cast<T>(Coefficient(First));
  if constexpr (First + 1 == Terms) {
    return kFirst;
  } else {
    return fma(series<Terms, Coefficient, First + 1>(x), x, kFirst);
  }
}

#ifdef __NVPTX__
inline float ex2Approx(float x) { return __nvvm_ex2_approx_f(x); }
inline float rsqrtApprox(float x) { return __nvvm_rsqrt_approx_f(x); }
#else
inline float ex2Approx(float x) { return __builtin_exp2f(x); }
inline float rsqrtApprox(float x) { return 1 / sqrt(x); }
#endif

}  // namespace tilegauge::device
