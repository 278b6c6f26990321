#pragma once

#include <cstdint>
#include <limits>

namespace tilegauge::pattern {

inline constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max();

/// Programs may hold any number. These stop at plus or minus `kUnbounded`, which no limit accepts.
constexpr int64_t saturate(__int128 value) {
  return value > kUnbounded ? kUnbounded : value < -kUnbounded ? -kUnbounded : static_cast<int64_t>(value);
}
constexpr int64_t plus(int64_t a, int64_t b) { return saturate(static_cast<__int128>(a) + b); }
constexpr int64_t minus(int64_t a, int64_t b) { return saturate(static_cast<__int128>(a) - b); }
constexpr int64_t times(int64_t a, int64_t b) { return saturate(static_cast<__int128>(a) * b); }
constexpr bool isSaturated(int64_t value) { return value == kUnbounded || value <= -kUnbounded; }

}  // namespace tilegauge::pattern
