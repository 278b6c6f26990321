#include <fmt/core.h>

#include "isa/ptx/arithmetic/extremum.h"
#include "isa/ptx/arithmetic/table.h"

// Float instructions that round nothing: they look at signs, order and class.

namespace tilegauge::ptx {
namespace {

template <class T>
T withSign(T x, Raw<T> sign, Modifiers modifiers) {
  const T nan = sizeof(T) == 8 ? quiet(x) : fromRaw<T>(kNan<T>);
  return choose(isNan(x), nan, fromRaw<T>(magnitude(flush(x, modifiers)) | (sign & kSign<T>)));
}

template <class T>
T abs(T a, Modifiers modifiers) {
  return withSign(a, 0, modifiers);
}

template <class T>
T neg(T a, Modifiers modifiers) {
  return withSign(a, ~raw(a), modifiers);
}

template <class T>
T copysign(T a, T b) {
  return fromRaw<T>((raw(a) & kSign<T>) | magnitude(b));
}

template <class T, bool kIsMax>
T modifiedExtremum(T a, T b, Modifiers modifiers) {
  const auto prepare = [modifiers](T x) {
    return flush(choose(modifiers.has(Modifiers::Abs), fromRaw<T>(magnitude(x)), x), modifiers);
  };
  const T result = extremum<T, kIsMax>(prepare(a), prepare(b));
  const Raw<T> sign = modifiers.has(Modifiers::XorSign) ? (raw(a) ^ raw(b)) & kSign<T> : 0;
  const bool givesNan = isNan(result) || (modifiers.has(Modifiers::Nan) && (isNan(a) || isNan(b)));
  return choose(givesNan, fromRaw<T>(kNan<T>), fromRaw<T>(raw(result) | sign));
}

/// Whether the magnitude is in [kFirst, kEnd).
template <class T, Raw<T> kFirst, Raw<T> kEnd>
bool isBetween(T a) {
  return magnitude(a) - kFirst < kEnd - kFirst;
}

/// `testp` counts zero as normal.
template <class T>
bool isNormal(T a) {
  return magnitude(a) == 0 || isBetween<T, kSmallestNormal<T>, kInfinity<T>>(a);
}

template <class T>
void declareClasses(const Declarer& declare) {
  constexpr Traits kTest{Operation::Compare};
  declare("testp.finite.T pred,T", kLanewise<isBetween<T, 0, kInfinity<T>>>, kTest);
  declare("testp.infinite.T pred,T", kLanewise<isBetween<T, kInfinity<T>, kInfinity<T> + 1>>, kTest);
  declare("testp.number.T pred,T", kLanewise<isBetween<T, 0, kInfinity<T> + 1>>, kTest);
  declare("testp.notanumber.T pred,T", kLanewise<isNan<T>>, kTest);
  declare("testp.normal.T pred,T", kLanewise<isNormal<T>>, kTest);
  declare("testp.subnormal.T pred,T", kLanewise<isBetween<T, 1, kSmallestNormal<T>>>, kTest);
  declare("copysign.T T,T,T", kLanewise<copysign<T>>, {Operation::Logic, BitFlow::Routed, 2});
}

template <class T, bool kIsPacked = false>
void declareType(const Declarer& declare, std::string_view ftz) {
  constexpr BitFlow kFlow = kIsPacked ? BitFlow::Halves : BitFlow::Whole;
  declare(fmt::format("abs{}.T T,T", ftz), Lifted<abs<T>, kIsPacked>::compute, {Operation::Add, kFlow});
  declare(fmt::format("neg{}.T T,T", ftz), Lifted<neg<T>, kIsPacked>::compute, {Operation::Add, kFlow});
  if constexpr (sizeof(T) < 8) {
    for (const std::string_view rest : {"{.NaN}.T T,T,T", "{.NaN}.xorsign.abs.T T,T,T"}) {
      declare(fmt::format("min{}{}", ftz, rest), Lifted<modifiedExtremum<T, false>, kIsPacked>::compute,
              {Operation::Compare, kFlow});
      declare(fmt::format("max{}{}", ftz, rest), Lifted<modifiedExtremum<T, true>, kIsPacked>::compute,
              {Operation::Compare, kFlow});
    }
  }
}

template <class T>
void declareWide(const Declarer& declare, std::string_view ftz) {
  declare("min.T T,T,T", kLanewise<extremum<T, false>>, {Operation::Compare});
  declare("max.T T,T,T", kLanewise<extremum<T, true>>, {Operation::Compare});
  declareType<T>(declare, ftz);
  declareClasses<T>(declare);
}

}  // namespace

void declareSign(const Declarer& declare) {
  declareWide<float>(declare.with('T', {Type::F32}), "{.ftz}");
  declareWide<double>(declare.with('T', {Type::F64}), "");
  declareType<F16>(declare.with('T', {Type::F16}), "{.ftz}");
  declareType<F16, true>(declare.with('T', {Type::F16x2}), "{.ftz}");
  declareType<BF16>(declare.with('T', {Type::BF16}), "");
  declareType<BF16, true>(declare.with('T', {Type::BF16x2}), "");
}

}  // namespace tilegauge::ptx
