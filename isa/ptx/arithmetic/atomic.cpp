#include "isa/ptx/arithmetic/atomic.h"

#include "isa/ptx/arithmetic/extremum.h"
#include "isa/ptx/arithmetic/half_math.h"

namespace tilegauge::ptx {
namespace {

template <class T, T (*kFunction)(T old, T b)>
uint64_t atomic(uint64_t old, uint64_t b, uint64_t /*c*/) {
  return raw(kFunction(fromRaw<T>(old), fromRaw<T>(b)));
}

template <class H, H (*kFunction)(H old, H b)>
uint64_t packed(uint64_t old, uint64_t b, uint64_t c) {
  return atomic<H, kFunction>(old >> 16, b >> 16, c) << 16 | atomic<H, kFunction>(old, b, c);
}

template <class T>
uint64_t cas(uint64_t old, uint64_t b, uint64_t c) {
  return fromRaw<T>(fromRaw<T>(old) == fromRaw<T>(b) ? c : old);
}

template <class T>
AtomicFunction selectBits(std::string_view operation) {
  if (operation == "and") return atomic<T, [](T old, T b) { return old & b; }>;
  if (operation == "or") return atomic<T, [](T old, T b) { return old | b; }>;
  if (operation == "xor") return atomic<T, [](T old, T b) { return old ^ b; }>;
  if (operation == "exch") return atomic<T, [](T /*old*/, T b) { return b; }>;
  return operation == "cas" ? cas<T> : nullptr;
}

template <class T>
AtomicFunction selectInteger(std::string_view operation) {
  if (operation == "min") return atomic<T, [](T old, T b) { return std::min(old, b); }>;
  if (operation == "max") return atomic<T, [](T old, T b) { return std::max(old, b); }>;
  if (operation == "add" && !std::is_same_v<T, int64_t>) {
    return atomic<T, [](T old, T b) { return fromRaw<T>(raw(old) + raw(b)); }>;
  }
  return nullptr;
}

uint32_t inc(uint32_t old, uint32_t b) { return old >= b ? 0 : old + 1; }
uint32_t dec(uint32_t old, uint32_t b) { return old == 0 || old > b ? b : old - 1; }

float addF32(float old, float b) { return canonical(old + b); }
float addFlushedF32(float old, float b) { return flush(addF32(flush(old), flush(b))); }
double addF64(double old, double b) { return propagate(old + b, b, old); }

/// `min` and `max` exist only as vectors, such as `.v2.f16`.
template <class H>
AtomicFunction selectHalf(std::string_view operation, bool isPacked) {
  if (operation == "add") return isPacked ? packed<H, addHalf<H>> : atomic<H, addHalf<H>>;
  if (operation == "min") return isPacked ? packed<H, extremum<H, false>> : atomic<H, extremum<H, false>>;
  if (operation == "max") return isPacked ? packed<H, extremum<H, true>> : atomic<H, extremum<H, true>>;
  return nullptr;
}

}  // namespace

AtomicFunction selectAtomic(std::string_view operation, Type type, Space space) {
  switch (type) {
    case Type::B16: return operation == "cas" ? cas<uint16_t> : nullptr;
    case Type::B32: return selectBits<uint32_t>(operation);
    case Type::B64: return selectBits<uint64_t>(operation);
    case Type::U32:
      if (operation == "inc") return atomic<uint32_t, inc>;
      if (operation == "dec") return atomic<uint32_t, dec>;
      return selectInteger<uint32_t>(operation);
    case Type::S32: return selectInteger<int32_t>(operation);
    case Type::U64: return selectInteger<uint64_t>(operation);
    case Type::S64: return selectInteger<int64_t>(operation);
    case Type::F16:
    case Type::F16x2: return selectHalf<F16>(operation, type == Type::F16x2);
    case Type::BF16:
    case Type::BF16x2: return selectHalf<BF16>(operation, type == Type::BF16x2);
    case Type::F32:
      if (operation != "add") return nullptr;
      return space == Space::Shared ? atomic<float, addF32> : atomic<float, addFlushedF32>;
    case Type::F64: return operation == "add" ? atomic<double, addF64> : nullptr;
    default: return nullptr;
  }
}

}  // namespace tilegauge::ptx
