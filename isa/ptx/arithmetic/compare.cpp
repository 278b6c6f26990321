#include <fmt/core.h>

#include "isa/ptx/arithmetic/float_bits.h"
#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::ptx {
namespace {

using enum Modifiers::Flag;

constexpr Traits kCompare{Operation::Compare};

template <class T>
using WarpVector = T __attribute__((ext_vector_type(kWarpSize)));

/// Integers are compared at the width of their register, and the 16-bit floats as f32.
template <class T>
auto comparable(T x, Modifiers modifiers) {
  if constexpr (std::is_integral_v<T>) {
    return +x;
  } else {
    return valueOf(flush(x, modifiers));
  }
}

/// The lanes in which the comparison holds. `kHalf` is 1 for the upper half of a packed pair.
template <class T, uint32_t kHalf = 0>
LaneMask compare(const void* const* sources, Modifiers modifiers) {
  using Value = decltype(comparable(T{}, modifiers));
  const auto load = [&](const void* source, Modifiers applied, WarpVector<Value>& vector) {
    std::array<Value, kWarpSize> values;
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      values[lane] = comparable(fromRaw<T>(readLane<Word<T>>(source, lane) >> 16 * kHalf), applied);
    }
    std::memcpy(&vector, values.data(), sizeof vector);
  };
  WarpVector<Value> a;
  WarpVector<Value> b;
  if (!std::is_integral_v<T> && modifiers.has(Ftz)) {
    [[clang::always_inline]] load(sources[0], Modifiers(Ftz), a);
    [[clang::always_inline]] load(sources[1], Modifiers(Ftz), b);
  } else {
    [[clang::always_inline]] load(sources[0], Modifiers(), a);
    [[clang::always_inline]] load(sources[1], Modifiers(), b);
  }
  if constexpr (std::is_integral_v<T>) {
    // One comparison tells every relation of two integers, or its opposite.
    const LaneMask less = modifiers.mask(Less);
    const LaneMask equal = modifiers.mask(Equal);
    const LaneMask greater = modifiers.mask(Greater);
    const auto lanes = [](const auto& holds) {
      return std::bit_cast<LaneMask>(__builtin_convertvector(holds, WarpVector<bool>));
    };
    if (less == greater) return less ^ (lanes(a == b) & (less ^ equal));
    return equal ^ (less != equal ? lanes(a < b) : lanes(a > b));
  }
  const auto atMost = std::bit_cast<LaneMask>(__builtin_convertvector(a <= b, WarpVector<bool>));
  const auto atLeast = std::bit_cast<LaneMask>(__builtin_convertvector(a >= b, WarpVector<bool>));
  return (atMost & ~atLeast & modifiers.mask(Less)) | (atMost & atLeast & modifiers.mask(Equal)) |
         (~atMost & atLeast & modifiers.mask(Greater)) | (~atMost & ~atLeast & modifiers.mask(Unordered));
}

/// Applies `.and`, `.or` or `.xor` with the third source.
LaneMask combine(LaneMask holds, const void* const* sources, Modifiers modifiers) {
  const auto third = [sources] { return *static_cast<const LaneMask*>(sources[2]); };
  if (modifiers.has(And)) return holds & third();
  if (modifiers.has(Or)) return holds | third();
  return modifiers.has(Xor) ? holds ^ third() : holds;
}

void writePair(void* const* results, LaneMask p, LaneMask q) {
  *static_cast<LaneMask*>(results[0]) = p;
  *static_cast<LaneMask*>(results[1]) = q;
}

template <class T, uint32_t kHalf = 0>
LaneMask test(const void* const* sources, uint32_t modifiers) {
  return combine(compare<T, kHalf>(sources, Modifiers(modifiers)), sources, Modifiers(modifiers));
}

template <class T>
void setp(void* const* results, const void* const* sources, uint32_t modifiers) {
  *static_cast<LaneMask*>(results[0]) = test<T>(sources, modifiers);
}

template <class T>
void setpBoth(void* const* results, const void* const* sources, uint32_t modifiers) {
  writePair(results, test<T>(sources, modifiers),
            test<T>(sources, modifiers ^ (Less | Equal | Greater | Unordered)));
}

template <class T>
void setpPacked(void* const* results, const void* const* sources, uint32_t modifiers) {
  writePair(results, test<T>(sources, modifiers), test<T, 1>(sources, modifiers));
}

[[gnu::noinline]] void spread(void* const* results, LaneMask low, uint32_t lowBits, LaneMask high,
                              uint32_t highBits) {
  Staged<uint32_t> staged;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    staged.set(lane, (hasLane(low, lane) ? lowBits : 0) | (hasLane(high, lane) ? highBits : 0));
  }
  staged.write(results);
}

template <class T, uint32_t kTrue>
void set(void* const* results, const void* const* sources, uint32_t modifiers) {
  spread(results, test<T>(sources, modifiers), kTrue, 0, 0);
}

template <class T, uint32_t kTrue>
void setPacked(void* const* results, const void* const* sources, uint32_t modifiers) {
  spread(results, test<T>(sources, modifiers), kTrue, test<T, 1>(sources, modifiers), kTrue << 16);
}

/// Declares each form with and without the boolean operation and its predicate.
class Comparisons {
 public:
  Comparisons(const Declarer& declare, std::initializer_list<Type> types, std::string_view modifiers)
      : declare_(declare.with('T', types)), modifiers_(modifiers) {}

  void setp(std::string_view results, LaneFunction compute) const {
    declare_(fmt::format("setp.{}.T {},T,T", modifiers_, results), compute, kCompare);
    declare_(fmt::format("setp.{}.and|or|xor.T {},T,T,pred", modifiers_, results), compute, kCompare);
  }

  void set(std::initializer_list<Type> results, LaneFunction compute, Traits traits = kCompare) const {
    const Declarer declare = declare_.with('D', results);
    declare(fmt::format("set.{}.D.T D,T,T", modifiers_), compute, traits);
    declare(fmt::format("set.{}.and|or|xor.D.T D,T,T,pred", modifiers_), compute, kCompare);
  }

 private:
  Declarer declare_;
  std::string modifiers_;
};

constexpr std::string_view kOfBits = "eq|ne";
constexpr std::string_view kOfSigned = "eq|ne|lt|le|gt|ge";
constexpr std::string_view kOfUnsigned = "eq|ne|lt|le|gt|ge|lo|ls|hi|hs";
constexpr std::string_view kOfFloats = "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan";

template <class T>
void declareType(const Declarer& declare, Type type, std::string_view comparisons) {
  const Comparisons forms(declare, {type},
                          fmt::format("{}{}", comparisons, type == Type::F32 ? "{.ftz}" : ""));
  forms.setp("pred", setp<T>);
  forms.setp("pred|pred", setpBoth<T>);
  forms.set({Type::U32, Type::S32}, set<T, ~0U>);
  forms.set({Type::F32}, set<T, kOne<float>>);
  forms.set({Type::F16}, set<T, kOne<F16>>);
  Comparisons(declare, {type}, comparisons).set({Type::BF16}, set<T, kOne<BF16>>);
}

template <class T>
void declareHalves(const Declarer& declare, Type single, Type packed, std::string_view ftz) {
  const std::string modifiers = fmt::format("{}{}", kOfFloats, ftz);
  const Comparisons singles(declare, {single}, modifiers);
  singles.setp("pred", setp<T>);
  singles.set({Type::U16}, set<T, 0xFFFF>);
  singles.set({Type::S16, Type::U32, Type::S32}, set<T, ~0U>);
  const Comparisons pairs(declare, {packed}, modifiers);
  pairs.setp("pred", setp<T>);
  pairs.setp("pred|pred", setpPacked<T>);
  pairs.set({Type::U32, Type::S32}, setPacked<T, 0xFFFF>, {Operation::Compare, BitFlow::Halves});
  pairs.set({packed}, setPacked<T, kOne<T>>, {Operation::Compare, BitFlow::Halves});
  singles.set({single}, set<T, kOne<T>>);
}

}  // namespace

void declareCompare(const Declarer& declare) {
  declareType<int32_t>(declare, Type::S32, kOfSigned);
  declareType<uint32_t>(declare, Type::U32, kOfUnsigned);
  declareType<uint32_t>(declare, Type::B32, kOfBits);
  declareType<float>(declare, Type::F32, kOfFloats);
  declareType<int64_t>(declare, Type::S64, kOfSigned);
  declareType<uint64_t>(declare, Type::U64, kOfUnsigned);
  declareType<uint64_t>(declare, Type::B64, kOfBits);
  declareType<double>(declare, Type::F64, kOfFloats);
  declareType<int16_t>(declare, Type::S16, kOfSigned);
  declareType<uint16_t>(declare, Type::U16, kOfUnsigned);
  declareType<uint16_t>(declare, Type::B16, kOfBits);
  declareHalves<F16>(declare, Type::F16, Type::F16x2, "{.ftz}");
  Comparisons(declare, {Type::F16}, kOfFloats).set({Type::BF16}, set<F16, kOne<BF16>>);
  declareHalves<BF16>(declare, Type::BF16, Type::BF16x2, "");
}

}  // namespace tilegauge::ptx
