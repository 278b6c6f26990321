#pragma once

#include <bit>
#include <cstdint>

namespace tilegauge::ptx {

inline constexpr uint32_t kWarpSize = 32;

/// Bit i stands for lane i.
using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask laneBit(uint32_t lane) { return LaneMask{1} << lane; }
constexpr bool hasLane(LaneMask mask, uint32_t lane) { return ((mask >> lane) & 1) != 0; }
constexpr uint32_t firstLane(LaneMask mask) { return std::countr_zero(mask); }

/// The lanes of a mask, lowest first: `for (uint32_t lane : Lanes(mask))`.
class Lanes {
 public:
  explicit constexpr Lanes(LaneMask mask) : mask_(mask) {}

  constexpr Lanes begin() const { return *this; }
  static constexpr Lanes end() { return Lanes(0); }
  constexpr uint32_t operator*() const { return firstLane(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const Lanes&) const = default;

 private:
  LaneMask mask_;
};

}  // namespace tilegauge::ptx
