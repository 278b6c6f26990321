#include "models/gpu/engine/execution/warp.h"

#include <algorithm>

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {

void Warp::reset(ptx::LaneMask lanes) {
  alive = lanes;
  paths.clear();
  if (block.launch.isAsynchronous) async = std::make_unique<WarpAsync>();
  holdsAccumulators = false;
  isBlocked = false;
  hasArrived = false;
  hasExited = false;
  hasStarted = false;
}

void Warp::start() {
  hasStarted = true;
  order = {};
  spin = {};
  instructions = 0;
  turns = 0;
  selfishTrips = 0;
  Frame& entry = block.launch.takeFrame();
  entry.enter(block.launch.code, block.launch.code.routines.front(), alive);
  jump({.frame = &entry, .lanes = alive}, entry.routine->firstSegment);
}

void Warp::place(const Path& path) {
  for (Path& other : paths) {
    const bool meets = other.frame == path.frame && other.segment == path.segment && other.step == path.step;
    if (!meets || other.state != path.state || path.state == Path::State::Asleep) continue;
    other.lanes |= path.lanes;
    other.rank = std::max(other.rank, path.rank);
    other.turn = std::min(other.turn, path.turn);
    other.isAtLatch |= path.isAtLatch;
    selfishTrips = 0;
    return;
  }
  paths.push_back(path);
}

void Warp::jump(Path path, uint32_t segment) {
  path.moveTo(segment, block.launch.code.segments[segment]);
  place(path);
}

std::optional<Path> Warp::takeReady() {
  Path* best = nullptr;
  for (Path& path : paths) {
    if (path.state == Path::State::Ready && (best == nullptr || path.precedes(*best))) best = &path;
  }
  if (best == nullptr) return std::nullopt;
  const Path taken = *best;
  *best = paths.back();
  paths.pop_back();
  return taken;
}

boost::container::small_vector<Path, 4> Warp::takeAll(Path::State state) {
  boost::container::small_vector<Path, 4> taken;
  size_t kept = 0;
  for (const Path& path : paths) {
    if (path.state == state) {
      taken.push_back(path);
    } else {
      paths[kept++] = path;
    }
  }
  paths.resize(kept);
  return taken;
}

ptx::LaneMask Warp::lanesIn(Path::State state) const {
  ptx::LaneMask lanes = 0;
  for (const Path& path : paths) lanes |= path.state == state ? path.lanes : 0;
  return lanes;
}

void Warp::wake() {
  if (!isBlocked) return;
  isBlocked = false;
  block.waker->wake(index, block.launch.now);
}

}  // namespace tilegauge::gpu
