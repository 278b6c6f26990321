#include "models/gpu/engine/execution/matrix/warpgroup.h"

#include <algorithm>
#include <span>
#include <utility>

#include "models/gpu/engine/execution/gate.h"
#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

std::span<const Warp> membersOf(const Warp& warp) {
  const auto from = std::span(warp.block.warps).subspan(warpgroupOf(warp.index) * kWarpgroupWarps);
  return from.first(std::min<size_t>(from.size(), kWarpgroupWarps));
}

/// The latest group that a wait completes, or 0.
uint32_t groupAwaited(const Issue& issue) {
  const uint32_t committed = issue.warp.async->committedProducts;
  return committed - std::min(committed, issue.step.instruction->count);
}

/// Null unless the value is a register that a product still holds.
const HeldRegister* holderOf(const Issue& issue, const ptx::Value& value) {
  const std::vector<HeldRegister>& held = issue.frame.held;
  const bool isHeld = value.isRegister() && value.id < held.size() &&
                      held[value.id].group > issue.warp.async->awaitedProducts;
  return isHeld ? &held[value.id] : nullptr;
}

/// A register of 32 bits takes four slots.
auto everHeld(const Issue& issue, Operand operand) {
  auto& bits = issue.warp.async->everHeld;
  return bits[operand.index / 4 % bits.size()];
}

}  // namespace

uint32_t laggingWarps(const Issue& issue) {
  uint32_t lagging = 0;
  for (const Warp& member : membersOf(issue.warp))
    lagging |= uint32_t{member.async->committedProducts < groupAwaited(issue)}
               << (member.index % kWarpgroupWarps);
  return lagging;
}

void commitProducts(const Issue& issue) {
  Warp& warp = issue.warp;
  const uint32_t group = ++warp.async->committedProducts;
  if (warp.block.launch.checksValues) {
    const uint32_t warpgroup = warpgroupOf(warp.index);
    Knowledge& committed = warp.block.warpgroups[warpgroup].committed[group];
    if (committed.seen.isEmpty())
      committed = Knowledge::of({Channel::ofWarpgroup(warpgroup).key(warp.block.index), group + 1});
    committed |= pastOf(warp, warp.alive);
  }
  openGates(warp.block);
}

void awaitProducts(const Issue& issue) {
  Warp& warp = issue.warp;
  const uint32_t group = groupAwaited(issue);
  if (!warp.block.launch.checksValues || group <= warp.async->awaitedProducts) return;
  warp.async->awaitedProducts = group;
  warp.holdsAccumulators = warp.async->latestProducts > group;
  const uint32_t warpgroup = warpgroupOf(warp.index);
  std::map<uint32_t, Knowledge>& committed = warp.block.warpgroups[warpgroup].committed;
  warp.order.known |= committed.at(group);
  uint32_t awaitedByAll = group;
  for (const Warp& member : membersOf(warp))
    awaitedByAll = std::min(awaitedByAll, member.async->awaitedProducts);
  committed.erase(committed.begin(), committed.upper_bound(awaitedByAll));
}

void holdAccumulators(const Issue& issue) {
  WarpAsync& state = *issue.warp.async;
  state.latestProducts = state.committedProducts + 1;
  issue.warp.holdsAccumulators = true;
  issue.frame.held.resize(issue.frame.routine->registers.size());
  const HeldRegister holder = {state.latestProducts, issue.step.site};
  HeldRegister* held = issue.frame.held.data();
  bool isNew = false;
  for (const ptx::Value& result : issue.step.instruction->results) {
    if (result.isRegister()) isNew |= std::exchange(held[result.id], holder).group == 0;
  }
  for (const Operand result : isNew ? issue.step.results : std::span<const Operand>())
    everHeld(issue, result) = true;
}

void checkAccumulators(const Issue& issue) {
  const auto mayBeHeld = [&](Operand operand) { return operand.isRegister() && everHeld(issue, operand); };
  if (std::ranges::none_of(issue.step.sources, mayBeHeld) &&
      std::ranges::none_of(issue.step.results, mayBeHeld))
    return;
  const ptx::Instruction& instruction = *issue.step.instruction;
  // Products of one warp follow each other in the tensor core, so they may share accumulators.
  const bool isProduct = instruction.action == ptx::Action::MultiplyAsync;
  const HeldRegister* read = nullptr;
  for (size_t i = 0;
       i + (isProduct ? instruction.results.size() : 0) < instruction.sources.size() && read == nullptr; ++i)
    read = holderOf(issue, instruction.sources[i]);
  // A move between registers is only another name for the value, which ptxas removes.
  if (instruction.action == ptx::Action::Compute &&
      instruction.arithmetic.operation == ptx::Operation::Move &&
      std::ranges::all_of(instruction.sources, &ptx::Value::isRegister)) {
    const HeldRegister renamed = read != nullptr ? *read : HeldRegister();
    for (const ptx::Value& result : instruction.results) {
      if (result.isRegister() && result.id < issue.frame.held.size()) issue.frame.held[result.id] = renamed;
    }
    for (const Operand result : issue.step.results)
      everHeld(issue, result) = read != nullptr || everHeld(issue, result);
    return;
  }
  Reporter& reporter = issue.warp.block.launch.reporter;
  if (read != nullptr) reporter.touchesAccumulator(issue, read->site, false);
  if (read != nullptr || isProduct) return;
  for (const ptx::Value& result : instruction.results) {
    if (const HeldRegister* written = holderOf(issue, result))
      reporter.touchesAccumulator(issue, written->site, true);
  }
}

uint32_t missingRegisters(const Issue& issue) {
  const uint32_t available = issue.warp.async->registers + issue.warp.block.spareRegisters;
  return issue.step.instruction->count - std::min(available, issue.step.instruction->count);
}

void setRegisters(Warp& warp, uint32_t registers) {
  warp.block.spareRegisters += warp.async->registers - registers;
  warp.async->registers = registers;
  openGates(warp.block);
}

}  // namespace tilegauge::gpu
