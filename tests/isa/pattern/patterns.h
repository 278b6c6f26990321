#pragma once

#include <rapidcheck.h>

#include <vector>

#include "isa/pattern/strided.h"

namespace tilegauge::pattern {

inline int64_t between(int64_t least, int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Small, and rich in units, zero strides and dimensions that continue the one inside them.
inline Strided anyPattern() {
  Strided pattern{between(0, 12), {}};
  for (int64_t rank = between(0, 4); rank > 0; --rank) {
    Dimension outer{between(1, 6), between(0, 8)};
    if (!pattern.dimensions.empty() && between(0, 2) == 0)
      outer.stride = pattern.dimensions[0].size * pattern.dimensions[0].stride;
    pattern.dimensions.insert(pattern.dimensions.begin(), outer);
  }
  return pattern;
}

/// By the definition, with none of the code under test.
inline std::vector<int64_t> enumerate(const Strided& pattern) {
  std::vector<int64_t> addresses{pattern.offset};
  for (const auto& [size, stride] : pattern.dimensions) {
    std::vector<int64_t> finer;
    for (const int64_t address : addresses) {
      for (int64_t i = 0; i < size; ++i) finer.push_back(address + i * stride);
    }
    addresses = finer;
  }
  return addresses;
}

inline std::vector<int64_t> enumerate(const Strided& first, const Strided& second) {
  std::vector<int64_t> addresses = enumerate(first);
  for (const int64_t address : enumerate(second)) addresses.push_back(address);
  return addresses;
}

}  // namespace tilegauge::pattern
