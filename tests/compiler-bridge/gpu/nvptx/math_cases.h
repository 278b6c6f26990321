#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace tilegauge::compiler::test {

/// How far `got` is from `want`, in units of T's last place. Zeros, infinities and NaNs must be the same.
template <typename T>
double ulpsBetween(T got, long double want) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (std::isnan(want) || std::isnan(got)) return std::isnan(want) == std::isnan(got) ? 0 : kWrong;
  if (std::signbit(got) != std::signbit(want)) return kWrong;
  if (std::isinf(static_cast<T>(want)) || want == 0) return got == static_cast<T>(want) ? 0 : kWrong;
  const int exponent = std::max(std::ilogb(want), Limits::min_exponent - 1);
  return static_cast<double>(std::abs(got - want) / std::ldexp(1.0L, exponent - Limits::digits + 1));
}

template <typename T>
std::vector<T> specialValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {Limits::quiet_NaN()};
  for (const T value :
       {T(0), Limits::denorm_min(), Limits::min(), T(0.5), T(1), T(1.5), T(2), T(2.5), T(3), T(88.7), T(89.4),
        T(709.7), T(710.4), T(M_PI), T(M_PI_2), Limits::max(), Limits::infinity()}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

/// In turn: any bits at all, a small number, one near 1, and one around where exponentials overflow.
template <typename T>
T randomValue(std::mt19937_64& random) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const double unit = std::ldexp(static_cast<double>(static_cast<int64_t>(random())), -63);
  switch (random() % 4) {
    case 0: return std::bit_cast<T>(static_cast<Bits>(random()));
    case 1: return static_cast<T>(std::ldexp(unit, static_cast<int>(random() % 8) - 2));
    case 2: return static_cast<T>(1 + std::ldexp(unit, -static_cast<int>(random() % 20)));
    default: return static_cast<T>(unit * (sizeof(T) == 4 ? 110 : 760));
  }
}

/// Every pair of special values, and then random ones.
template <typename T>
std::pair<std::vector<T>, std::vector<T>> operandPairs(size_t count) {
  std::vector<T> first;
  std::vector<T> second;
  for (const T x : specialValues<T>()) {
    for (const T y : specialValues<T>()) {
      first.push_back(x);
      second.push_back(y);
    }
  }
  std::mt19937_64 random(count);
  while (first.size() < count) {
    first.push_back(randomValue<T>(random));
    const T y = randomValue<T>(random);
    second.push_back(random() % 4 == 0 ? std::trunc(y) : y);
  }
  return {first, second};
}

}  // namespace tilegauge::compiler::test
