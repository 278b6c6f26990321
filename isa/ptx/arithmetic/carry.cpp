#include "isa/ptx/arithmetic/table.h"
#include "isa/ptx/arithmetic/wide.h"

// The hardware subtracts by adding the complement, so after `sub.cc` the flag is set if there was no borrow.
// That shows only where a chain mixes additions and subtractions.

namespace tilegauge::ptx {
namespace {

using enum Type;

template <class T>
using Sum = std::pair<T, bool>;

template <class T>
Sum<T> addcCc(T a, T b, bool carry) {
  const Raw<T> sum = raw(a) + raw(b) + (carry ? 1 : 0);
  return {sum, carry ? sum <= raw(a) : sum < raw(a)};
}

template <class T>
Sum<T> addCc(T a, T b) {
  return addcCc(a, b, false);
}

template <class T>
T addc(T a, T b, bool carry) {
  return addcCc(a, b, carry).first;
}

template <class T>
Sum<T> subcCc(T a, T b, bool carry) {
  return addcCc<T>(a, ~b, carry);
}

template <class T>
Sum<T> subCc(T a, T b) {
  return subcCc(a, b, true);
}

template <class T>
T subc(T a, T b, bool carry) {
  return subcCc(a, b, carry).first;
}

template <class T, T (*kMultiply)(T, T)>
Sum<T> madcCc(T a, T b, T c, bool carry) {
  return addcCc(kMultiply(a, b), c, carry);
}

template <class T, T (*kMultiply)(T, T)>
Sum<T> madCc(T a, T b, T c) {
  return addCc(kMultiply(a, b), c);
}

template <class T, T (*kMultiply)(T, T)>
T madc(T a, T b, T c, bool carry) {
  return addc(kMultiply(a, b), c, carry);
}

template <class T>
void declareType(const Declarer& declare) {
  using U = Raw<T>;
  declare("add.cc.T T,T,T", kLanewise<addCc<U>>, {Operation::Add});
  declare("addc.T T,T,T", kLanewise<addc<U>>, {Operation::Add});
  declare("addc.cc.T T,T,T", kLanewise<addcCc<U>>, {Operation::Add});
  declare("sub.cc.T T,T,T", kLanewise<subCc<U>>, {Operation::Add});
  declare("subc.T T,T,T", kLanewise<subc<U>>, {Operation::Add});
  declare("subc.cc.T T,T,T", kLanewise<subcCc<U>>, {Operation::Add});
  declare("mad.lo.cc.T T,T,T,T", kLanewise<madCc<U, mulLo<U>>>, {Operation::Multiply});
  declare("mad.hi.cc.T T,T,T,T", kLanewise<madCc<T, mulHi<T>>>, {Operation::Multiply});
  declare("madc.lo.T T,T,T,T", kLanewise<madc<U, mulLo<U>>>, {Operation::Multiply});
  declare("madc.hi.T T,T,T,T", kLanewise<madc<T, mulHi<T>>>, {Operation::Multiply});
  declare("madc.lo.cc.T T,T,T,T", kLanewise<madcCc<U, mulLo<U>>>, {Operation::Multiply});
  declare("madc.hi.cc.T T,T,T,T", kLanewise<madcCc<T, mulHi<T>>>, {Operation::Multiply});
}

}  // namespace

void declareCarry(const Declarer& declare) {
  declareType<uint32_t>(declare.with('T', {U32}));
  declareType<int32_t>(declare.with('T', {S32}));
  declareType<uint64_t>(declare.with('T', {U64}));
  declareType<int64_t>(declare.with('T', {S64}));
}

}  // namespace tilegauge::ptx
