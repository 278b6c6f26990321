#include "isa/pattern/rewrite.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "isa/pattern/saturating.h"

namespace tilegauge::pattern {

Strided foldUnits(Strided pattern) {
  std::erase_if(pattern.dimensions, [](const Dimension& dimension) { return dimension.size == 1; });
  return pattern;
}

Strided foldLinear(const Strided& pattern, const SizeLimit& limit) {
  std::vector<Dimension> kept;
  for (const Dimension& outer : std::views::reverse(pattern.dimensions)) {
    if (!kept.empty()) {
      Dimension& inner = kept.back();
      const int64_t size = times(outer.size, inner.size);
      if (times(inner.size, inner.stride) == outer.stride && !isSaturated(size) &&
          (!limit || size <= limit(kept.size() - 1))) {
        inner.size = size;
        continue;
      }
    }
    kept.push_back(outer);
  }
  return {pattern.offset, {kept.rbegin(), kept.rend()}};
}

Strided canonical(const Strided& pattern) { return foldLinear(foldUnits(pattern)); }

int64_t largestDivisor(int64_t size, int64_t limit) {
  if (size <= limit) return size;
  int64_t best = 1;
  for (int64_t low = 2; low <= limit && low <= size / low; ++low) {
    if (size % low != 0) continue;
    if (size / low <= limit) return size / low;
    best = low;
  }
  return best;
}

Strided splitOversized(const Strided& pattern, const SizeLimit& limit) {
  std::vector<Dimension> kept;
  for (Dimension rest : std::views::reverse(pattern.dimensions)) {
    while (limit && rest.size > limit(kept.size())) {
      const int64_t inner = largestDivisor(rest.size, limit(kept.size()));
      if (inner <= 1) break;
      kept.push_back({inner, rest.stride});
      rest = {rest.size / inner, times(rest.stride, inner)};
    }
    kept.push_back(rest);
  }
  return {pattern.offset, {kept.rbegin(), kept.rend()}};
}

std::optional<Strided> combine(const Strided& first, const Strided& second) {
  const Strided a = canonical(first);
  const Strided b = canonical(second);
  const int64_t distance = minus(b.offset, a.offset);
  if (distance < 0 || isSaturated(distance)) return std::nullopt;

  // Each is some number of copies of one block, and either may be a single copy.
  for (const size_t outerOfA : {1, 0}) {
    for (const size_t outerOfB : {1, 0}) {
      if (a.dimensions.size() < outerOfA || b.dimensions.size() < outerOfB) continue;
      const auto block = std::span(a.dimensions).subspan(outerOfA);
      if (!std::ranges::equal(block, std::span(b.dimensions).subspan(outerOfB))) continue;
      const Dimension copiesOfA = outerOfA != 0 ? a.dimensions[0] : Dimension{1, distance};
      const Dimension copiesOfB = outerOfB != 0 ? b.dimensions[0] : Dimension{1, copiesOfA.stride};
      if (copiesOfA.stride != copiesOfB.stride || times(copiesOfA.size, copiesOfA.stride) != distance)
        continue;
      Strided both{a.offset, {{plus(copiesOfA.size, copiesOfB.size), copiesOfA.stride}}};
      both.dimensions.insert(both.dimensions.end(), block.begin(), block.end());
      return canonical(both);
    }
  }
  return std::nullopt;
}

}  // namespace tilegauge::pattern
