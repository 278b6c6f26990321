#include "isa/core/semantics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "isa/base/element.h"
#include "isa/numeric/half.h"
#include "isa/numeric/narrow.h"

namespace tilegauge::core {
namespace {

using U = uint64_t;
using S = int64_t;

struct Row {
  Operation operation;
  Effort effort;
  Semantics usual;
  /// For operands of f64.
  Semantics wide;
};

template <auto kLane>
constexpr Row onBits(Operation operation, Effort effort) {
  return {operation, effort, kSemantics<kLane>, kSemantics<kLane>};
}

/// The function takes two lanes and their type. Its result is wrapped.
template <auto kFunction>
constexpr Row onIntegers(Operation operation, Effort effort = Effort::Simple) {
  return onBits<[](U a, U b, U, Form form) { return form.to.wrap(kFunction(a, b, form.from)); }>(operation,
                                                                                                 effort);
}

template <typename T>
T floatIn(U bits) {
  return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, U>>(bits));
}
U laneOf(float value) { return std::bit_cast<uint32_t>(value); }
U laneOf(double value) { return std::bit_cast<U>(value); }
U laneOf(bool value) { return value ? ~U{0} : 0; }

template <typename T, auto kFunction>
U floatLane(U a, U b, U c, Form /*form*/) {
  return laneOf(kFunction(floatIn<T>(a), floatIn<T>(b), floatIn<T>(c)));
}

template <auto kFunction>
constexpr Row onFloats(Operation operation, Effort effort) {
  return {operation, effort, kSemantics<floatLane<float, kFunction>>,
          kSemantics<floatLane<double, kFunction>>};
}

/// An f32 goes through f64, so that the result hardly depends on the host's library.
template <double (*kFunction)(double)>
constexpr Row function(Operation operation) {
  return onFloats<[]<typename T>(T a, T, T) { return static_cast<T>(kFunction(a)); }>(operation,
                                                                                      Effort::Function);
}

// A division by zero gives 0 and leaves the dividend.
S quotient(S a, S b) { return b == 0 ? 0 : b == -1 ? static_cast<S>(-static_cast<U>(a)) : a / b; }
S rest(S a, S b) { return b == 0 ? a : b == -1 ? 0 : a % b; }
U unsignedQuotient(U a, U b) { return b == 0 ? 0 : a / b; }
U unsignedRest(U a, U b) { return b == 0 ? a : a % b; }
bool isInexact(S a, S b) { return b != 0 && rest(a, b) != 0; }

U power(U base, S exponent) {
  if (exponent < 0) return base == 1 || base == ~U{0} ? (exponent % 2 == 0 ? 1 : base) : 0;
  U result = 1;
  for (; exponent != 0; exponent /= 2, base *= base) result *= exponent % 2 == 0 ? 1 : base;
  return result;
}

template <typename T>
T smaller(T a, T b) {
  return a < b || (a == b && std::signbit(a)) ? a : b;
}
template <typename T>
T larger(T a, T b) {
  return a > b || (a == b && !std::signbit(a)) ? a : b;
}

double reciprocalRoot(double a) { return 1 / std::sqrt(a); }

double decoded(U bits, Type type) {
  if (type == kF32) return floatIn<float>(bits);
  return type == kF64 ? floatIn<double>(bits) : numeric::decode(formatOf(type.element()), bits);
}

U convertFloat(U a, U, U, Form form) {
  return numeric::encode(formatOf(form.to.element()), decoded(a, form.from), form.rounding);
}

U fromInteger(bool isNegative, U magnitude, Form form) {
  if (form.to == kF32 && form.rounding == numeric::Rounding::NearestEven) {
    return laneOf(isNegative ? -static_cast<float>(magnitude) : static_cast<float>(magnitude));
  }
  return numeric::encodeScaled(formatOf(form.to.element()), isNegative, magnitude, 0, form.rounding);
}

// Both saturate, and give 0 for NaN.
U toSigned(U a, U, U, Form form) {
  const double value = decoded(a, form.from);
  const U limit = U{1} << (form.to.bits - 1);
  if (std::isnan(value)) return 0;
  if (std::abs(value) >= static_cast<double>(limit)) return value < 0 ? -limit : limit - 1;
  return static_cast<S>(value);
}
U toUnsigned(U a, U, U, Form form) {
  const double value = decoded(a, form.from);
  if (value >= 2 * static_cast<double>(U{1} << (form.to.bits - 1))) return ~U{0};
  return value > 0 ? form.to.wrap(static_cast<U>(value)) : 0;
}

template <typename Half>
U widen(U a, U, U, Form /*form*/) {
  return laneOf(Half{static_cast<uint16_t>(a)}.value());
}
template <typename Half>
U narrow(U a, U, U, Form form) {
  const auto value = floatIn<float>(a);
  return std::isnan(value) ? Half::nearest(value).bits
                           : numeric::narrow<Half::kFormat>(value, form.rounding, numeric::Overflow::Ieee);
}

using enum Operation;

// clang-format off
constexpr std::array kTable{
  onIntegers<[](U a, U b, Type) { return a + b; }>(Add),
  onIntegers<[](U a, U b, Type) { return a - b; }>(Sub),
  onIntegers<[](U a, U b, Type) { return a * b; }>(Mul, Effort::Multiply),
  onIntegers<[](S a, S b, Type t) { return static_cast<U>((__int128_t{a} * b) >> t.bits); }>(MulHighS, Effort::Multiply),
  onIntegers<[](U a, U b, Type t) { return static_cast<U>((__uint128_t{t.mask(a)} * t.mask(b)) >> t.bits); }>(MulHighU, Effort::Multiply),
  onIntegers<[](S a, S b, Type) { return quotient(a, b); }>(DivS, Effort::Divide),
  onIntegers<[](U a, U b, Type t) { return unsignedQuotient(t.mask(a), t.mask(b)); }>(DivU, Effort::Divide),
  onIntegers<[](S a, S b, Type) { return rest(a, b); }>(RemS, Effort::Divide),
  onIntegers<[](U a, U b, Type t) { return unsignedRest(t.mask(a), t.mask(b)); }>(RemU, Effort::Divide),
  onIntegers<[](S a, S b, Type) { return quotient(a, b) + S{isInexact(a, b) && (a < 0) == (b < 0)}; }>(CeilDivS, Effort::Divide),
  onIntegers<[](U a, U b, Type t) { return a == 0 || b == 0 ? 0 : (t.mask(a) - 1) / t.mask(b) + 1; }>(CeilDivU, Effort::Divide),
  onIntegers<[](S a, S b, Type) { return quotient(a, b) - S{isInexact(a, b) && (a < 0) != (b < 0)}; }>(FloorDivS, Effort::Divide),
  onIntegers<[](U a, S b, Type) { return power(a, b); }>(PowI, Effort::Divide),
  onIntegers<[](U a, U b, Type) { return a & b; }>(And),
  onIntegers<[](U a, U b, Type) { return a | b; }>(Or),
  onIntegers<[](U a, U b, Type) { return a ^ b; }>(Xor),
  onIntegers<[](U a, U b, Type t) { return t.mask(b) < t.bits ? a << t.mask(b) : 0; }>(Shl),
  onIntegers<[](S a, U b, Type t) { return a >> std::min<U>(t.mask(b), 63); }>(ShrS),
  onIntegers<[](U a, U b, Type t) { return t.mask(b) < t.bits ? t.mask(a) >> t.mask(b) : 0; }>(ShrU),
  // Sign extension keeps the unsigned order.
  onIntegers<[](S a, S b, Type) { return std::min(a, b); }>(MinS),
  onIntegers<[](U a, U b, Type) { return std::min(a, b); }>(MinU),
  onIntegers<[](S a, S b, Type) { return std::max(a, b); }>(MaxS),
  onIntegers<[](U a, U b, Type) { return std::max(a, b); }>(MaxU),
  onIntegers<[](U a, U, Type) { return static_cast<S>(a) < 0 ? -a : a; }>(Abs),
  onIntegers<[](U a, U, Type t) { return t.bits - std::bit_width(t.mask(a)); }>(LeadingZeros),
  onIntegers<[](U a, U, Type t) { return std::min<int>(std::countr_zero(a), t.bits); }>(TrailingZeros),
  onIntegers<[](U a, U, Type t) { return std::popcount(t.mask(a)); }>(Population),
  onIntegers<[](U a, U b, Type) { return U{a == b}; }>(Equal),
  onIntegers<[](U a, U b, Type) { return U{a != b}; }>(NotEqual),
  onIntegers<[](S a, S b, Type) { return U{a < b}; }>(LessS),
  onIntegers<[](S a, S b, Type) { return U{a <= b}; }>(LessEqualS),
  onIntegers<[](U a, U b, Type) { return U{a < b}; }>(LessU),
  onIntegers<[](U a, U b, Type) { return U{a <= b}; }>(LessEqualU),

  onFloats<[](auto a, auto b, auto) { return a + b; }>(AddF, Effort::FloatAdd),
  onFloats<[](auto a, auto b, auto) { return a - b; }>(SubF, Effort::FloatAdd),
  onFloats<[](auto a, auto b, auto) { return a * b; }>(MulF, Effort::FloatMultiply),
  onFloats<[](auto a, auto b, auto) { return a / b; }>(DivF, Effort::FloatDivide),
  onFloats<[](auto a, auto b, auto) { return std::fmod(a, b); }>(RemF, Effort::Function),
  onFloats<[](auto a, auto b, auto c) { return std::fma(a, b, c); }>(Fma, Effort::FloatMultiply),
  onFloats<[](auto a, auto, auto) { return -a; }>(NegF, Effort::FloatSign),
  onFloats<[](auto a, auto, auto) { return std::abs(a); }>(AbsF, Effort::FloatSign),
  onFloats<[](auto a, auto b, auto) { return std::copysign(a, b); }>(CopySign, Effort::FloatSign),
  onFloats<[](auto a, auto b, auto) { return std::isnan(a) ? a : smaller(a, b); }>(Minimum, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return std::isnan(a) ? a : larger(a, b); }>(Maximum, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return std::isnan(b) ? a : smaller(a, b); }>(MinNum, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return std::isnan(b) ? a : larger(a, b); }>(MaxNum, Effort::FloatCompare),
  onFloats<[](auto a, auto, auto) { return std::floor(a); }>(Floor, Effort::Convert),
  onFloats<[](auto a, auto, auto) { return std::ceil(a); }>(Ceil, Effort::Convert),
  onFloats<[](auto a, auto, auto) { return std::trunc(a); }>(Trunc, Effort::Convert),
  onFloats<[](auto a, auto, auto) { return std::round(a); }>(Round, Effort::Convert),
  onFloats<[](auto a, auto, auto) { return std::nearbyint(a); }>(RoundEven, Effort::Convert),
  onFloats<[](auto a, auto, auto) { return std::sqrt(a); }>(Sqrt, Effort::FloatDivide),
  function<reciprocalRoot>(Rsqrt), function<::cbrt>(Cbrt),
  function<::exp>(Exp), function<::exp2>(Exp2), function<::expm1>(Expm1),
  function<::log>(Log), function<::log2>(Log2), function<::log10>(Log10), function<::log1p>(Log1p),
  onFloats<[]<typename T>(T a, T b, T) { return static_cast<T>(::pow(a, b)); }>(Pow, Effort::Function),
  function<::erf>(Erf), function<::erfc>(Erfc),
  function<::sin>(Sin), function<::cos>(Cos), function<::tan>(Tan),
  function<::asin>(Asin), function<::acos>(Acos), function<::atan>(Atan),
  onFloats<[]<typename T>(T a, T b, T) { return static_cast<T>(::atan2(a, b)); }>(Atan2, Effort::Function),
  function<::sinh>(Sinh), function<::cosh>(Cosh), function<::tanh>(Tanh),
  function<::asinh>(Asinh), function<::acosh>(Acosh), function<::atanh>(Atanh),
  onFloats<[](auto a, auto b, auto) { return a == b; }>(EqualF, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return a < b; }>(LessF, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return a <= b; }>(LessEqualF, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return std::islessgreater(a, b); }>(LessGreaterF, Effort::FloatCompare),
  onFloats<[](auto a, auto b, auto) { return std::isunordered(a, b); }>(Unordered, Effort::FloatCompare),

  onIntegers<[](U a, U, Type) { return a; }>(Resize, Effort::Resize),
  onIntegers<[](U a, U, Type t) { return t.mask(a); }>(ResizeU, Effort::Resize),
  onBits<convertFloat>(ConvertF, Effort::Convert),
  onBits<[](U a, U, U, Form form) { const bool isNegative = static_cast<S>(a) < 0; return fromInteger(isNegative, isNegative ? -a : a, form); }>(FromS, Effort::Convert),
  onBits<[](U a, U, U, Form form) { return fromInteger(false, form.from.mask(a), form); }>(FromU, Effort::Convert),
  onBits<toSigned>(ToS, Effort::Convert),
  onBits<toUnsigned>(ToU, Effort::Convert),
};
// clang-format on

static_assert(kTable.back().operation == ToU && kTable.size() == static_cast<size_t>(ToU) + 1 &&
              std::ranges::is_sorted(kTable, {}, &Row::operation));

}  // namespace

Effort effortOf(Operation operation) { return kTable[static_cast<size_t>(operation)].effort; }

const Semantics& semanticsOf(Operation operation, Form form) {
  if (operation == ConvertF && form.to == kF32) {
    if (form.from.kind == Type::Kind::BF16) return kSemantics<widen<numeric::BF16>>;
    if (form.from.kind == Type::Kind::F16) return kSemantics<widen<numeric::F16>>;
  }
  if (operation == ConvertF && form.from == kF32) {
    if (form.to.kind == Type::Kind::BF16) return kSemantics<narrow<numeric::BF16>>;
    if (form.to.kind == Type::Kind::F16) return kSemantics<narrow<numeric::F16>>;
  }
  const Row& row = kTable[static_cast<size_t>(operation)];
  return form.from == kF64 ? row.wide : row.usual;
}

Form formOf(const Instruction& instruction) {
  return {instruction.operands[0].type, instruction.result.type,
          instruction.rounding.value_or(numeric::Rounding::NearestEven)};
}

bool followsCoreRounding(const Instruction& instruction) {
  return instruction.opcode == Opcode::Compute && !instruction.rounding &&
         instruction.result.type.kind == Type::Kind::BF16;
}

}  // namespace tilegauge::core
