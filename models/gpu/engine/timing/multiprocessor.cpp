#include "models/gpu/engine/timing/multiprocessor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/gpu/engine/timing/quantum.h"
#include "sim/warm.h"

namespace tilegauge::gpu {
namespace {

constexpr Op kFetch{.kind = Op::Kind::Fetch};

/// A turn of fewer cycles uses too little to be worth telling the host of.
constexpr Cycle kShortTurn = 64;

/// The most that `nanosleep` sleeps, by the PTX manual.
constexpr uint32_t kLongestSleepNs = 1'000'000;

}  // namespace

[[gnu::always_inline]] inline Ready Multiprocessor::awaitOperands(const Warp& warp, const Op& op,
                                                                  Ready ready) {
  if (std::bit_cast<uint32_t>(op.waits) == 0) return ready;
  const Ready* scoreboards = warp.scoreboards;
  return std::max(std::max(ready, std::max(scoreboards[op.waits[0]], scoreboards[op.waits[1]])),
                  std::max(scoreboards[op.waits[2]], scoreboards[op.waits[3]]));
}

[[gnu::always_inline]] inline void Multiprocessor::offer(uint32_t index) {
  Warp& warp = warps_[index];
  warp.ready = awaitOperands(warp, *warp.op, warp.ready);
  schedulerOf(index).offer(slotOf(index), warp.ready.at(), warp.op->pipe);
}

void Multiprocessor::offerFetch(uint32_t index) {
  warps_[index].op = &kFetch;
  offer(index);
}

inline Reason Multiprocessor::charge(uint32_t unit, const Warp& warp, Cycle now) {
  const Scheduler& scheduler = schedulers_[unit];
  const Op& op = *warp.op;
  Tally& tally = launch_.tally;
  const Cycle waited = now - scheduler.freeAt();
  const Ready pipe(scheduler.pipeFreeAt(op.pipe), pipeReasons_[unit][static_cast<size_t>(op.pipe)]);
  const Reason why = std::max(warp.ready, pipe).why();
  tally.stalls[static_cast<size_t>(why)] += waited;
  tally.opCycles[&op - ops_] += waited + 1;
  ++tally.issued;
  return why;
}

inline void Multiprocessor::issue(uint32_t index, Cycle now) {
  Warp& warp = warps_[index];
  Scheduler& scheduler = schedulerOf(index);
  const Op& op = *warp.op;
  const Reason why = charge(index % kSchedulersPerSm, warp, now);
  if (recording_ != nullptr) [[unlikely]] {
    recording_->issue(index % kSchedulersPerSm, &op - ops_, why, scheduler.freeAt(), now);
  }
  warp.ready = {now + op.stall, Reason::Dependence};
  scheduler.issue(op.pipe, op.kind == Op::Kind::Fixed ? now + op.busy : issueSpecial(index, op, now));
  if (++warp.op == warp.end) {
    enterBlock(index, now);
  } else {
    offer(index);
  }
}

/// Issues the scheduler's choice if that is before `limit` and concerns no other scheduler. The host can work
/// on four of these at once, where finding the earliest of all would make each wait for the last.
[[gnu::always_inline]] inline bool Multiprocessor::issueAlone(uint32_t unit, Cycle limit) {
  Scheduler& scheduler = schedulers_[unit];
  const Cycle now = scheduler.next();
  if (now >= limit) return false;
  const uint32_t slot = scheduler.choice();
  const uint32_t index = slot * kSchedulersPerSm + unit;
  Warp& warp = warps_[index];
  const Op& op = *warp.op;
  if (op.kind != Op::Kind::Fixed || warp.op + 1 == warp.end) [[unlikely]] {
    if (op.kind > Op::Kind::Delayed && op.kind != Op::Kind::Branch) return false;
    if (warp.mayFetch && warp.op + 1 == warp.end) return false;
    issue(index, now);
    return true;
  }
  charge(unit, warp, now);
  const Op& next = *++warp.op;
  const Ready ready = warp.ready = awaitOperands(warp, next, {now + op.stall, Reason::Dependence});
  scheduler.issueAndOffer(op.pipe, now + op.busy, ready.at(), next.pipe);
  return true;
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
    warp.mayFetch = !warp.cursor.hasOpsAhead(*launch_.plan->code);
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
    case WarpState::Running: warmTags(warp); return true;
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
  const bool isLongTurn = lastTurnCycles_ >= kShortTurn;
  if (isLongTurn) sim::warm(this, sizeof *this);
  horizon_ = horizon;
  if (vacancies_ > 0 && dispatcher_.hasBlocks()) expect(turn + spec_.dispatchLatency);
  if (spinners_ > 0) expect(turn + spinLatency());
  if (launch_.plan->blocksPerCluster() > 1) expect(turn + clusterHop());

  if (isLongTurn) warm(std::min(horizon_, turn + 2 * lastTurnCycles_));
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
    if (const Cycle limit = std::min(now + lookahead_, horizon_); warp.op->kind == Op::Kind::Fixed) {
      uint32_t issued = 0;
      for (uint32_t before = ~0U; before != issued;) {
        before = issued;
#pragma clang loop unroll(full)
        for (uint32_t unit = 0; unit < kSchedulersPerSm; ++unit) issued += issueAlone(unit, limit) ? 1 : 0;
      }
      if (issued > 0) continue;
    }
    if (warp.op != &kFetch) {
      if (warp.op->kind != Op::Kind::AwaitEvent || !holdsForEvent(index)) issue(index, now);
      continue;
    }
    const bool needsTurn = warp.state == WarpState::NeedsTurn;
    if (needsTurn && now > turn) break;
    if (fetch(index, now, needsTurn)) enterBlock(index, now);
  }
  isRunning_ = false;
  lastTurnCycles_ = now < horizon_ ? std::max(now, turn) - turn : Quantum::kLongest;
  return now;
}

}  // namespace tilegauge::gpu
