#include "models/gpu/engine/timing/multiprocessor.h"

#include <algorithm>
#include <utility>

namespace tilegauge::gpu {
namespace {

constexpr Op kFetch{.kind = Op::Kind::Fetch};

/// The most that `nanosleep` sleeps, by the PTX manual.
constexpr uint32_t kLongestSleepNs = 1'000'000;

constexpr std::array<Reason, kPipes> kPipeReasons = {
    Reason::Dependence,  Reason::Fp32Pipe,    Reason::Fp64Pipe,       Reason::Fp16Pipe,  Reason::IntegerPipe,
    Reason::IntegerPipe, Reason::SpecialPipe, Reason::LoadStoreQueue, Reason::TensorPipe};

uint32_t slotOf(uint32_t warp) { return warp / kSchedulersPerSm; }

}  // namespace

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
  place->source = &launch_.grid->start(block, index_, *place);
  for (uint32_t i = 0; i < warpsPerBlock_; ++i) {
    const uint32_t index = place->firstWarp + i;
    Warp& warp = warps_[index];
    warp.scoreboards = &scoreboards_[index * launch_.plan->code->scoreboards];
    warp.cursor.reset();
    warp.state = WarpState::Running;
    warp.isParked = false;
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

inline void Multiprocessor::offer(uint32_t index) {
  Warp& warp = warps_[index];
  const Op& op = *warp.op;
  const Ready* scoreboards = warp.scoreboards;
  warp.ready = std::max(std::max(warp.ready, std::max(scoreboards[op.waits[0]], scoreboards[op.waits[1]])),
                        std::max(scoreboards[op.waits[2]], scoreboards[op.waits[3]]));
  schedulerOf(index).offer(slotOf(index), warp.ready.at(), op.pipe);
}

void Multiprocessor::offerFetch(uint32_t index) {
  warps_[index].op = &kFetch;
  offer(index);
}

inline void Multiprocessor::issue(uint32_t index, Cycle now) {
  Warp& warp = warps_[index];
  Scheduler& scheduler = schedulerOf(index);
  const Op& op = *warp.op;

  Tally& tally = launch_.tally;
  const Cycle waited = now - scheduler.freeAt();
  const Ready pipe(scheduler.pipeFreeAt(op.pipe),
                   pipeReasons_[index % kSchedulersPerSm][static_cast<size_t>(op.pipe)]);
  const Reason why = std::max(warp.ready, pipe).why();
  if (recording_ != nullptr) [[unlikely]] {
    recording_->issue(index % kSchedulersPerSm, &op - ops_, why, scheduler.freeAt(), now);
  }
  tally.stalls[static_cast<size_t>(why)] += waited;
  tally.opCycles[&op - ops_] += waited + 1;
  ++tally.issued;

  warp.ready = {now + op.stall, Reason::Dependence};
  scheduler.issue(op.pipe, op.kind == Op::Kind::Fixed ? now + op.busy : issueSpecial(index, op, now));
  if (++warp.op == warp.end) {
    enterBlock(index, now);
  } else {
    offer(index);
  }
}

/// Returns when the operation's pipe is free again.
Cycle Multiprocessor::issueSpecial(uint32_t index, const Op& op, Cycle now) {
  Warp& warp = warps_[index];
  LoadStoreUnit::Outcome outcome{.pipeFree = {now + op.busy, kPipeReasons[static_cast<size_t>(op.pipe)]}};
  switch (op.kind) {
    case Op::Kind::Load:
    case Op::Kind::Store:
    case Op::Kind::Atomic:
      outcome =
          loadStore_.access(index % kSchedulersPerSm, op, warp.cursor.accessOf(op), warp.cursor.lines(), now);
      if (op.kind == Op::Kind::Load) break;
      warp.storesSentAt = port_.storesSentAt();
      warp.storesDoneAt = std::max(warp.storesDoneAt, outcome.ready.at());
      break;
    case Op::Kind::Shuffle: outcome = loadStore_.shuffle(index % kSchedulersPerSm, now); break;
    case Op::Kind::Delayed:
      outcome.ready = {now + op.operand, op.pipe == Pipe::None ? Reason::Constant : Reason::Dependence};
      break;
    case Op::Kind::Fence:
      warp.ready = {op.hasDeviceScope ? std::max(warp.ready.at(), warp.storesDoneAt) + spec_.fenceLatency
                                      : warp.ready.at() + op.operand,
                    Reason::Fence};
      break;
    case Op::Kind::Branch: warp.ready = {warp.ready.at(), Reason::Branch}; break;
    case Op::Kind::Barrier: warp.ready = {warp.ready.at(), Reason::Barrier}; break;
    case Op::Kind::Sleep:
      warp.ready = {
          warp.ready.at() + spec_.cyclesOf(std::min(warp.cursor.sleepNanoseconds(), kLongestSleepNs)),
          Reason::Sleep};
      break;
    case Op::Kind::Multiply:
    case Op::Kind::MultiplyAsync: issueProduct(index, op, now, outcome); break;
    default: issueAsync(index, op, now, outcome); break;
  }
  if (op.sets != 0) warp.scoreboards[op.sets] = std::max(warp.scoreboards[op.sets], outcome.ready);
  pipeReasons_[index % kSchedulersPerSm][static_cast<size_t>(op.pipe)] = outcome.pipeFree.why();
  return outcome.pipeFree.at();
}

void Multiprocessor::enterBlock(uint32_t index, Cycle now) {
  Warp& warp = warps_[index];
  while (!warp.cursor.isAtEnd() || fetch(index, now, false)) {
    if (warp.cursor.jumps())
      warp.ready = std::max(warp.ready, Ready(now, Reason::Branch)).after(spec_.takenBranchLatency);
    const OpRange range = warp.cursor.enter(*launch_.plan->code, launch_.tally.segmentLanes);
    if (range.first == range.end) continue;
    warp.op = ops_ + range.first;
    warp.end = ops_ + range.end;
    offer(index);
    return;
  }
}

/// Asks execution for the warp's next stretch. If there is none, puts the warp where it is to wait.
bool Multiprocessor::fetch(uint32_t index, Cycle now, bool inOrder) {
  Warp& warp = warps_[index];
  const Block& block = blockOf(index);
  warp.state = block.source->advance(index - block.firstWarp, now, inOrder, warp.cursor.rewind());
  switch (warp.state) {
    case WarpState::Running: return true;
    case WarpState::NeedsTurn:
      warp.ready = std::max(warp.ready, Ready(now + 1, warp.ready.why()));
      offerFetch(index);
      return false;
    case WarpState::Spinning:
      ++spinners_;
      expect(now + spinLatency());
      warp.isParked = true;
      break;
    case WarpState::AtBarrier:
    case WarpState::AtEvent: warp.isParked = true; break;
    case WarpState::Exited: exit(index, now); break;
    case WarpState::Faulted:
      launch_.hasFaulted = true;
      exitedAt_ = std::max(exitedAt_, now);
      expect(0);
      break;
  }
  schedulerOf(index).withdraw(slotOf(index));
  return false;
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

void Multiprocessor::wake(uint32_t index, Cycle now) {
  Warp& warp = warps_[index];
  if (!std::exchange(warp.isParked, false)) return;
  // What it waits for at an event takes its time once the wait is timed.
  Ready woken(now + 1, Reason::MBarrier);
  if (warp.state == WarpState::AtBarrier) woken = {now + spec_.barrierLatency, Reason::Barrier};
  if (warp.state == WarpState::Spinning) {
    woken = {now + spinLatency(), Reason::Spin};
    --spinners_;
  }
  warp.op = &kFetch;
  release(index, woken);
}

void Multiprocessor::release(uint32_t index, Ready at) {
  Warp& warp = warps_[index];
  warp.ready = std::max(warp.ready, at);
  offer(index);
  if (!isRunning_) rouse_(warp.ready.at());
}

Cycle Multiprocessor::run(Cycle turn, Cycle horizon) {
  // It must not pass the first cycle at which a new block, or a warp that another SM wakes, could issue.
  horizon_ = horizon;
  if (vacancies_ > 0 && dispatcher_.hasBlocks()) expect(turn + spec_.dispatchLatency);
  if (spinners_ > 0) expect(turn + spinLatency());
  if (launch_.plan->blocksPerCluster() > 1) expect(turn + clusterHop());

  isRunning_ = true;
  Cycle now = 0;
  while (true) {
    // The lowest bits of a key name the scheduler.
    Cycle key = kNever;
    for (uint32_t i = 0; i < kSchedulersPerSm; ++i)
      key = std::min(key, schedulers_[i].next() * kSchedulersPerSm | i);
    const Scheduler& scheduler = schedulers_[key % kSchedulersPerSm];
    now = scheduler.next();
    if (now >= horizon_) break;
    const uint32_t index = scheduler.choice() * kSchedulersPerSm + key % kSchedulersPerSm;
    Warp& warp = warps_[index];
    if (warp.op != &kFetch) {
      if (warp.op->kind != Op::Kind::AwaitEvent || !holdsForEvent(index)) issue(index, now);
      continue;
    }
    const bool needsTurn = warp.state == WarpState::NeedsTurn;
    if (needsTurn && now > turn) break;
    if (fetch(index, now, needsTurn)) enterBlock(index, now);
  }
  isRunning_ = false;
  return now;
}

}  // namespace tilegauge::gpu
