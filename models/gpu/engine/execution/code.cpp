#include "models/gpu/engine/execution/code.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/base/error.h"
#include "isa/ptx/analysis/live_ranges.h"
#include "isa/ptx/analysis/wait_loops.h"
#include "models/gpu/engine/execution/slots.h"

namespace tilegauge::gpu {
namespace {

using ptx::Action;
using ptx::Width;

constexpr uint64_t kFrameAlignment = 32;

uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

void chooseForm(Step& step) {
  const ptx::MemoryOperation& memory = step.instruction->memory;
  step.ownsResults = !step.guard && std::ranges::none_of(step.results, [](Operand result) {
    return result.bank == Operand::Bank::Register;
  });
  if (step.guard || step.results.size() != 1 || !step.movesValues) return;
  if (step.action == Action::Compute && step.sources.size() <= step.inputs.size()) {
    step.form = Step::Form::Simple;
  } else if (step.action == Action::Load && memory.space == ptx::Space::Param &&
             memory.semantics == ptx::Semantics::Weak && step.sources[0].bank == Operand::Bank::Constant) {
    step.form = Step::Form::Parameter;
  } else {
    return;
  }
  std::ranges::copy(step.sources, step.inputs.begin());
  step.output = step.results[0];
}

bool writesOnly(const ptx::Instruction& instruction) {
  return instruction.action == Action::Atomic && !instruction.memory.isCompareAndSwap;
}

}  // namespace

class Code::Linker {
 public:
  Linker(Code& code, const AddressOfSymbol& addressOf, const ptx::PathSlice* slice)
      : code_(code),
        kernel_(code.kernel),
        addressOf_(addressOf),
        slice_(slice),
        guesses_(findGuesses(kernel_)),
        variableOf_(kernel_.symbols.size()),
        segmentPolls_(kernel_.segments.size()) {}

  void run() {
    size_t operands = 0;
    for (const ptx::Instruction& instruction : kernel_.instructions)
      operands += instruction.results.size() + instruction.sources.size();
    // Steps point into it.
    code_.operands_.reserve(operands);
    code_.routines.resize(kernel_.routines.size());
    layOutFrames();
    for (size_t i = 0; i < kernel_.routines.size(); ++i) linkRoutine(kernel_.routines[i], code_.routines[i]);
    markPollingLoops();
    code_.hasObservers = std::ranges::any_of(
        code_.steps, [](const Step& step) { return step.observes && step.instruction->accessesMemory(); });
    if (!code_.hasObservers) relaxTurns();
  }

 private:
  void layOutFrames() {
    for (size_t id = 0; id < kernel_.symbols.size(); ++id) {
      const ptx::Symbol& symbol = kernel_.symbols[id];
      if (symbol.kind != ptx::Symbol::Kind::Frame) continue;
      const ptx::Variable& variable = *symbol.variable;
      CodeRoutine& routine = code_.routines[symbol.routine];
      const uint64_t offset = roundUp(routine.frameBytes, std::max<uint64_t>(variable.alignment, 8));
      if (variable.bytes > kMostFrameBytes || offset > kMostFrameBytes - variable.bytes) {
        throw Unsupported(kernel_.module->locate(variable.position),
                          fmt::format("a frame of more than {} bytes of local memory", kMostFrameBytes));
      }
      variableOf_[id] = routine.variables.size();
      routine.variables.push_back(
          {variable.name, static_cast<uint32_t>(offset), static_cast<uint32_t>(variable.bytes)});
      routine.frameBytes =
          offset + variable.bytes + (variable.space == ptx::Space::Local ? kFrameAlignment : 0);
    }
    for (CodeRoutine& routine : code_.routines)
      routine.frameBytes = roundUp(routine.frameBytes, kFrameAlignment);
  }

  Operand constant(uint64_t bits, Width width) {
    const auto [found, isNew] = constants_.try_emplace({bits, width}, code_.constants.size());
    if (isNew) {
      code_.constants.resize(found->second + slotsOf(width));
      auto* bytes = reinterpret_cast<std::byte*>(&code_.constants[found->second]);
      const size_t size = width == Width::Double ? 8 : 4;
      for (size_t at = 0; at < slotsOf(width) * sizeof(Slot); at += size)
        std::memcpy(bytes + at, &bits, size);
    }
    return {found->second, Operand::Bank::Constant, width};
  }

  Operand operandOf(const ptx::Value& value, const CodeRoutine& routine) {
    switch (value.kind) {
      case ptx::Value::Kind::None: return {.width = value.width};
      case ptx::Value::Kind::Register: return routine.registers[value.id];
      case ptx::Value::Kind::Immediate: return constant(value.bits, value.width);
      case ptx::Value::Kind::Symbol: break;
    }
    const ptx::Symbol& symbol = kernel_.symbols[value.id];
    if (symbol.kind == ptx::Symbol::Kind::Frame)
      return {variableOf_[value.id], Operand::Bank::Variable, value.width};
    return constant(addressOf_(symbol) + value.bits, value.width);
  }

  std::span<const Operand> operandsOf(const std::vector<ptx::Value>& values, const CodeRoutine& routine) {
    const size_t first = code_.operands_.size();
    for (const ptx::Value& value : values) code_.operands_.push_back(operandOf(value, routine));
    return std::span(code_.operands_).subspan(first);
  }

  void linkRoutine(const ptx::Routine& routine, CodeRoutine& out) {
    ptx::LiveRanges live = findLiveRanges(kernel_, routine, code_.flow_);
    const uint32_t slots = assignSlots(kernel_, routine, live.ranges, out);
    code_.temporaries.resize(std::max<size_t>(code_.temporaries.size(), slots));
    out.firstSegment = routine.firstSegment;
    out.liveIntoLoops = std::move(live.intoLoops);
    for (const ptx::Value& value : routine.parameters) out.parameters.push_back(operandOf(value, out));
    for (const ptx::Value& value : routine.results) out.results.push_back(operandOf(value, out));
    for (uint32_t index = routine.firstSegment; index < routine.endSegment; ++index)
      linkSegment(index, live.ranges, out);
  }

  void linkSegment(uint32_t index, const std::vector<ptx::LiveRange>& ranges, const CodeRoutine& routine) {
    const ptx::Segment& segment = kernel_.segments[index];
    CodeSegment out = {.firstStep = static_cast<uint32_t>(code_.steps.size()), .place = code_.flow_[index]};
    if (segment.isOrdered) {
      out.turn = kernel_.instructions[segment.first].accessesMemory() ? CodeSegment::Turn::InOrder
                                                                      : CodeSegment::Turn::OnTime;
    }
    for (uint32_t site = segment.first; site < segment.end; ++site) {
      const ptx::Instruction& instruction = kernel_.instructions[site];
      const bool movesValues = slice_ == nullptr || slice_->instructions[site];
      if (!instruction.isImplicit) ++out.instructions;
      if (!movesValues && instruction.action <= Action::AddressOf) continue;
      code_.steps.push_back({.compute = instruction.arithmetic.compute,
                             .modifiers = instruction.arithmetic.modifiers,
                             .action = instruction.action,
                             .movesValues = movesValues,
                             .isGuess = guesses_[site],
                             .guard = operandOf(instruction.guard, routine),
                             .guardFlip = instruction.guardNegated ? ptx::kAllLanes : 0,
                             .access = out.accesses,
                             .results = operandsOf(instruction.results, routine),
                             .sources = operandsOf(instruction.sources, routine),
                             .instruction = &instruction,
                             .site = site});
      Step& step = code_.steps.back();
      chooseForm(step);
      if (instruction.action >= Action::Multiply) noteTensorStep(site, index, out);
      if (!instruction.leavesRecord()) continue;
      ++out.accesses;
      step.bytes = instruction.memory.bytes();
      step.elementBits = bitsOf(instruction.memory.type);
      step.extendsSign = isSigned(instruction.memory.type);
      if (instruction.memory.semantics == ptx::Semantics::Weak && !instruction.testsMBarrier()) continue;

      forEachWritten(instruction, [&](uint32_t id) { step.observes |= ranges[id].isRead; });
      if (step.observes && instruction.accessesMemory()) segmentPolls_[index] = true;
    }
    out.endStep = code_.steps.size();
    code_.segments.push_back(out);
  }

  void noteTensorStep(uint32_t site, uint32_t segment, CodeSegment& out) {
    const ptx::Instruction& instruction = kernel_.instructions[site];
    const Action action = instruction.action;
    code_.isAsynchronous |=
        action >= Action::Copy || (action < Action::LoadMatrix && action != Action::Multiply);
    code_.hasClusterBarrier |= action >= Action::ArriveCluster;
    if (action == Action::Copy || action == Action::StoreAsync)
      code_.narrowestCopy = std::min(code_.narrowestCopy, instruction.memory.bytes());
    if (!instruction.isGate()) return;
    // Any other test of an mbarrier may fail, and a loop around it is a spin like any other.
    out.isGated = !instruction.testsMBarrier() || retriesUntilItPasses(kernel_, site);
    if (!out.isGated) segmentPolls_[segment] = true;
  }

  void markPollingLoops() {
    const auto calleesPoll = std::find(segmentPolls_.begin() + kernel_.routines[0].endSegment,
                                       segmentPolls_.end(), true) != segmentPolls_.end();
    std::vector<uint32_t> ranks;
    for (size_t i = 0; i < kernel_.segments.size(); ++i) {
      const bool calls = kernel_.instructions[kernel_.segments[i].end - 1].action == Action::Call;
      if (segmentPolls_[i] || (calls && calleesPoll)) ranks.push_back(code_.flow_[i].rank);
    }
    std::ranges::sort(ranks);
    for (CodeSegment& segment : code_.segments) {
      const auto next = std::ranges::lower_bound(ranks, segment.place.rank);
      segment.polls = next != ranks.end() && *next < segment.place.latch;
    }
  }

  /// Where no thread reads an atomic's result, none can tell in what order they happened.
  void relaxTurns() {
    for (size_t i = 0; i < kernel_.segments.size(); ++i) {
      if (writesOnly(kernel_.instructions[kernel_.segments[i].first]))
        code_.segments[i].turn = CodeSegment::Turn::Ahead;
    }
  }

  Code& code_;
  const ptx::Kernel& kernel_;
  const AddressOfSymbol& addressOf_;
  const ptx::PathSlice* slice_;
  std::vector<bool> guesses_;
  std::vector<uint32_t> variableOf_;
  std::vector<bool> segmentPolls_;
  std::map<std::pair<uint64_t, Width>, uint32_t> constants_;
};

Code::Code(const ptx::Kernel& kernel, const AddressOfSymbol& addressOf, const ptx::PathSlice* slice)
    : kernel(kernel), sink(slotsOf(Width::Double)), flow_(orderFlow(kernel)) {
  Linker(*this, addressOf, slice).run();
}

const std::vector<Operand>& Code::loopState(uint32_t header) {
  const auto [found, isNew] = loopStates_.try_emplace(header);
  if (isNew) {
    CodeRoutine& routine = routines[kernel.segments[header].routine];
    const std::vector<bool> decides = sliceLoop(kernel, flow_, header);
    for (const uint32_t id : routine.liveIntoLoops[header]) {
      if (decides[id]) found->second.push_back(routine.registers[id]);
    }
  }
  return found->second;
}

}  // namespace tilegauge::gpu
