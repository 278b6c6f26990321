#include "isa/ptx/arithmetic/float_bits.h"
#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::ptx {
namespace {

using enum Type;

template <class T>
T mov(T a) {
  return a;
}

void movPredicate(void* const* results, const void* const* sources, uint32_t /*modifiers*/) {
  *static_cast<LaneMask*>(results[0]) = *static_cast<const LaneMask*>(sources[0]);
}

template <class T, uint32_t kCount>
void movVector(void* const* results, const void* const* sources, uint32_t /*modifiers*/) {
  std::array<Staged<T>, kCount> staged;
  for (uint32_t i = 0; i < kCount; ++i) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) staged[i].set(lane, readLane<T>(sources[i], lane));
  }
  for (uint32_t i = 0; i < kCount; ++i) staged[i].write(results + i);
}

template <class Whole, class Part>
Whole pack2(Part a, Part b) {
  return a | Whole{b} << kBits<Part>;
}

template <class Whole, class Part>
Whole pack4(Part a, Part b, Part c, Part d) {
  return pack2<Whole>(a, b) | pack2<Whole>(c, d) << 2 * kBits<Part>;
}

template <class Whole, class Part>
void unpack(void* const* results, const void* const* sources, uint32_t /*modifiers*/) {
  constexpr uint32_t kCount = sizeof(Whole) / sizeof(Part);
  std::array<Staged<Part>, kCount> staged;
  for (uint32_t i = 0; i < kCount; ++i) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      staged[i].set(lane, readLane<Whole>(sources[0], lane) >> (i * kBits<Part>));
    }
  }
  for (uint32_t i = 0; i < kCount; ++i) staged[i].write(results + i);
}

template <class T>
T selp(T a, T b, bool c) {
  return c ? a : b;
}

template <class T>
T slctInteger(T a, T b, int32_t c) {
  return c >= 0 ? a : b;
}

template <class T>
T slctFloat(T a, T b, float c, Modifiers modifiers) {
  return flush(c, modifiers) >= 0 ? a : b;
}

constexpr Traits moved(uint8_t sources) { return {Operation::Move, BitFlow::Routed, sources}; }

template <class T>
void declareWidth(const Declarer& declare) {
  constexpr Traits kSelect{Operation::Select, BitFlow::Routed, 2};
  declare("mov.T T,T", kLanewise<mov<T>>, moved(1));
  declare("mov.v2.T {T,T},{T,T}", movVector<T, 2>, moved(2));
  if constexpr (sizeof(T) < 8) declare("mov.v4.T {T,T,T,T},{T,T,T,T}", movVector<T, 4>, moved(4));
  declare("selp.T T,T,T,pred", kLanewise<selp<T>>, kSelect);
  declare("slct.T.s32 T,T,T,s32", kLanewise<slctInteger<T>>, kSelect);
  declare("slct{.ftz}.T.f32 T,T,T,f32", kLanewise<slctFloat<T>>, kSelect);
}

template <class Whole, class Part>
void declarePacking(const Declarer& declare, Type whole, Type part) {
  const Declarer sized = declare.with('T', {whole}).with('P', {part});
  if constexpr (sizeof(Whole) == 2 * sizeof(Part)) {
    sized("mov.T T,{P,P}", kLanewise<pack2<Whole, Part>>, moved(2));
    sized("mov.T {P,P},T", unpack<Whole, Part>, moved(1));
  } else {
    sized("mov.T T,{P,P,P,P}", kLanewise<pack4<Whole, Part>>, moved(4));
    sized("mov.T {P,P,P,P},T", unpack<Whole, Part>, moved(1));
  }
}

}  // namespace

void declareMove(const Declarer& declare) {
  declareWidth<uint32_t>(declare.with('T', {B32, U32, S32, F32}));
  declareWidth<uint64_t>(declare.with('T', {B64, U64, S64, F64}));
  declareWidth<uint16_t>(declare.with('T', {B16, U16}));
  declareWidth<int16_t>(declare.with('T', {S16}));
  declare("mov.pred pred,pred", movPredicate, moved(1));
  declarePacking<uint16_t, uint8_t>(declare, B16, B8);
  declarePacking<uint32_t, uint8_t>(declare, B32, B8);
  declarePacking<uint32_t, uint16_t>(declare, B32, B16);
  declarePacking<uint64_t, uint16_t>(declare, B64, B16);
  declarePacking<uint64_t, uint32_t>(declare, B64, B32);
}

}  // namespace tilegauge::ptx
