#include <array>
#include <cfenv>
#include <cmath>

#include "isa/ptx/arithmetic/float_bits.h"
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

double addF64(double a, double b) { return propagate(a + b, b, a); }
double subF64(double a, double b) { return propagate(a - b, b, a); }
double mulF64(double a, double b) { return propagate(a * b, b, a); }
double fmaF64(double a, double b, double c) { return propagate(std::fma(a, b, c), b, c, a); }
double divF64(double a, double b) { return propagate(a / b, a, b); }
double rcpF64(double a) { return propagate(1 / a, a); }
double sqrtF64(double a) { return propagate(std::sqrt(a), a); }

template <auto kFunction, class... Floats>
float modified(Floats... sources, Modifiers modifiers) {
  return clampResult(flush(kFunction(flush(sources, modifiers)...), modifiers), modifiers);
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

template <auto kFunction, class... Floats>
constexpr LaneFunction kModified = rounded<kLanewise<modified<kFunction, Floats...>>>;

void declareF32(const Declarer& declare) {
  declare("add{.rn}.T T,T,T", kLanewise<add>, {Operation::Add});
  declare("sub{.rn}.T T,T,T", kLanewise<sub>, {Operation::Add});
  declare("mul{.rn}.T T,T,T", kLanewise<mul>, {Operation::Multiply});
  declare("fma.rn.T T,T,T,T", kLanewise<fma>, {Operation::Multiply});
  declare("div.rn.T T,T,T", kLanewise<div>, {Operation::Divide});
  declare("add{.rnd}{.ftz}{.sat}.T T,T,T", kModified<add, float, float>, {Operation::Add});
  declare("sub{.rnd}{.ftz}{.sat}.T T,T,T", kModified<sub, float, float>, {Operation::Add});
  declare("mul{.rnd}{.ftz}{.sat}.T T,T,T", kModified<mul, float, float>, {Operation::Multiply});
  declare("fma.rnd{.ftz}{.sat}.T T,T,T,T", kModified<fma, float, float, float>, {Operation::Multiply});
  declare("mad.rnd{.ftz}{.sat}.T T,T,T,T", kModified<fma, float, float, float>, {Operation::Multiply});
  declare("div.rnd{.ftz}.T T,T,T", kModified<div, float, float>, {Operation::Divide});
  declare("rcp.rnd{.ftz}.T T,T", kModified<rcp, float>, {Operation::Divide});
  declare("sqrt.rnd{.ftz}.T T,T", kModified<sqrt, float>, {Operation::SquareRoot});
}

void declareF64(const Declarer& declare) {
  declare("add{.rn}.T T,T,T", kLanewise<addF64>, {Operation::Add});
  declare("sub{.rn}.T T,T,T", kLanewise<subF64>, {Operation::Add});
  declare("mul{.rn}.T T,T,T", kLanewise<mulF64>, {Operation::Multiply});
  declare("fma.rn.T T,T,T,T", kLanewise<fmaF64>, {Operation::Multiply});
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
