// The functions that upstream's lowering to NVVM calls, under the names that it calls them by. They are
// inlined into each kernel, so CUDA's own library is never needed.

#include "compiler-bridge/gpu/nvptx/math/error_function.h"
#include "compiler-bridge/gpu/nvptx/math/fp8.h"
#include "compiler-bridge/gpu/nvptx/math/power.h"
#include "compiler-bridge/gpu/nvptx/math/trigonometry.h"

namespace device = tilegauge::device;

#define EXPORT extern "C" [[gnu::flatten]]
#define UNARY(name, function)                                  \
  EXPORT float __nv_##name##f(float x) { return function(x); } \
  EXPORT double __nv_##name(double x) { return function(x); }
#define BINARY(name, function)                                             \
  EXPORT float __nv_##name##f(float x, float y) { return function(x, y); } \
  EXPORT double __nv_##name(double x, double y) { return function(x, y); }
#define PREDICATE(single, wide, function)                   \
  EXPORT int __nv_##single(float x) { return function(x); } \
  EXPORT int __nv_##wide(double x) { return function(x); }
#define FP8(name, fractionBits)                                                                              \
  EXPORT float tilegauge_f32_from_##name(unsigned char x) { return device::Fp8<fractionBits>::widen(x); }    \
  EXPORT unsigned char tilegauge_##name##_from_f32(float x) { return device::Fp8<fractionBits>::narrow(x); } \
  EXPORT unsigned char tilegauge_##name##_from_f64(double x) { return device::Fp8<fractionBits>::narrow(x); }

UNARY(acos, device::acos)
UNARY(acosh, device::acosh)
UNARY(asin, device::asin)
UNARY(asinh, device::asinh)
UNARY(atan, device::atan)
UNARY(atanh, device::atanh)
UNARY(cbrt, device::cbrt)
UNARY(ceil, __builtin_elementwise_ceil)
UNARY(cos, device::cos)
UNARY(cosh, device::cosh)
UNARY(erf, device::erf)
UNARY(erfc, device::erfc)
UNARY(exp, device::exp)
UNARY(exp2, device::exp2)
UNARY(expm1, device::expm1)
UNARY(fabs, device::abs)
UNARY(floor, __builtin_elementwise_floor)
UNARY(log, device::log)
UNARY(log10, device::log10)
UNARY(log1p, device::log1p)
UNARY(log2, device::log2)
UNARY(rint, device::roundEven)
UNARY(round, __builtin_elementwise_round)
UNARY(rsqrt, device::rsqrt)
UNARY(sin, device::sin)
UNARY(sinh, device::sinh)
UNARY(sqrt, device::sqrt)
UNARY(tan, device::tan)
UNARY(tanh, device::tanh)
BINARY(atan2, device::atan2)
BINARY(copysign, device::copySign)
BINARY(fmax, __builtin_elementwise_max)
BINARY(fmin, __builtin_elementwise_min)
BINARY(fmod, device::fmod)
BINARY(pow, device::pow)
PREDICATE(finitef, isfinited, device::isFinite)
PREDICATE(isinff, isinfd, __builtin_isinf)
PREDICATE(isnanf, isnand, device::isNan)
FP8(f8E4M3FN, 3)
FP8(f8E5M2, 2)

EXPORT float __nv_fmaf(float a, float b, float c) { return device::fma(a, b, c); }
EXPORT double __nv_fma(double a, double b, double c) { return device::fma(a, b, c); }
EXPORT device::I64 tilegauge_ipow(device::I64 base, device::I64 power) { return device::ipow(base, power); }
