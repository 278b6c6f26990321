#include "tools/report/html/lanes.h"

#include <algorithm>
#include <numeric>

#include "tools/report/html/reasons.h"
#include "tools/report/order.h"

namespace tilegauge::report::html {
namespace {

using Tracks = std::vector<Recording::Track>;

std::vector<Tracks> groupsOf(const Recording& recording) {
  std::vector<Tracks> groups;
  for (const Recording::Track track : recording.tracks()) {
    if (groups.empty() || recording.groupOf(groups.back().front()) != recording.groupOf(track))
      groups.emplace_back();
    groups.back().push_back(track);
  }
  return groups;
}

/// Those that ever do this, or all if none does.
Tracks preferring(Activity activity, Tracks tracks, const Sketch& sketch) {
  const auto neverDoes = [&](Recording::Track track) {
    return std::ranges::none_of(sketch.binsOf(track),
                                [&](const auto& bins) { return meaningOf(bins.first).activity == activity; });
  };
  if (!std::ranges::all_of(tracks, neverDoes)) std::erase_if(tracks, neverDoes);
  return tracks;
}

/// The tracks that speak for a group. One that never waits, such as an SM's resident blocks, only tells the
/// same time again.
Tracks speakersOf(const Tracks& group, const Sketch& sketch) {
  return preferring(Activity::Waits, group, sketch);
}

void addTo(Lane& lane, const Tracks& tracks, const Sketch& sketch) {
  lane.tracks += tracks.size();
  for (const Recording::Track track : tracks) {
    for (const auto& [reason, bins] : sketch.binsOf(track)) {
      std::vector<sim::Cycle>& sum = lane.bins.try_emplace(reason, Sketch::kBins).first->second;
      std::ranges::transform(sum, bins, sum.begin(), std::plus());
    }
  }
}

}  // namespace

std::vector<Lane> lanesOf(const Sketch& sketch) {
  const Recording& recording = sketch.recording();
  std::vector<Lane> lanes;
  if (const Tracks tracks = recording.tracks(); tracks.size() <= kMostLanes) {
    for (const Recording::Track track : tracks) {
      const Recording::TrackName& name = recording.nameOf(track);
      lanes.push_back({name.group, name.name, 1, sketch.binsOf(track)});
    }
    return lanes;
  }
  const std::vector<Tracks> groups = groupsOf(recording);
  const size_t step = (groups.size() + kMostLanes - 1) / kMostLanes;
  for (size_t first = 0; first < groups.size(); first += step) {
    const size_t last = std::min(first + step, groups.size()) - 1;
    Lane& lane = lanes.emplace_back(Lane{recording.nameOf(groups[first].front()).group});
    if (last > first) lane.group += " to " + recording.nameOf(groups[last].front()).group;
    for (size_t i = first; i <= last; ++i)
      addTo(lane, preferring(Activity::Computes, speakersOf(groups[i], sketch), sketch), sketch);
  }
  return lanes;
}

Lane overviewOf(const Sketch& sketch) {
  Tracks tracks;
  for (const Tracks& group : groupsOf(sketch.recording())) {
    if (sketch.recording().nameOf(group.front()).tile)
      std::ranges::copy(speakersOf(group, sketch), std::back_inserter(tracks));
  }
  Lane lane;
  addTo(lane, preferring(Activity::Computes, tracks, sketch), sketch);
  return lane;
}

std::vector<sim::Stall> reasonsOf(const Lane& lane, size_t firstBin, size_t bins) {
  std::vector<sim::Stall> reasons;
  for (const auto& [reason, cycles] : lane.bins) {
    const sim::Cycle sum = std::accumulate(
        cycles.begin() + firstBin, cycles.begin() + std::min(firstBin + bins, Sketch::kBins), sim::Cycle{0});
    if (sum > 0) reasons.push_back({reason, sum});
  }
  putLargestFirst(reasons, &sim::Stall::cycles);
  return reasons;
}

}  // namespace tilegauge::report::html
