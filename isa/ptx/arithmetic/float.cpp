#include <array>
#include <cfenv>
#include <cmath>

#include "isa/ptx/arithmetic/modified.h"
#include "isa/ptx/arithmetic/table.h"

// The IEEE 754 operations on f32 and f64. The host's unit rounds them; what differs on a GPU is added here.

namespace tilegauge::ptx {
namespace {

float add(float a, float b) { return canonical(a + b); }
float sub(float a, float b) { return canonical(a - b); }
float mul(float a, float b) { return canonical(a * b); }
float fma(float a, float b, float c) { return canonical(std::fma(a, b, c)); }
float div(float a, float b) { return canonical(a / b); }
float rcp(float a) { return canonical(1 / a); }
float sqrt(float a) { return canonical(std::sqrt(a)); }

double plainFma(double a, double b, double c) { return std::fma(a, b, c); }
double addF64(double a, double b) { return propagate(a + b, b, a); }
double subF64(double a, double b) { return propagate(a - b, b, a); }
double mulF64(double a, double b) { return propagate(a * b, b, a); }
double fmaF64(double a, double b, double c) { return propagate(std::fma(a, b, c), b, c, a); }
double divF64(double a, double b) { return propagate(a / b, a, b); }
double rcpF64(double a) { return propagate(1 / a, a); }
double sqrtF64(double a) { return propagate(std::sqrt(a), a); }

/// With `--use_fast_math` nearly every instruction has `.ftz` and nothing else.
template <auto kModifiedFunction, class... Floats>
float onlyFtz(Floats... sources) {
  return kModifiedFunction(sources..., Modifiers(Modifiers::Ftz));
}

/// Runs the lanes in the host's rounding mode for `.rz`, `.rm` or `.rp`.
template <LaneFunction kCompute>
void rounded(void* const* results, const void* const* sources, uint32_t modifiers) {
  constexpr std::array kModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const int mode = kModes[static_cast<size_t>(Modifiers(modifiers).rounding())];
  // The compiler cannot see through the pointer, so it cannot move arithmetic across the change of mode.
  const volatile LaneFunction compute = kCompute;
  if (mode != FE_TONEAREST) std::fesetround(mode);
  compute(results, sources, modifiers);
  if (mode != FE_TONEAREST) std::fesetround(FE_TONEAREST);
}

template <auto kFunction, class... Rest>
constexpr auto kModified = modified<kFunction, float, Rest...>;
constexpr auto kModifiedMul = modifiedProduct<mul, float>;
constexpr auto kModifiedFma = modifiedProduct<fma, float, float>;

void declareF32(const Declarer& declare) {
  using enum Operation;
  declare("add{.rn}.T T,T,T", kLanewise<add>, {Add});
  declare("sub{.rn}.T T,T,T", kLanewise<sub>, {Add});
  declare("mul{.rn}.T T,T,T", kLanewise<mul>, {Multiply});
  declare("fma.rn.T T,T,T,T", kLanewise<fma>, {Multiply});
  declare("div.rn.T T,T,T", kLanewise<div>, {Divide});
  declare("add{.rn}.ftz.T T,T,T", kLanewise<onlyFtz<kModified<add, float>, float, float>>, {Add});
  declare("sub{.rn}.ftz.T T,T,T", kLanewise<onlyFtz<kModified<sub, float>, float, float>>, {Add});
  declare("mul{.rn}.ftz.T T,T,T", kLanewise<onlyFtz<kModifiedMul, float, float>>, {Multiply});
  declare("fma.rn.ftz.T T,T,T,T", kLanewise<onlyFtz<kModifiedFma, float, float, float>>, {Multiply});
  declare("add{.rnd}{.ftz}{.sat}.T T,T,T", rounded<kLanewise<kModified<add, float>>>, {Add});
  declare("sub{.rnd}{.ftz}{.sat}.T T,T,T", rounded<kLanewise<kModified<sub, float>>>, {Add});
  declare("mul{.rnd}{.ftz}{.sat}.T T,T,T", rounded<kLanewise<kModifiedMul>>, {Multiply});
  declare("fma.rnd{.ftz}{.sat}.T T,T,T,T", rounded<kLanewise<kModifiedFma>>, {Multiply});
  declare("mad.rnd{.ftz}{.sat}.T T,T,T,T", rounded<kLanewise<kModifiedFma>>, {Multiply});
  declare("div.rnd{.ftz}.T T,T,T", rounded<kLanewise<kModified<div, float>>>, {Divide});
  declare("rcp.rnd{.ftz}.T T,T", rounded<kLanewise<kModified<rcp>>>, {Divide});
  declare("sqrt.rnd{.ftz}.T T,T", rounded<kLanewise<kModified<sqrt>>>, {SquareRoot});
}

/// The rules for NaN cost more than the arithmetic, so they run only when a lane needs them.
template <auto kPlain, auto kExact>
void unlessNan(void* const* results, const void* const* sources, uint32_t modifiers) {
  alignas(32) std::array<double, kWarpSize> values;
  void* const staged = values.data();
  [[clang::always_inline]] kLanewise<kPlain>(&staged, sources, modifiers);
  uint64_t nans = 0;
  for (const double value : values) nans |= isNan(value) ? ~uint64_t{0} : 0;
  if (nans == 0) {
    std::memcpy(results[0], values.data(), sizeof values);
  } else {
    [[clang::noinline]] kLanewise<kExact>(results, sources, modifiers);
  }
}

void declareF64(const Declarer& declare) {
  declare("add{.rn}.T T,T,T", kLanewise<addF64>, {Operation::Add});
  declare("sub{.rn}.T T,T,T", kLanewise<subF64>, {Operation::Add});
  declare("mul{.rn}.T T,T,T", kLanewise<mulF64>, {Operation::Multiply});
  declare("fma.rn.T T,T,T,T", unlessNan<plainFma, fmaF64>, {Operation::Multiply});
  declare("add.rnd.T T,T,T", rounded<kLanewise<addF64>>, {Operation::Add});
  declare("sub.rnd.T T,T,T", rounded<kLanewise<subF64>>, {Operation::Add});
  declare("mul.rnd.T T,T,T", rounded<kLanewise<mulF64>>, {Operation::Multiply});
  declare("fma.rnd.T T,T,T,T", rounded<kLanewise<fmaF64>>, {Operation::Multiply});
  declare("mad.rnd.T T,T,T,T", rounded<kLanewise<fmaF64>>, {Operation::Multiply});
  declare("div.rnd.T T,T,T", rounded<kLanewise<divF64>>, {Operation::Divide});
  declare("rcp.rnd{.ftz}.T T,T", rounded<kLanewise<rcpF64>>, {Operation::Divide});
  declare("sqrt.rnd.T T,T", rounded<kLanewise<sqrtF64>>, {Operation::SquareRoot});
}

}  // namespace

void declareFloat(const Declarer& declare) {
  declareF32(declare.with('T', {Type::F32}));
  declareF64(declare.with('T', {Type::F64}));
}

}  // namespace tilegauge::ptx
