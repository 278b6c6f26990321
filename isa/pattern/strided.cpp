#include "isa/pattern/strided.h"

#include "isa/pattern/saturating.h"

namespace tilegauge::pattern {

int64_t Strided::count() const {
  int64_t product = 1;
  for (const Dimension& dimension : dimensions) product = times(product, dimension.size);
  return product;
}

}  // namespace tilegauge::pattern
