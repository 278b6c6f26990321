#include "isa/pattern/strided.h"

#include <limits>

namespace tilegauge::pattern {

int64_t Strided::count() const {
  int64_t product = 1;
  for (const Dimension& dimension : dimensions) {
    if (__builtin_mul_overflow(product, dimension.size, &product))
      product = std::numeric_limits<int64_t>::max();
  }
  return product;
}

}  // namespace tilegauge::pattern
