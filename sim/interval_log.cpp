#include "sim/interval_log.h"

#include <utility>

namespace tilegauge::sim {
namespace {

using Access = IntervalLog::Access;
using Kind = IntervalLog::Kind;

bool conflicts(const Access& earlier, const Access& later, const VectorClock& known) {
  const bool clashes = later.kind == Kind::Write || (later.kind == Kind::Read && earlier.kind == Kind::Write);
  return clashes && earlier.time > known[earlier.agent];
}

/// An agent's last access shows whether there is a race, and its first how early that began.
void remember(boost::container::small_vector_base<Access>& accesses, const Access& access) {
  bool hasFirst = false;
  for (Access& other : accesses) {
    if (other.agent != access.agent || other.kind == Kind::Write || !std::exchange(hasFirst, true)) continue;
    other = access;
    return;
  }
  accesses.push_back(access);
}

}  // namespace

IntervalLog::Intervals::iterator IntervalLog::cut(uint64_t at, Intervals::iterator next) {
  if (next == intervals_.begin()) return next;
  Interval& before = std::prev(next)->second;
  if (before.end <= at) return next;
  const auto rest = intervals_.emplace_hint(next, at, before);
  before.end = at;
  return rest;
}

std::optional<IntervalLog::Conflict> IntervalLog::record(uint64_t begin, uint64_t end, const Access& access,
                                                         const VectorClock& known) {
  if (begin >= end) return std::nullopt;
  auto first = cut(begin, intervals_.lower_bound(begin));
  auto last = first;
  while (last != intervals_.end() && last->first < end) ++last;
  last = cut(end, last);
  std::optional<Conflict> conflict;
  for (auto it = first; it != last && !conflict; ++it) {
    for (const Access& earlier : it->second.accesses) {
      if (!conflict && conflicts(earlier, access, known)) conflict = {earlier, it->first, it->second.end};
    }
  }

  if (access.kind == Kind::Write) {
    if (first == last || first->first != begin) first = intervals_.emplace_hint(first, begin, Interval());
    intervals_.erase(std::next(first), last);
    first->second.end = end;
    first->second.accesses.clear();
    first->second.accesses.push_back(access);
    return conflict;
  }
  for (auto it = first; begin < end; begin = it++->second.end) {
    if (it == last || it->first != begin)
      it = intervals_.emplace_hint(it, begin, Interval{.end = it == last ? end : it->first});
    remember(it->second.accesses, access);
  }
  return conflict;
}

}  // namespace tilegauge::sim
