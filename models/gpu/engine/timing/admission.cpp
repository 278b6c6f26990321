// The part of an SM that takes in blocks and lets them go.
#include <algorithm>
#include <utility>

#include "models/gpu/engine/timing/multiprocessor.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

Multiprocessor::Multiprocessor(const Spec& spec, uint32_t index, Launching& launch, Dispatcher& dispatcher,
                               MemorySystem& memory, std::function<void(Cycle)> rouse)
    : spec_(spec),
      index_(index),
      launch_(launch),
      dispatcher_(dispatcher),
      rouse_(std::move(rouse)),
      port_(spec, index, memory),
      loadStore_(spec, port_, banks_, launch.tally),
      copyEngine_(spec, port_) {}

void Multiprocessor::prepare() {
  const LaunchPlan& plan = *launch_.plan;
  isUsed_ = true;
  isRunning_ = false;
  ops_ = plan.code->ops.data();
  warpsPerBlock_ = plan.warpsPerBlock();
  // Only lone blocks are sure to spread evenly.
  const uint64_t share =
      plan.blocksPerCluster() > 1 ? plan.blocks() : (plan.blocks() - 1) / spec_.smCount + 1;
  vacancies_ = std::min<uint64_t>(plan.blocksPerSm, share);
  spinners_ = 0;
  lookahead_ = std::min<Cycle>({spec_.barrierLatency, spec_.dispatchLatency, spinLatency()});
  if (plan.code->hasAsyncWork)
    lookahead_ = std::min<Cycle>({lookahead_, 1, spec_.mbarrierLatency, clusterHop()});
  if (plan.blocksPerCluster() > 1 || recording_ != nullptr) lookahead_ = 0;
  nextWarpStart_ = 0;
  pipeReasons_.fill(kPipeReasons);
  blocks_.assign(vacancies_, {});
  warps_.resize(std::max<size_t>(warps_.size(), vacancies_ * warpsPerBlock_));
  scoreboards_.assign(vacancies_ * warpsPerBlock_ * plan.code->scoreboards, {});
  for (Scheduler& scheduler : schedulers_) scheduler.reset(launch_.start);
  loadStore_.reset(launch_.l1Bytes);
  banks_ = Banks(launch_.start);
  if (!plan.code->hasAsyncWork) return;
  copyEngine_.reset();
  for (TensorCore& core : tensorCores_) core.reset(spec_.wgmmaQueue);
  groups_.resize(vacancies_ * warpsPerBlock_);
}

void Multiprocessor::admit(uint64_t block, std::shared_ptr<ResidentCluster> cluster, Cycle start) {
  if (!isUsed_) prepare();
  const auto place = std::ranges::find(blocks_, nullptr, &Block::source);
  --vacancies_;
  residency_.admit(start);
  if (recording_ != nullptr) recording_->admit(start);
  place->sm = this;
  place->firstWarp = (place - blocks_.begin()) * warpsPerBlock_;
  place->liveWarps = warpsPerBlock_;
  place->cluster = std::move(cluster);
  if (place->cluster) {
    place->rank = place->cluster->sms.size();
    place->cluster->sms.push_back(this);
    std::fill_n(groups_.begin() + place->firstWarp, warpsPerBlock_, std::array<Groups, kGroupKinds>{});
  }
  sim::warm(&warps_[place->firstWarp], warpsPerBlock_ * sizeof(Warp));
  place->source = &launch_.grid->start(block, index_, *place);
  for (uint32_t i = 0; i < warpsPerBlock_; ++i) {
    const uint32_t index = place->firstWarp + i;
    Warp& warp = warps_[index];
    warp.scoreboards = &scoreboards_[index * launch_.plan->code->scoreboards];
    warp.cursor.reset();
    warp.state = WarpState::Running;
    warp.isParked = false;
    warp.block = place - blocks_.begin();
    warp.ready = {std::max(start, nextWarpStart_), Reason::Dispatch};
    nextWarpStart_ = warp.ready.at() + spec_.dispatchWarpInterval;
    schedulerOf(index).admit(slotOf(index));
    offerFetch(index);
  }
  rouse_(start);
}

Cycle Multiprocessor::idleAt() const {
  if (!isUsed_) return 0;
  Cycle idle = std::max({exitedAt_, loadStore_.idleAt(), port_.idleAt(), banks_.idleAt()});
  for (const TensorCore& core : tensorCores_) idle = std::max(idle, core.idleAt());
  for (const Scheduler& scheduler : schedulers_) idle = std::max(idle, scheduler.idleAt());
  return idle;
}

void Multiprocessor::exit(uint32_t index, Cycle now) {
  exitedAt_ = std::max(exitedAt_, now);
  Block& block = blockOf(index);
  block.doneAt = std::max({block.doneAt, now, warps_[index].storesSentAt});
  if (--block.liveWarps > 0) return;
  launch_.grid->retire(*std::exchange(block.source, nullptr));
  ++launch_.retiredBlocks;
  if (launch_.retiredAt) launch_.retiredAt->push_back(block.doneAt);
  residency_.retire(block.doneAt);
  if (recording_ != nullptr) recording_->retire(now, block.doneAt);
  ++vacancies_;
  dispatcher_.vacate(index_, block.doneAt);
  if (dispatcher_.hasBlocks()) expect(block.doneAt + spec_.dispatchLatency);
}

}  // namespace tilegauge::gpu
