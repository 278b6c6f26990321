#include "tools/report/html/sketch.h"

#include <algorithm>

#include "tools/report/html/reasons.h"

namespace tilegauge::report {
namespace {

/// Work may have any name, such as a kernel's. Some starts with its kind: "compute: 4 vertices of add".
std::string_view reasonOf(const Recording::Slice& slice, bool isOfATile) {
  if (slice.isStall) return slice.name;
  const std::string_view kind = slice.name.substr(0, slice.name.find(':'));
  if (isOfATile && html::meaningOf(kind).activity != html::Activity::Waits) return kind;
  return slice.bytes > 0 ? "transfer" : "compute";
}

}  // namespace

Sketch::Sketch(Recording& recording) : recording_(recording) { recording.tell(*this); }

void Sketch::reach(sim::Cycle cycle) {
  const sim::Cycle length = cycle - recording_.selection().cycles.begin;
  for (; length > 0 && (length - 1) / binWidth_ >= kBins; binWidth_ *= 2) {
    for (Bins& track : tracks_) {
      for (auto& [reason, bins] : track) {
        for (size_t i = 0; i < kBins; ++i) bins[i] = i < kBins / 2 ? bins[2 * i] + bins[2 * i + 1] : 0;
      }
    }
  }
}

void Sketch::add(Recording::Track track, const Recording::Slice& slice) {
  if (track >= tracks_.size()) tracks_.resize(track + 1);
  if (slice.isStall && slice.name == "idle") return;
  reach(slice.end);
  const std::string_view reason = reasonOf(slice, recording_.nameOf(track).tile.has_value());
  auto known = tracks_[track].find(reason);
  if (known == tracks_[track].end()) known = tracks_[track].emplace(reason, kBins).first;
  const sim::Cycle origin = recording_.selection().cycles.begin;
  for (sim::Cycle at = slice.begin - origin, end = slice.end - origin; at < end;) {
    const sim::Cycle cycles = std::min(end - at, binWidth_ - at % binWidth_);
    known->second[at / binWidth_] += cycles;
    at += cycles;
  }
}

void Sketch::endRun(const sim::Outcome& outcome) {
  reach(recording_.window().end);
  totals_ = html::totalsOf(outcome.calls);
}

}  // namespace tilegauge::report
