#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "isa/ptx/arithmetic/arithmetic.h"
#include "isa/ptx/arithmetic/modifiers.h"

// Turns a function of one lane's values into a LaneFunction whose loop the compiler vectorizes.

namespace tilegauge::ptx {

template <class T>
inline constexpr uint32_t kBits = sizeof(T) * 8;

/// The unsigned integer as wide as T.
template <class T>
using Raw = std::conditional_t<
    sizeof(T) == 8, uint64_t,
    std::conditional_t<sizeof(T) == 4, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>>;

/// What a lane of a register holds for a T.
template <class T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
constexpr Raw<T> raw(T value) {
  return std::bit_cast<Raw<T>>(value);
}

template <class T>
constexpr T fromRaw(uint64_t bits) {
  return std::bit_cast<T>(static_cast<Raw<T>>(bits));
}

/// Element `index` of a register seen as an array of `Element`.
template <class T, class Element = Word<T>>
T readLane(const void* source, uint32_t index) {
  if constexpr (std::is_same_v<T, bool>) {
    return (*static_cast<const LaneMask*>(source) & laneBit(index)) != 0;
  } else {
    Element element;
    std::memcpy(&element, static_cast<const std::byte*>(source) + size_t{index} * sizeof element,
                sizeof element);
    return fromRaw<T>(element);
  }
}

/// Holds a result until every source has been read, since they may be one register.
template <class T, class Element = Word<T>>
class Staged {
 public:
  static constexpr uint32_t kCount = kWarpSize * sizeof(Word<T>) / sizeof(Element);

  void set(uint32_t index, T value) {
    if constexpr (std::is_integral_v<T>) {
      elements_[index] = static_cast<Element>(+value);
    } else {
      elements_[index] = raw(value);
    }
  }
  void write(void* const* results) const { std::memcpy(results[0], elements_.data(), sizeof elements_); }

 private:
  alignas(32) std::array<Element, kCount> elements_;
};

template <>
class Staged<bool> {
 public:
  static constexpr uint32_t kCount = kWarpSize;

  void set(uint32_t lane, bool value) { mask_ |= value ? laneBit(lane) : 0; }
  void write(void* const* results) const { *static_cast<LaneMask*>(results[0]) = mask_; }

 private:
  LaneMask mask_ = 0;
};

template <class First, class Second, class Element>
class Staged<std::pair<First, Second>, Element> {
 public:
  static constexpr uint32_t kCount = kWarpSize;

  void set(uint32_t lane, std::pair<First, Second> value) {
    first_.set(lane, value.first);
    second_.set(lane, value.second);
  }
  void write(void* const* results) const {
    first_.write(results);
    second_.write(results + 1);
  }

 private:
  Staged<First> first_;
  Staged<Second> second_;
};

template <auto kFunction, bool kIsPacked>
struct Lifted;

template <class Result, class... Sources, Result (*kFunction)(Sources...), bool kIsPacked>
struct Lifted<kFunction, kIsPacked> {
  template <class T>
  using Element = std::conditional_t<kIsPacked, uint16_t, Word<T>>;

  template <class T>
  static T argument(const void* const* sources, size_t position, uint32_t index, uint32_t modifiers) {
    if constexpr (std::is_same_v<T, Modifiers>) {
      return Modifiers(modifiers);
    } else {
      return readLane<T, Element<T>>(sources[position], index);
    }
  }

  static void compute(void* const* results, const void* const* sources, uint32_t modifiers) {
    [&]<size_t... kPositions>(std::index_sequence<kPositions...>) {
      Staged<Result, Element<Result>> staged;
      for (uint32_t i = 0; i < staged.kCount; ++i) {
        [[clang::always_inline]] staged.set(
            i, kFunction(argument<Sources>(sources, kPositions, i, modifiers)...));
      }
      staged.write(results);
    }(std::index_sequence_for<Sources...>());
  }
};

/// The function takes the sources in order, with `bool` for a predicate, and then `Modifiers` if it needs
/// them. It returns the result, or a pair of them.
template <auto kFunction>
inline constexpr LaneFunction kLanewise = Lifted<kFunction, false>::compute;

/// The same for a function of 16-bit values, on both halves of each lane.
template <auto kFunction>
inline constexpr LaneFunction kHalfwise = Lifted<kFunction, true>::compute;

}  // namespace tilegauge::ptx
