#include "isa/pattern/addresses.h"

#include <algorithm>

#include "isa/pattern/rewrite.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::pattern {
namespace {

bool visitsNothing(const Strided& pattern) {
  return std::ranges::any_of(pattern.dimensions, [](const Dimension& each) { return each.size <= 0; });
}

}  // namespace

std::optional<Extent> extentOf(const Strided& pattern) {
  if (visitsNothing(pattern)) return std::nullopt;
  Extent extent{pattern.offset, pattern.offset};
  for (const auto& [size, stride] : pattern.dimensions) {
    int64_t& end = stride < 0 ? extent.lowest : extent.highest;
    end = plus(end, times(size - 1, stride));
  }
  return extent;
}

int64_t addressAt(const Strided& pattern, int64_t position) {
  int64_t address = pattern.offset;
  for (size_t d = pattern.dimensions.size(); d-- > 0 && position != 0;) {
    const auto& [size, stride] = pattern.dimensions[d];
    address = plus(address, times(position % size, stride));
    position /= size;
  }
  return address;
}

std::vector<int64_t> addressesOf(const Strided& pattern) {
  std::vector<int64_t> addresses;
  if (visitsNothing(pattern)) return addresses;
  addresses.resize(pattern.count());
  for (size_t i = 0; i < addresses.size(); ++i) addresses[i] = addressAt(pattern, i);
  return addresses;
}

bool isContiguous(const Strided& pattern) {
  return sameAddresses(pattern, {pattern.offset, {{pattern.count(), 1}}});
}

bool sameAddresses(const Strided& a, const Strided& b) {
  if (visitsNothing(a) || visitsNothing(b)) return visitsNothing(a) && visitsNothing(b);
  return canonical(a) == canonical(b);
}

std::string sizesAndStrides(const std::vector<Dimension>& dimensions) {
  std::string sizes;
  std::string strides;
  for (const auto& [size, stride] : dimensions) {
    const std::string comma = sizes.empty() ? "" : ", ";
    sizes += comma + std::to_string(size);
    strides += comma + std::to_string(stride);
  }
  return "sizes [" + sizes + "] with strides [" + strides + "]";
}

std::string toString(const Strided& pattern) {
  return sizesAndStrides(pattern.dimensions) + " from " + std::to_string(pattern.offset);
}

}  // namespace tilegauge::pattern
