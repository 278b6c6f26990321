#include "models/gpu/spec/ptxas/cost.h"

#include <array>

namespace tilegauge::gpu::ptxas {
namespace {

using Kind = Op::Kind;

/// Integer multiplies share the FMA lanes, but get only half of them where those are doubled.
Pipe multiplyPipe(const Spec& spec) {
  return spec.fp32Interval < spec.integerInterval ? Pipe::Multiply : Pipe::Fp32;
}

uint32_t plannedLatency(const Spec& spec, ptx::Space space) {
  if (space == ptx::Space::Shared) return spec.sharedLatency;
  return space == ptx::Space::Const || space == ptx::Space::Param ? spec.constantLatency : spec.l2Latency;
}

}  // namespace

Cost costOf(const Spec& spec, const Node& node) {
  const ptx::Space space = node.instruction->memory.space;
  switch (node.unit) {
    case Unit::Fp32: return {Kind::Fixed, Pipe::Fp32, spec.fp32Interval, spec.fp32Latency};
    case Unit::Fp64: return {Kind::Fixed, Pipe::Fp64, spec.fp64Interval, spec.fp64Latency};
    case Unit::Fp16: return {Kind::Fixed, Pipe::Fp16, spec.fp16Interval, spec.fp16Latency};
    case Unit::Logic:
    case Unit::Either: return {Kind::Fixed, Pipe::Integer, spec.integerInterval, spec.integerLatency};
    case Unit::Multiply: return {Kind::Fixed, multiplyPipe(spec), spec.integerInterval, spec.integerLatency};
    case Unit::Special: return {Kind::Delayed, Pipe::Special, spec.specialInterval, spec.specialLatency};
    case Unit::Constant: return {Kind::Delayed, Pipe::None, 0, spec.constantLatency};
    case Unit::Shuffle: return {Kind::Shuffle, Pipe::Memory, spec.lsuInterval, spec.shuffleLatency};
    case Unit::Load: return {Kind::Load, Pipe::Memory, spec.lsuInterval, plannedLatency(spec, space)};
    case Unit::Store: return {Kind::Store, Pipe::Memory, spec.lsuInterval};
    case Unit::Atomic: return {Kind::Atomic, Pipe::Memory, spec.lsuInterval, plannedLatency(spec, space)};
    case Unit::Fence: return {Kind::Fence};
    case Unit::Skip:
    case Unit::Branch: return {Kind::Branch};
    case Unit::Barrier: return {Kind::Barrier};
    case Unit::Sleep: return {Kind::Sleep};
    case Unit::Control: break;
  }
  return {};
}

void balancePipes(const Spec& spec, Nodes& nodes) {
  std::array<uint64_t, kPipes> load = {};
  for (const Node& node : nodes) {
    const Cost cost = costOf(spec, node);
    if (node.unit != Unit::Either) load[static_cast<size_t>(cost.pipe)] += cost.busy;
  }
  uint64_t& logic = load[static_cast<size_t>(Pipe::Integer)];
  uint64_t& multiply = load[static_cast<size_t>(multiplyPipe(spec))];
  for (Node& node : nodes) {
    if (node.unit != Unit::Either) continue;
    node.unit = logic <= multiply ? Unit::Logic : Unit::Multiply;
    (node.unit == Unit::Logic ? logic : multiply) += spec.integerInterval;
  }
}

}  // namespace tilegauge::gpu::ptxas
