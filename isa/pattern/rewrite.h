#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "isa/pattern/strided.h"

/// Other ways to write the same sequence of addresses.
namespace tilegauge::pattern {

/// The largest size of the dimension that has `inner` others inside it. An empty function sets no limit.
using SizeLimit = std::function<int64_t(size_t inner)>;

/// Drops the dimensions of size 1. One address has no dimensions.
Strided foldUnits(Strided pattern);

/// From the innermost outwards, merges each dimension that only continues the one inside it, where the merged
/// size is within the limit.
Strided foldLinear(const Strided& pattern, const SizeLimit& limit = {});

/// The shortest form. Two patterns that visit something are the same sequence exactly if these are equal.
Strided canonical(const Strided& pattern);

/// The largest divisor of `size` that is at most `limit`, which may be 1.
int64_t largestDivisor(int64_t size, int64_t limit);

/// Splits each dimension past its limit in two, with the inner as large as it may be: under 1023, 2048
/// becomes 4 x 512. A size with no such factor stays.
Strided splitOversized(const Strided& pattern, const SizeLimit& limit);

/// One canonical pattern that visits `first` and then `second`, if the second continues or repeats the first
/// at no lower address.
std::optional<Strided> combine(const Strided& first, const Strided& second);

}  // namespace tilegauge::pattern
