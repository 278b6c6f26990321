#include "isa/pattern/symbolic.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "isa/pattern/saturating.h"

namespace tilegauge::pattern {
namespace {

bool isConstant(const Axis& axis) {
  return axis.offset.isConstant() && axis.size.isConstant() && axis.stride.isConstant();
}

/// Whether `start` elements can be added to the axis's offset.
bool canHold(const Axis& axis, int64_t start) {
  return axis.offset.isConstant() && axis.stride.isConstant() && axis.stride.value != 0 &&
         start % axis.stride.value == 0 && !isSaturated(plus(axis.offset.value, start / axis.stride.value));
}

/// Gives the shorter pattern a unit axis, where the strides first differ from the innermost outwards.
bool equalizeRanks(Symbolic& a, Symbolic& b) {
  if (a.size() == b.size()) return true;
  Symbolic& shorter = a.size() < b.size() ? a : b;
  const Symbolic& longer = a.size() < b.size() ? b : a;
  if (shorter.empty() || shorter.size() + 1 != longer.size()) return false;
  size_t at = shorter.size();
  while (at > 0 && shorter[at - 1].stride == longer[at].stride) --at;
  if (!longer[at].stride.isConstant()) return false;
  shorter.insert(shorter.begin() + at, Axis{{0}, {1}, longer[at].stride});
  return true;
}

/// The stride of a unit axis only scales its offset, so it may take the other pattern's.
void adoptStrides(Symbolic& pattern, const Symbolic& other) {
  for (size_t d = 0; d < pattern.size(); ++d) {
    Axis& axis = pattern[d];
    const Term stride = other[d].stride;
    if (!isConstant(axis) || !axis.size.is(1) || !stride.isConstant()) continue;
    const int64_t start = times(axis.offset.value, axis.stride.value);
    if (start == 0 && axis.stride != stride) axis = {{0}, {1}, stride};
    if (start != 0 && !isSaturated(start) && canHold({{0}, {1}, stride}, start))
      axis = {{start / stride.value}, {1}, stride};
  }
}

/// The start of `to` less that of `from`, if the symbols cancel.
std::optional<int64_t> distanceBetween(const Symbolic& from, const Symbolic& to) {
  // The coefficient of each product of two symbols, where null stands for 1.
  std::map<std::pair<const void*, const void*>, int64_t> sum;
  for (const auto& [pattern, sign] : {std::pair(&from, -1), std::pair(&to, 1)}) {
    for (const Axis& axis : *pattern) {
      const auto factorOf = [](Term term) { return term.isConstant() ? term.value : 1; };
      int64_t& coefficient = sum[std::minmax(axis.offset.symbol, axis.stride.symbol, std::less())];
      const int64_t product = times(factorOf(axis.offset), factorOf(axis.stride));
      coefficient = plus(coefficient, sign * product);
      if (isSaturated(product) || isSaturated(coefficient)) return std::nullopt;
    }
  }
  const int64_t constant = std::exchange(sum[{}], 0);
  if (std::ranges::any_of(sum, [](const auto& entry) { return entry.second != 0; })) return std::nullopt;
  return constant;
}

}  // namespace

std::optional<Strided> shapeOf(const Symbolic& pattern) {
  Strided shape;
  for (const Axis& axis : pattern) {
    if (!axis.size.isConstant() || !axis.stride.isConstant()) return std::nullopt;
    shape.dimensions.push_back({axis.size.value, axis.stride.value});
  }
  return shape;
}

std::optional<Strided> stridedOf(const Symbolic& pattern) {
  if (!std::ranges::all_of(pattern, isConstant)) return std::nullopt;
  Strided result = *shapeOf(pattern);
  for (const Axis& axis : pattern)
    result.offset = plus(result.offset, times(axis.offset.value, axis.stride.value));
  return result;
}

Symbolic symbolicOf(const Strided& pattern) {
  Symbolic result;
  for (const auto& [size, stride] : pattern.dimensions) result.push_back({{0}, {size}, {stride}});
  if (pattern.offset == 0 && !result.empty()) return result;
  for (Axis& axis : std::views::reverse(result)) {
    if (!canHold(axis, pattern.offset)) continue;
    axis.offset.value = pattern.offset / axis.stride.value;
    return result;
  }
  result.push_back({{pattern.offset}, {1}, {1}});
  return result;
}

Symbolic foldUnits(const Symbolic& pattern) {
  Symbolic kept;
  int64_t start = 0;
  for (const Axis& axis : pattern) {
    if (isConstant(axis) && axis.size.is(1)) {
      start = plus(start, times(axis.offset.value, axis.stride.value));
    } else {
      kept.push_back(axis);
    }
  }
  if (kept.size() == pattern.size() || isSaturated(start)) return pattern;
  // No axes at all would mean something else than one address.
  if (kept.empty()) return pattern.size() == 1 ? pattern : Symbolic{{{start}, {1}, {1}}};
  if (start == 0) return kept;
  if (const auto holder = std::ranges::find_if(kept, [&](const Axis& axis) { return canHold(axis, start); });
      holder != kept.end()) {
    holder->offset.value += start / holder->stride.value;
    return kept;
  }
  if (kept.size() + 1 == pattern.size()) return pattern;
  const auto units = std::ranges::count_if(kept, [](const Axis& axis) { return axis.size.is(1); });
  kept.insert(kept.begin() + units, Axis{{1}, {1}, {start}});
  return kept;
}

Symbolic foldLinear(const Symbolic& pattern, const SizeLimit& limit) {
  if (!shapeOf(pattern)) return pattern;
  Symbolic kept;
  const auto absorbs = [&](Axis& inner, const Axis& outer) {
    const int64_t size = times(outer.size.value, inner.size.value);
    const int64_t offset = plus(inner.offset.value, times(outer.offset.value, inner.size.value));
    if (times(inner.size.value, inner.stride.value) != outer.stride.value) return false;
    if (isSaturated(size) || isSaturated(offset) || (limit && size > limit(kept.size() - 1))) return false;
    if (!outer.offset.is(0) && !(outer.offset.isConstant() && inner.offset.isConstant())) return false;
    inner.size.value = size;
    inner.offset.value = offset;
    return true;
  };
  for (const Axis& outer : std::views::reverse(pattern)) {
    if (kept.empty() || !absorbs(kept.back(), outer)) kept.push_back(outer);
  }
  return {kept.rbegin(), kept.rend()};
}

Symbolic splitOversized(const Symbolic& pattern, const SizeLimit& limit) {
  if (!limit || !shapeOf(pattern)) return pattern;
  Symbolic kept;
  for (const Axis& axis : std::views::reverse(pattern)) {
    const size_t inside = kept.size();
    const Strided parts = splitOversized(Strided{0, {{axis.size.value, axis.stride.value}}},
                                         [&](size_t inner) { return limit(inside + inner); });
    for (const auto& [size, stride] : std::views::reverse(parts.dimensions))
      kept.push_back({kept.size() == inside ? axis.offset : Term{0}, {size}, {stride}});
  }
  return {kept.rbegin(), kept.rend()};
}

std::optional<Symbolic> combine(Symbolic first, Symbolic second) {
  if (!equalizeRanks(first, second)) return std::nullopt;
  if (first.empty()) return first;
  adoptStrides(first, second);
  adoptStrides(second, first);
  for (size_t d = 0; d < first.size(); ++d) {
    if (first[d].stride != second[d].stride || (d > 0 && first[d].size != second[d].size))
      return std::nullopt;
  }
  const std::optional<int64_t> distance = distanceBetween(first, second);
  if (!distance || *distance < 0) return std::nullopt;

  Axis& outer = first.front();
  const Term more = second.front().size;
  if (outer.size.isConstant() && outer.stride.isConstant() && more.isConstant() &&
      times(outer.size.value, outer.stride.value) == *distance &&
      !isSaturated(plus(outer.size.value, more.value))) {
    outer.size.value += more.value;
  } else if (outer.size == more) {
    first.insert(first.begin() + (more.is(1) ? 1 : 0), Axis{{0}, {2}, {*distance}});
  } else {
    return std::nullopt;
  }
  return foldUnits(first);
}

}  // namespace tilegauge::pattern
