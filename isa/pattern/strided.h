#pragma once

#include <cstdint>
#include <vector>

namespace tilegauge::pattern {

struct Dimension {
  int64_t size = 1;
  int64_t stride = 0;

  bool operator==(const Dimension&) const = default;
};

/// Visits offset + sum(i_d * stride_d), in row-major order of i.
struct Strided {
  int64_t offset = 0;
  /// Outermost first.
  std::vector<Dimension> dimensions;

  /// How many addresses it visits. Saturates.
  int64_t count() const;

  bool operator==(const Strided&) const = default;
};

}  // namespace tilegauge::pattern
