#include "compiler-bridge/aie/passes/ring.h"

#include <algorithm>
#include <ranges>

#include "isa/aie/limits.h"
#include "isa/pattern/rewrite.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {
namespace {

bool repeats(const pattern::Dimension& dimension) { return dimension.stride == 0 && dimension.size != 1; }

}  // namespace

int64_t repetitionsOf(const pattern::Strided& access) {
  int64_t count = 1;
  for (const pattern::Dimension& dimension : access.dimensions) {
    if (repeats(dimension)) count = pattern::times(count, dimension.size);
  }
  return count;
}

int64_t leadingRepetitionsOf(const pattern::Strided& access) {
  const pattern::Strided folded = pattern::canonical(access);
  const bool leads = !folded.dimensions.empty() && repeats(folded.dimensions.front());
  return leads ? std::max<int64_t>(folded.dimensions.front().size, 1) : 1;
}

Ring ringOf(const pattern::Strided& access, int64_t common) {
  const auto inner = std::ranges::find_if(std::views::reverse(access.dimensions), repeats).base();
  pattern::Strided starts = pattern::canonical({access.offset, {access.dimensions.begin(), inner}});
  if (!starts.dimensions.empty()) starts.dimensions.front().size /= common;
  return {pattern::foldUnits(starts), {0, {inner, access.dimensions.end()}}};
}

int64_t ringCapacityOf(aie::TileKind kind) {
  // The even and the odd channels of a memory tile each own half of its 48.
  return kind == aie::TileKind::Memory ? 24 : 16;
}

bool fits(const Ring& ring, int64_t elementBits, aie::TileKind kind, int64_t depth) {
  const auto isAligned = [&](int64_t elements) {
    return pattern::times(elements, elementBits) % aie::kWordBits == 0;
  };
  return pattern::times(ring.starts.count(), depth) <= ringCapacityOf(kind) &&
         isAligned(ring.starts.offset) &&
         std::ranges::all_of(ring.starts.dimensions, isAligned, &pattern::Dimension::stride) &&
         aie::legalPattern(ring.each, elementBits, kind).has_value();
}

}  // namespace tilegauge::amdaie
