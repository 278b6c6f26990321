#include "models/aie/engine/memory/access_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace tilegauge::aie {
namespace {

using Kind = sim::IntervalLog::Kind;
using Access = sim::IntervalLog::Access;

constexpr size_t kMostIntervals = 1 << 21;
constexpr size_t kMostRaces = 256;
constexpr size_t kMostRacesReported = 8;

std::string_view verbOf(const Access& access) { return access.kind == Kind::Read ? "reads" : "writes"; }

/// From the first byte with a mark to the last of those that follow it without a gap.
ByteRange firstMarked(const Region& region, ByteRange range, uint8_t bits) {
  const auto isMarked = [&](uint8_t mark) { return (mark & bits) != 0; };
  const auto start = region.marks.begin();
  const auto begin = std::find_if(start + range.begin, start + range.end, isMarked);
  return {begin - start, std::find_if_not(begin, start + range.end, isMarked) - start};
}

}  // namespace

void AccessChecker::read(const Unit& unit, Region& region, ByteRange range, const Location& location) {
  log(unit, region, range, Kind::Read, location);
  if (region.marksOf(range) == 0 || std::ranges::count(origins_, &unit, &Origin::unit) != 0) return;
  origins_.push_back(
      {&unit, unit.event(), region.describe(firstMarked(region, range, UINT8_MAX)), &location});
}

void AccessChecker::wrote(const Unit& unit, Region& region, ByteRange range, const Location& location) {
  if (!region.history) return;
  std::byte* before = region.history->shadow.data() + range.begin;
  const std::byte* after = region.bytes.data() + range.begin;
  const bool changes = std::memcmp(before, after, range.size()) != 0;
  if (changes) std::memcpy(before, after, range.size());
  log(unit, region, range, changes ? Kind::Write : Kind::Rewrite, location);
}

void AccessChecker::log(const Unit& unit, Region& region, ByteRange range, Kind kind,
                        const Location& location) {
  if (!region.history) return;
  const Access access = {unit.index(), unit.event(), kind, &location};
  const auto conflict = region.history->log.record(range.begin, range.end, access, unit.clock);
  if (region.history->log.intervals() > kMostIntervals) {
    region.history.reset();
    verdict_.notChecked.push_back(
        {"races on " + region.name,
         fmt::format("it is touched in more than {} separate pieces", kMostIntervals)});
  }
  if (!conflict || races_.size() == kMostRaces) return;
  const auto isSame = [&](const Race& race) {
    return race.earlier.agent == conflict->earlier.agent && race.later.agent == access.agent &&
           *race.earlier.location == *conflict->earlier.location && *race.later.location == location;
  };
  if (std::ranges::any_of(races_, isSame)) return;
  const ByteRange bytes = {static_cast<int64_t>(conflict->begin), static_cast<int64_t>(conflict->end)};
  races_.push_back({conflict->earlier, access, region.describe(bytes)});
}

void AccessChecker::deliveredUndefined(const Unit& unit, Region& host, ByteRange range,
                                       const Location& location) {
  const ByteRange inside = {range.begin, std::max(range.begin, std::min(range.end, host.size))};
  const uint8_t marks = host.marksOf(inside);
  const bool isComputed = (marks & core::kComputed) != 0;
  const std::pair<const Region*, Severity> key = {&host, isComputed ? Severity::Error : Severity::Warning};
  // A copy of an unwritten host buffer stays unwritten, and is judged as that.
  const bool isNews = isComputed || marks == core::kUnwritten;
  if (isNews && std::ranges::find(reported_, key) == reported_.end()) {
    reported_.push_back(key);
    const std::string bytes = host.describe(firstMarked(host, inside, isComputed ? core::kComputed : marks));
    Finding finding = {
        "uninitialized-read",
        key.second,
        bytes + (isComputed ? " are computed from memory that nothing wrote"
                            : " are copied from tile memory that nothing wrote, and are taken as zero"),
        {location}};
    const auto origin = std::ranges::find_if(
        origins_, [&](const Origin& read) { return read.event <= unit.clock[read.unit->index()]; });
    if (origin != origins_.end()) {
      finding.message +=
          fmt::format("; the first such read is of {}, by {}", origin->bytes, origin->unit->name());
      finding.locations[0].note = "written to the host here";
      finding.locations.insert(finding.locations.begin(), *origin->location);
    }
    verdict_.findings.push_back(std::move(finding));
  }
  for (int64_t at = range.begin; at < range.end; ++at) {
    if (host.marks[at] != (core::kUnwritten | kFromHost)) host.marks[at] = 0;
  }
}

bool AccessChecker::canChangeAResult(const Race& race) const {
  const auto hasReached = [&](const Access& access) { return access.time <= reached_[access.agent]; };
  if (race.earlier.kind == Kind::Read) return hasReached(race.earlier);
  if (race.later.kind == Kind::Read) return hasReached(race.later);
  return hasReached(race.earlier) || hasReached(race.later);
}

void AccessChecker::finish(const std::vector<const Unit*>& units) {
  std::vector<const Race*> reported;
  for (const bool matters : {true, false}) {
    for (const Race& race : races_) {
      const auto isAlike = [&](const Race* other) {
        const Location& a = *other->earlier.location;
        const Location& b = *other->later.location;
        return (a == *race.earlier.location && b == *race.later.location) ||
               (b == *race.earlier.location && a == *race.later.location);
      };
      if (canChangeAResult(race) != matters || reported.size() == kMostRacesReported ||
          std::ranges::any_of(reported, isAlike))
        continue;
      reported.push_back(&race);
      const std::string& other = units[race.earlier.agent]->name();
      Finding finding = {
          "data-race",
          matters ? Severity::Error : Severity::Warning,
          fmt::format("{} {} {}, which {} {}, and no lock, stream or token orders the two{}",
                      units[race.later.agent]->name(), verbOf(race.later), race.bytes, other,
                      verbOf(race.earlier), matters ? "" : "; no result depends on it in this run"),
          {*race.later.location, *race.earlier.location}};
      finding.locations.back().note = fmt::format("{} {} it here", other, verbOf(race.earlier));
      verdict_.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace tilegauge::aie
