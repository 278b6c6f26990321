// The part of an SM that starts products and copies, and waits for them.
#include <algorithm>
#include <bit>

#include "models/gpu/engine/timing/multiprocessor.h"

namespace tilegauge::gpu {
namespace {

uint64_t passesOf(uint64_t bytes) { return (bytes + kLineBytes - 1) / kLineBytes; }

uint64_t bytesOf(std::span<const LineAccess> lines) {
  uint64_t sectors = 0;
  for (const LineAccess line : lines) sectors += std::popcount(line.sectors);
  return sectors * kSectorBytes;
}

}  // namespace

void Multiprocessor::issueProduct(uint32_t index, const Op& op, Cycle now, LoadStoreUnit::Outcome& outcome) {
  TensorCore& core = tensorCores_[index % kSchedulersPerSm];
  const Cycle start = std::max(now, core.idleAt());
  if (op.kind == Op::Kind::Multiply) {
    core.multiply(now, op.operand);
    warps_[index].ready = {start + op.stall, Reason::TensorPipe};
    outcome.pipeFree = {core.idleAt(), Reason::TensorPipe};
  } else {
    launch_.tally.sharedPasses += op.bytes;
    const Cycle end = core.enqueue(now, op.operand, banks_.readOperands(now, op.bytes));
    groupsOf(index, Group::Products).add({end + spec_.wgmmaLatency, Reason::Wgmma});
    outcome.pipeFree = std::max(outcome.pipeFree, core.roomAt());
  }
  if (recording_ != nullptr) recording_->multiply(index % kSchedulersPerSm, &op - ops_, start, core.idleAt());
}

void Multiprocessor::issueAsync(uint32_t index, const Op& op, Cycle now, LoadStoreUnit::Outcome& outcome) {
  Warp& warp = warps_[index];
  const Access access =
      op.operand == Op::kNoAccess ? Access{.lanes = ptx::kWarpSize} : warp.cursor.accessOf(op);
  if (access.lanes == 0) return;
  outcome.ready = {now + spec_.sharedLatency, Reason::MBarrier};
  switch (op.kind) {
    case Op::Kind::Copy:
      outcome = loadStore_.access(index % kSchedulersPerSm, op, access, warp.cursor.lines(), now);
      groupsOf(index, Group::Copies).add(chargeCopy(outcome.ready, Reason::AsyncCopy));
      break;
    case Op::Kind::Commit:
      groupsOf(index, op.group).commit();
      if (op.group == Group::Bulk) groupsOf(index, Group::BulkReads).commit();
      break;
    case Op::Kind::AwaitGroups:
      warp.ready = std::max(warp.ready, groupsOf(index, op.group).doneBut(op.pending));
      break;
    case Op::Kind::Signal: signal(index, access, {now, Reason::MBarrier}); break;
    case Op::Kind::SignalAfterCopies:
      signal(index, access, std::max(Ready(now, Reason::MBarrier), groupsOf(index, Group::Copies).all()));
      break;
    case Op::Kind::SignalCluster: {
      const Cycle released = op.hasDeviceScope ? std::max(now, warp.storesDoneAt) : now;
      for (const Signal& step : warp.cursor.signalsOf(access))
        blockOf(index).cluster->events.step(step.event, {released + spec_.clusterLatency, Reason::Cluster});
      break;
    }
    case Op::Kind::AwaitEvent:
      for (const Signal& wait : warp.cursor.signalsOf(access))
        warp.ready = std::max(warp.ready, blockOf(index).cluster->events.completedAt(wait));
      break;
    default: issueBulkCopy(index, op, access, now); break;
  }
}

void Multiprocessor::issueBulkCopy(uint32_t index, const Op& op, const Access& access, Cycle now) {
  Warp& warp = warps_[index];
  warp.ready = std::max(warp.ready, Ready(now + access.lanes * spec_.tmaInterval, Reason::Tma));
  if (access.space == ptx::Space::Shared) {
    uint32_t bytes = 0;
    for (const Signal& step : warp.cursor.signalsOf(access)) bytes += step.bytes;
    useBanks(bytes);
    const Ready sent = copyEngine_.copyToCluster(bytes, now);
    if (recording_ != nullptr) recording_->copy(&op - ops_, now, sent.at(), bytes);
    signal(index, access, sent);
    return;
  }
  const std::span lines(warp.cursor.lines() + access.firstLine, access.lineCount);
  const CopyEngine::Outcome copied = copyEngine_.copy(op, lines, now);
  if (recording_ != nullptr) recording_->copy(&op - ops_, now, copied.done.at(), bytesOf(lines));
  if (op.kind == Op::Kind::BulkPrefetch) return;
  if (op.kind == Op::Kind::BulkLoad) {
    signal(index, access, copied.done);
    return;
  }
  useBanks(bytesOf(lines));
  groupsOf(index, Group::BulkReads).add(copied.read);
  groupsOf(index, Group::Bulk).add(copied.done);
  warp.storesSentAt = port_.storesSentAt();
}

void Multiprocessor::useBanks(uint64_t bytes) {
  banks_.addOthers(passesOf(bytes));
  launch_.tally.sharedPasses += passesOf(bytes);
}

void Multiprocessor::signal(uint32_t index, const Access& access, Ready at) {
  const Block& block = blockOf(index);
  for (const Signal& step : warps_[index].cursor.signalsOf(access)) {
    block.cluster->sms.at(step.rank)->useBanks(step.bytes);
    Ready arrives = at.after(spec_.mbarrierLatency);
    if (step.rank != block.rank) {
      arrives = arrives.after(clusterHop());
      if (at.why() == Reason::MBarrier) arrives = {arrives.at(), Reason::Cluster};
    }
    block.cluster->events.step(step.event, arrives);
  }
}

bool Multiprocessor::holdsForEvent(uint32_t index) {
  const Warp& warp = warps_[index];
  Events& events = blockOf(index).cluster->events;
  for (const Signal& wait : warp.cursor.signalsOf(warp.cursor.accessOf(*warp.op))) {
    if (events.isComplete(wait)) continue;
    events.await(wait, [this, index](Ready at) { release(index, at); });
    schedulerOf(index).withdraw(slotOf(index));
    return true;
  }
  return false;
}

}  // namespace tilegauge::gpu
