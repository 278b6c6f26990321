#pragma once

#include <cstdint>

namespace tilegauge::core {

/// What is computed lane by lane. Floats are f32 or f64, but in conversions.
// clang-format off
enum class Operation : uint8_t {
  Add, Sub, Mul, MulHighS, MulHighU, DivS, DivU, RemS, RemU, CeilDivS, CeilDivU, FloorDivS, PowI,
  And, Or, Xor, Shl, ShrS, ShrU, MinS, MinU, MaxS, MaxU, Abs, LeadingZeros, TrailingZeros, Population,
  Equal, NotEqual, LessS, LessEqualS, LessU, LessEqualU,

  AddF, SubF, MulF, DivF, RemF, Fma, NegF, AbsF, CopySign, Minimum, Maximum, MinNum, MaxNum,
  Floor, Ceil, Trunc, Round, RoundEven,
  Sqrt, Rsqrt, Cbrt, Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Pow, Erf, Erfc,
  Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
  EqualF, LessF, LessEqualF, LessGreaterF, Unordered,

  /// Between integers: sign-extends or truncates, and zero-extends.
  Resize, ResizeU,
  /// Between floats, and between floats and integers.
  ConvertF, FromS, FromU, ToS, ToU,
};
// clang-format on

/// Operations that a machine does in the same way.
enum class Effort : uint8_t {
  Simple,
  Multiply,
  Divide,
  FloatSign,
  FloatCompare,
  FloatAdd,
  FloatMultiply,
  FloatDivide,
  Function,
  Resize,
  Convert,
};

Effort effortOf(Operation operation);

}  // namespace tilegauge::core
