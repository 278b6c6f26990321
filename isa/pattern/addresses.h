#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/pattern/strided.h"

namespace tilegauge::pattern {

/// Both are visited.
struct Extent {
  int64_t lowest = 0;
  int64_t highest = 0;

  bool operator==(const Extent&) const = default;
};

/// Nothing if the pattern visits nothing. Saturates.
std::optional<Extent> extentOf(const Strided& pattern);

/// The address that is visited after `position` others, for a position below `count()`.
int64_t addressAt(const Strided& pattern, int64_t position);

std::vector<int64_t> addressesOf(const Strided& pattern);

/// Whether it visits offset, offset + 1, and so on.
bool isContiguous(const Strided& pattern);

/// Whether both visit the same addresses in the same order. Takes time in the rank alone.
bool sameAddresses(const Strided& a, const Strided& b);

/// "sizes [2, 4] with strides [16, 1]".
std::string sizesAndStrides(const std::vector<Dimension>& dimensions);
/// The same, and " from 8".
std::string toString(const Strided& pattern);

}  // namespace tilegauge::pattern
