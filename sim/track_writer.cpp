#include "sim/track_writer.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tilegauge::sim {
namespace {

using Slice = Timeline::Slice;

bool continues(const Slice& last, const Slice& next) {
  return last.end == next.begin && last.isStall == next.isStall && last.location == next.location &&
         last.name == next.name;
}

auto latestWorkIn(std::deque<Slice>& slices) {
  return std::ranges::find(slices.rbegin(), slices.rend(), false, &Slice::isStall);
}

}  // namespace

void TrackWriter::add(const Slice& slice) {
  if (slice.end <= slice.begin) return;
  if (!held_.empty() && continues(held_.back(), slice)) {
    held_.back().end = slice.end;
    held_.back().bytes += slice.bytes;
  } else {
    held_.push_back(slice);
  }
  if (!slice.isStall) held_.back().bytes += std::exchange(earlyBytes_, 0);
}

void TrackWriter::addBytes(uint64_t bytes) {
  const auto work = latestWorkIn(held_);
  (work == held_.rend() ? earlyBytes_ : work->bytes) += bytes;
}

void TrackWriter::flush(Cycle until) {
  // The last slice may still grow, and the latest work may still get bytes.
  const auto work = latestWorkIn(held_);
  const size_t open = work == held_.rend() ? 1 : work - held_.rbegin() + 1;
  for (; held_.size() > open && held_.front().end <= until; held_.pop_front())
    timeline_.add(track_, held_.front());
}

void TrackWriter::close(Cycle end) {
  for (Slice& slice : held_) {
    slice.end = std::min(slice.end, end);
    if (slice.begin < slice.end) timeline_.add(track_, slice);
  }
  held_.clear();
}

}  // namespace tilegauge::sim
