#include "tools/report/trace/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "isa/base/text.h"
#include "tools/report/table.h"

namespace tilegauge::report {
namespace {

CycleRange overlapOf(CycleRange a, CycleRange b) {
  return {std::max(a.begin, b.begin), std::max({a.begin, b.begin, std::min(a.end, b.end)})};
}

}  // namespace

Recording::Recording(Selection selection)
    : selection_(std::move(selection)), isMatched_(selection_.tiles.size()) {}

void Recording::endRun(const sim::Outcome& outcome) {
  for (Observer* observer : observers_) observer->endRun(outcome);
}

void Recording::beginCall(const std::string& entry) {
  calls_.push_back({calls_.size() + 1, entry, {cycles(), cycles()}});
}

void Recording::endCall(sim::Cycle cycles) {
  CycleRange& call = calls_.back().cycles;
  call.end = std::max(call.end, call.begin + cycles);
}

std::optional<Recording::Track> Recording::open(const TrackName& name) {
  if (name.tile && hasChosenTiles()) {
    const auto [first, last] = tilesSeen_.value_or(std::pair(*name.tile, *name.tile));
    tilesSeen_ = {std::min(first, *name.tile), std::max(last, *name.tile)};
    bool isChosen = false;
    for (size_t i = 0; i < selection_.tiles.size(); ++i) {
      if (selection_.tiles[i].holds(*name.tile)) isMatched_[i] = isChosen = true;
    }
    if (!isChosen) return std::nullopt;
  }
  const auto [known, isNew] = trackNumbers_.try_emplace({name.group, name.name}, tracks_.size());
  if (isNew)
    tracks_.push_back({name, groupNumbers_.try_emplace(name.group, groupNumbers_.size()).first->second});
  return known->second;
}

Recording::Cycles Recording::chosenCycles() const {
  const sim::Cycle start = calls_.back().cycles.begin;
  const auto [begin, end] = selection_.cycles;
  return {begin - std::min(begin, start), end == CycleRange().end ? end : end - std::min(end, start)};
}

void Recording::add(Track track, const Slice& slice) {
  // A call that a fault ends is as long as its slices.
  endCall(slice.end);
  const sim::Cycle start = calls_.back().cycles.begin;
  const CycleRange kept = overlapOf({start + slice.begin, start + slice.end}, selection_.cycles);
  if (kept.begin == kept.end) return;
  tracks_[track].hasSlices = true;
  Slice placed = slice;
  placed.begin = kept.begin;
  placed.end = kept.end;
  for (Observer* observer : observers_) observer->add(track, placed);
}

CycleRange Recording::window() const { return overlapOf({0, cycles()}, selection_.cycles); }

std::vector<Recording::CallSpan> Recording::calls() const {
  std::vector<CallSpan> spans;
  for (const CallSpan& call : calls_) {
    const CycleRange kept = overlapOf(call.cycles, selection_.cycles);
    if (kept.begin < kept.end) spans.push_back({call.number, call.entry, kept});
  }
  return spans;
}

std::vector<Recording::Track> Recording::tracks() const {
  std::vector<Track> order;
  std::vector<std::optional<sim::TilePlace>> tileOfGroup(groupNumbers_.size());
  for (Track track = 0; track < tracks_.size(); ++track) {
    if (tracks_[track].hasSlices) order.push_back(track);
    if (!tileOfGroup[groupOf(track)]) tileOfGroup[groupOf(track)] = nameOf(track).tile;
  }
  std::ranges::sort(
      order, {}, [&](Track track) { return std::tuple(tileOfGroup[groupOf(track)], groupOf(track), track); });
  return order;
}

std::vector<std::string> Recording::warnings() const {
  if (cycles() == 0) return {"the timeline is empty, as no cycle of a machine was simulated"};
  std::vector<std::string> warnings;
  for (size_t i = 0; i < selection_.tiles.size(); ++i) {
    if (isMatched_[i]) continue;
    warnings.push_back(fmt::format("{} matches no tile that the run uses", quote(selection_.tiles[i].text)));
    if (tilesSeen_) {
      warnings.back() += fmt::format("; those go from {} to {}", report::nameOf(tilesSeen_->first),
                                     report::nameOf(tilesSeen_->second));
    }
  }
  const auto isOfATile = [](const Opened& track) { return track.hasSlices && track.name.tile; };
  if (selection_.cycles.begin >= cycles()) {
    warnings.push_back(
        fmt::format("the timeline is empty, as it starts at cycle {} and the run has {} cycles",
                    grouped(selection_.cycles.begin), grouped(cycles())));
  } else if (const std::string chosen = describe(selection_);
             warnings.empty() && !chosen.empty() && std::ranges::none_of(tracks_, isOfATile)) {
    warnings.push_back("no tile does anything in " + chosen);
  }
  return warnings;
}

}  // namespace tilegauge::report
