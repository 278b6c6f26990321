#include "models/gpu/engine/execution/ordering.h"

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using sim::Clock;
using sim::Reach;

/// All that the lane, its warp or its block did before `time`.
Clock clockOf(const Warp& warp, Reach unit, uint32_t time, uint32_t lane = 0) {
  return {sim::Stamp(warp.block.index, warp.firstThread() + lane, 1).key(unit), time};
}

void learn(Knowledge& knowledge, const Clock& clock) { knowledge |= Knowledge::of(clock); }

void release(Knowledge& knowledge, const Clock& clock, ptx::Scope scope) {
  knowledge.releasedToBlock |= clock;
  if (scope == ptx::Scope::Device) knowledge.releasedToDevice |= clock;
}

/// A plain atomic store starts afresh; a read-modify-write passes on what was released before it.
void carry(std::unordered_map<uint64_t, Clock>& carriers, uint64_t key, const Clock& clock, bool continues) {
  if (!clock.isEmpty()) {
    Clock& carried = carriers[key];
    carried = continues ? carried | clock : clock;
  } else if (!continues && !carriers.empty()) {
    carriers.erase(key);
  }
}

Clock carriedBy(const std::unordered_map<uint64_t, Clock>& carriers, uint64_t key) {
  const auto found = carriers.find(key);
  return found == carriers.end() ? Clock() : found->second;
}

/// A cluster of several blocks counts as the whole device.
ptx::Scope scopeOf(const Issue& issue) {
  if (issue.memory().scope != ptx::Scope::Cluster) return issue.memory().scope;
  return issue.warp.block.launch.isClustered ? ptx::Scope::Device : ptx::Scope::Block;
}

bool reachesDevice(const Issue& issue, const Region& region) {
  return scopeOf(issue) == ptx::Scope::Device && (region.space == ptx::Space::Global || region.hasPeers);
}

Clock Knowledge::* clockFor(ptx::Proxy proxy) {
  return proxy == ptx::Proxy::Async ? &Knowledge::fencedForAsync : &Knowledge::fencedForMaps;
}

}  // namespace

Knowledge& Knowledge::operator|=(const Knowledge& other) {
  // Without flags in memory the two never differ, and one join serves both.
  const bool areAlike = seen.isCopyOf(acquired) && other.seen.isCopyOf(other.acquired);
  seen |= other.seen;
  if (areAlike) {
    acquired = seen;
  } else {
    acquired |= other.acquired;
  }
  releasedToBlock |= other.releasedToBlock;
  releasedToDevice |= other.releasedToDevice;
  fencedForAsync |= other.fencedForAsync;
  fencedForMaps |= other.fencedForMaps;
  return *this;
}

Knowledge& WarpOrder::ofLane(uint32_t lane) {
  if (lanes == nullptr) lanes = std::make_unique<std::array<Knowledge, ptx::kWarpSize>>();
  return (*lanes)[lane];
}

void WarpOrder::pool() {
  if (lanes == nullptr) return;
  for (const Knowledge& lane : *lanes) known |= lane;
  lanes.reset();
}

sim::Stamp firstStampOf(const Issue& issue) {
  const Block& block = issue.warp.block;
  Reach strongWithin = Reach::Agent;
  if (issue.memory().semantics != ptx::Semantics::Weak || issue.step.isGuess)
    strongWithin = scopeOf(issue) == ptx::Scope::Block ? Reach::Group : Reach::All;
  return {static_cast<uint32_t>(block.index), issue.warp.firstThread(), block.time, strongWithin};
}

Viewpoints::Viewpoints(const Issue& issue) : order_(issue.warp.order), first_(firstStampOf(issue)) {
  const Block& block = issue.warp.block;
  view_ = {first_,
           block.floor,
           std::max(block.floor, order_.floor),
           {unlessEmpty(order_.known.seen)},
           issue.step.observes};
}

bool Viewpoints::hasAcquired(uint32_t lane, sim::Stamp write) const {
  sim::Viewpoint view = view_;
  view.self = first_.plusAgents(lane);
  view.clocks = {&order_.known.acquired, order_.lanes == nullptr ? nullptr : &(*order_.lanes)[lane].acquired};
  return view.follows(write.with(Reach::Agent, Reach::Agent));
}

bool Viewpoints::hasFenced(uint32_t lane, sim::Stamp write, ptx::Proxy proxy) const {
  return holds(order_.known.*clockFor(proxy), write) ||
         (order_.lanes != nullptr && holds((*order_.lanes)[lane].*clockFor(proxy), write));
}

void shareKnowledge(Warp& warp, ptx::LaneMask lanes) {
  if (warp.order.lanes == nullptr) return;
  if (lanes == warp.alive) {
    warp.order.pool();
    return;
  }
  Knowledge common;
  for (const uint32_t lane : ptx::Lanes(lanes)) common |= warp.order.ofLane(lane);
  for (const uint32_t lane : ptx::Lanes(lanes)) warp.order.ofLane(lane) = common;
}

void synchronizeLanes(Warp& warp, ptx::LaneMask lanes) {
  const uint32_t time = warp.block.tick();
  if (lanes == warp.alive) {
    warp.order.floor = time;
  } else {
    Clock members;
    for (const uint32_t lane : ptx::Lanes(lanes)) members |= clockOf(warp, Reach::Agent, time, lane);
    learn(warp.order.ofLane(ptx::firstLane(lanes)), members);
  }
  shareKnowledge(warp, lanes);
}

void synchronizeBlock(Block& block) {
  block.floor = block.tick();
  Knowledge common;
  for (Warp& warp : block.warps) {
    warp.order.pool();
    common |= warp.order.known;
  }
  for (Warp& warp : block.warps) warp.order.known = common;
  for (Region& region : block.shared) region.deferred.clear();
}

Knowledge contribute(Warp& warp) {
  synchronizeLanes(warp, warp.alive);
  Knowledge knowledge = warp.order.known;
  learn(knowledge, clockOf(warp, Reach::Team, warp.order.floor));
  return knowledge;
}

Knowledge pastOf(Warp& warp, ptx::LaneMask lanes) {
  WarpOrder& order = warp.order;
  Knowledge past = order.known;
  for (const uint32_t lane : ptx::Lanes(order.lanes == nullptr ? 0 : lanes)) past |= order.ofLane(lane);
  const uint32_t time = warp.block.tick();
  Clock own = clockOf(warp, Reach::Group, warp.block.floor) |
              clockOf(warp, Reach::Team, lanes == warp.alive ? time : order.floor);
  for (const uint32_t lane : ptx::Lanes(lanes == warp.alive ? 0 : lanes))
    own |= clockOf(warp, Reach::Agent, time, lane);
  learn(past, own);
  return past;
}

void learn(Warp& warp, ptx::LaneMask lanes, const Knowledge& knowledge) {
  if (!warp.block.launch.checksValues) return;
  if (lanes == warp.alive) {
    warp.order.known |= knowledge;
    return;
  }
  for (const uint32_t lane : ptx::Lanes(lanes)) warp.order.ofLane(lane) |= knowledge;
}

void fenceProxy(const Issue& issue, ptx::Proxy proxy) {
  if (proxy == ptx::Proxy::Other || !issue.warp.block.launch.checksValues) return;
  Knowledge fenced;
  fenced.*clockFor(proxy) = pastOf(issue.warp, issue.active).seen;
  learn(issue.warp, issue.active, fenced);
  if (issue.warp.block.launch.code.hasObservers) issue.warp.block.cluster->fences |= fenced;
}

void fence(const Issue& issue, bool acquires, bool releases) {
  Warp& warp = issue.warp;
  if (!warp.block.launch.code.hasObservers) return;
  WarpOrder& order = warp.order;
  const ptx::Scope scope = scopeOf(issue);
  const bool isOneKnowledge = order.lanes == nullptr && issue.active == warp.alive;
  if (acquires && scope == ptx::Scope::Device && isOneKnowledge) {
    order.known.acquired = order.known.seen;
  } else if (acquires && scope == ptx::Scope::Device) {
    for (const uint32_t lane : ptx::Lanes(issue.active))
      order.ofLane(lane).acquired = order.ofLane(lane).seen | order.known.seen;
  }
  if (!releases) return;
  const uint32_t time = warp.block.tick();
  Clock common = order.known.seen | clockOf(warp, Reach::Group, warp.block.floor);
  // A whole warp's fence waits for the stores of all its lanes.
  if (issue.active == warp.alive) {
    for (const uint32_t lane : ptx::Lanes(order.lanes == nullptr ? 0 : issue.active))
      common |= order.ofLane(lane).seen;
    release(order.known, common | clockOf(warp, Reach::Team, time), scope);
    return;
  }
  common |= clockOf(warp, Reach::Team, order.floor);
  for (const uint32_t lane : ptx::Lanes(issue.active)) {
    Knowledge& own = order.ofLane(lane);
    release(own, own.seen | common | clockOf(warp, Reach::Agent, time, lane), scope);
  }
}

bool passesKnowledge(const Issue& issue, const Region& region) {
  const WarpOrder& order = issue.warp.order;
  if (order.lanes != nullptr || !order.known.releasedToBlock.isEmpty()) return true;
  return issue.step.observes && !(region.released.empty() && issue.warp.block.released.empty());
}

void observe(const Issue& issue, uint32_t lane, Region& region, uint64_t offset) {
  const Block& block = issue.warp.block;
  if (!issue.step.observes || (region.released.empty() && block.released.empty())) return;
  for (const Clock& clock : {carriedBy(block.released, uniqueAddress(region) + offset),
                             reachesDevice(issue, region) ? carriedBy(region.released, offset) : Clock()}) {
    if (clock.isEmpty()) continue;
    Knowledge& own = issue.warp.order.ofLane(lane);
    own.seen |= clock;
    // A flag carries one clock, so its reader is given the benefit of every proxy fence so far.
    if (block.launch.isAsynchronous) own |= block.cluster->fences;
    if (acquires(issue.memory().semantics)) own.acquired |= clock;
  }
}

void publish(const Issue& issue, uint32_t lane, Region& region, uint64_t offset) {
  const WarpOrder& order = issue.warp.order;
  const auto released = [&](Clock Knowledge::* which) {
    return order.lanes == nullptr ? order.known.*which : order.known.*which | (*order.lanes)[lane].*which;
  };
  const bool continues = issue.step.action == ptx::Action::Atomic;
  const Clock toDevice = reachesDevice(issue, region) ? released(&Knowledge::releasedToDevice) : Clock();
  carry(region.released, offset, toDevice, continues);
  carry(issue.warp.block.released, uniqueAddress(region) + offset, released(&Knowledge::releasedToBlock),
        continues);
}

}  // namespace tilegauge::gpu
