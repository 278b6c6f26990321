// The handlers of jumps, loops and requests.

#include <fmt/format.h>

#include "isa/base/error.h"
#include "isa/core/execution/execution.h"

namespace tilegauge::core {
namespace {

/// Programs count to 2^31 - 1, 2^32 - 1 or 2^63 - 1 where they mean "for ever".
constexpr uint64_t kEndlessTrips = (uint64_t{1} << 31) - 2;
constexpr uint64_t kMaxWeight = uint64_t{1} << 44;

BlockState& charged(const Step* step, Execution& execution) {
  auto& block = *static_cast<BlockState*>(step->state);
  execution.charge(block);
  return block;
}

void guessPath(const Step* step, Register lane, std::string_view purpose, Execution& execution) {
  const size_t block = static_cast<BlockState*>(step->state) - execution.blocks.data();
  execution.guess(*step->instruction, lane, purpose,
                  execution.sketch && execution.sketch->decidingBlocks[block]);
}

/// At the end of a trip: whether the core has to let the model run.
bool yields(const Step* step, bool mayRepeat, Execution& execution) {
  if (mayRepeat && execution.repetition.repeatsAt(step, execution)) {
    execution.stop(Request::Kind::Idle, *step->instruction);
    return true;
  }
  if (execution.steps < execution.lastStep) return false;
  execution.stop(Request::Kind::BudgetUsed, *step->instruction);
  return true;
}

/// Starts a trip of the loop whose trips end with this step.
[[gnu::noinline]] const Step* tryStrips(const Step* step, uint64_t* values, uint64_t* marks,
                                        Execution& execution) {
  const auto* block = static_cast<BlockState*>(step->state);
  execution.strips.run(block - execution.blocks.data(), execution);
  const bool isOver = step->instruction->opcode == Opcode::Next && execution.loops[step->a].remaining == 0;
  const Step* next = isOver ? step + 1 : block->target;
  TILEGAUGE_CONTINUE_AT(next);
}

template <bool kIsBackward>
const Step* jump(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  BlockState& block = charged(step, execution);
  if (kIsBackward && yields(step, true, execution)) return block.target;
  if (kIsBackward && --block.pace.pause == 0) [[clang::musttail]]
    return tryStrips(step, values, marks, execution);
  TILEGAUGE_CONTINUE_AT(block.target);
}

const Step* branch(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  BlockState& block = charged(step, execution);
  bool holds = values[step->a] != 0;
  if (marks[step->a] != 0) [[unlikely]] {
    guessPath(step, step->a, "a branch", execution);
    if (execution.hasFailed()) return step;
    // Taking each way in turn ends a loop, and gives a condition its average time.
    holds = block.lastGuess = !block.lastGuess;
  }
  const Step* target = holds ? step + 1 : block.target;
  TILEGAUGE_CONTINUE_AT(target);
}

uint64_t tripsOf(const Step* step, Execution& execution) {
  for (const Register bound : {step->a, step->b, step->c}) {
    if (execution.marks[bound] == 0) continue;
    guessPath(step, bound, "the number of a loop's trips", execution);
    return 1;
  }
  const Instruction& instruction = *step->instruction;
  const bool isUnsigned = execution.program.loops[instruction.detail].isUnsigned;
  const auto numberIn = [&](Register bound) -> __int128_t {
    if (isUnsigned) return step->form.from.mask(execution.values[bound]);
    return static_cast<int64_t>(execution.values[bound]);
  };
  const __int128_t distance = numberIn(step->b) - numberIn(step->a);
  const __int128_t stride = numberIn(step->c);
  if (distance <= 0) return 0;
  if (stride > 0) return static_cast<uint64_t>(distance - 1) / static_cast<uint64_t>(stride) + 1;
  execution.fail(instruction, "assertion",
                 fmt::format("a loop has the step {}, where a positive one is needed", stride));
  return 0;
}

/// Of a uniform loop, only the first and the last trip run. The first counts for all but the last.
template <bool kIsUniform>
const Step* enter(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const Step* exit = charged(step, execution).target;
  const uint64_t trips = tripsOf(step, execution);
  if (execution.hasFailed()) return step;
  if (trips == 0) TILEGAUGE_CONTINUE_AT(exit);
  const Instruction& instruction = *step->instruction;
  LoopState& loop = execution.loops[instruction.detail];
  loop = {trips, values[step->c], trips >= kEndlessTrips, execution.weight, loop.entries + execution.weight};
  execution.request.cycles += execution.costs.loops[instruction.detail] * execution.weight;
  if (instruction.result) {
    values[step->result] = values[step->a];
    marks[step->result] = computedFrom(marks[step->a]);
  }
  if (kIsUniform && trips > 2 && !loop.isEndless) {
    if (trips > kMaxWeight / execution.weight) {
      throw Unsupported(execution.program.locations[instruction.location],
                        fmt::format("a nest of loops may have {} trips", kMaxWeight));
    }
    execution.weight *= trips - 1;
    loop.stride *= trips - 1;
    loop.remaining = 2;
  }
  if (--static_cast<BlockState*>(exit[-1].state)->pace.pause == 0) [[clang::musttail]]
    return tryStrips(exit - 1, values, marks, execution);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

/// `a` is the loop's number, and the result its induction variable.
template <bool kHasInduction>
const Step* next(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  BlockState& block = charged(step, execution);
  const Step* body = block.target;
  LoopState& loop = execution.loops[step->a];
  execution.weight = loop.outerWeight;
  if (--loop.remaining == 0) TILEGAUGE_CONTINUE_AT(step + 1);
  if (kHasInduction) values[step->result] = step->form.to.wrap(values[step->result] + loop.stride);
  if (yields(step, !kHasInduction && loop.isEndless, execution)) return body;
  if (--block.pace.pause == 0) [[clang::musttail]]
    return tryStrips(step, values, marks, execution);
  TILEGAUGE_CONTINUE_AT(body);
}

const Step* end(const Step* step, uint64_t* /*values*/, uint64_t* /*marks*/, Execution& execution) {
  charged(step, execution);
  execution.stop(Request::Kind::End, *step->instruction);
  return step;
}

template <Request::Kind kKind>
const Step* useLock(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  charged(step, execution);
  execution.stop(kKind, *step->instruction);
  execution.request.lock = values[step->a];
  execution.request.value = static_cast<int64_t>(values[step->b]);
  if (marks[step->b] != 0) {
    execution.guess(*step->instruction, step->b, "a lock's value", true);
    execution.request.value = 1;
  }
  if (marks[step->a] != 0) execution.guess(*step->instruction, step->a, "the choice of a lock", true);
  return step + 1;
}

template <Request::Kind kKind>
const Step* usePort(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  charged(step, execution);
  const Instruction& instruction = *step->instruction;
  const Value value = kKind == Request::Kind::Put ? instruction.operands[0] : instruction.result;
  const size_t bytes = value.type.bytes();
  execution.data.resize(value.lanes * bytes);
  execution.undefined.assign(value.lanes * bytes, execution.sketch ? kComputed : 0);
  for (uint32_t lane = 0; kKind == Request::Kind::Put && lane < value.lanes; ++lane) {
    std::memcpy(&execution.data[lane * bytes], values + value.first + lane, bytes);
    std::memcpy(&execution.undefined[lane * bytes], marks + value.first + lane, bytes);
  }
  execution.stop(kKind, instruction);
  execution.request.port = static_cast<Port>(instruction.detail);
  execution.request.data = execution.data;
  execution.request.undefined = execution.undefined;
  return step + 1;
}

const Step* call(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  charged(step, execution);
  const Instruction& instruction = *step->instruction;
  const Call& call = execution.program.calls[instruction.detail];
  execution.stop(Request::Kind::Call, instruction);
  const auto known = [&](Value value, bool isAddress = true) -> uint64_t {
    if (marks[value.first] == 0)
      return value.type.isFloat() ? value.type.mask(values[value.first]) : values[value.first];
    execution.guess(instruction, value.first,
                    "an argument of @" + execution.program.externals[call.external].name, isAddress);
    return 0;
  };
  execution.arguments.clear();
  for (const auto& [value, offset] : call.arguments) {
    execution.arguments.push_back(
        offset ? ExternalArgument{static_cast<uint32_t>(known(value)), known(offset)}
               : ExternalArgument{.scalar = static_cast<int64_t>(known(value, false))});
  }
  execution.request.external = call.external;
  execution.request.arguments = execution.arguments;
  return step + 1;
}

void raise(const Instruction& instruction, Execution& execution) {
  const Fault& fault = execution.program.faults[instruction.detail];
  std::string message = fault.message;
  for (const Value& value : fault.values) {
    const size_t at = message.find("{}");
    if (at != std::string::npos)
      message.replace(at, 2, std::to_string(static_cast<int64_t>(execution.values[value.first])));
  }
  execution.fail(instruction, fault.rule, std::move(message));
}

const Step* require(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  if (marks[step->a] != 0) {
    execution.blameUndefined(*step->instruction, step->a, "an assertion");
  } else if (values[step->a] == 0) {
    raise(*step->instruction, execution);
  }
  if (execution.hasFailed()) return step;
  TILEGAUGE_CONTINUE_AT(step + 1);
}

const Step* setRounding(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  execution.setRounding(step->form.rounding);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

Handler handlerOf(const Step& step, uint32_t block, const Execution& execution) {
  const uint32_t detail = step.instruction->detail;
  switch (step.instruction->opcode) {
    case Opcode::Assert: return require;
    case Opcode::SetRounding: return setRounding;
    case Opcode::Acquire: return useLock<Request::Kind::Acquire>;
    case Opcode::AcquireGreaterEqual: return useLock<Request::Kind::AcquireGreaterEqual>;
    case Opcode::Release: return useLock<Request::Kind::Release>;
    case Opcode::Put: return usePort<Request::Kind::Put>;
    case Opcode::Get: return usePort<Request::Kind::Get>;
    case Opcode::Call: return call;
    case Opcode::Jump: return detail <= block ? jump<true> : jump<false>;
    case Opcode::Branch: return branch;
    case Opcode::Loop:
      return execution.sketch && execution.sketch->uniformLoops[detail] ? enter<true> : enter<false>;
    case Opcode::Next: return step.result != 0 ? next<true> : next<false>;
    default: return end;
  }
}

}  // namespace

void decodeControl(Step& step, uint32_t block, Execution& execution) {
  step.state = &execution.blocks[block];
  if (step.instruction->opcode == Opcode::Next) {
    step.a = step.instruction->detail;
    const Value induction = execution.program.blocks[execution.program.loops[step.a].body - 1].back().result;
    step.result = induction.first;
    step.form.to = induction.type;
  }
  step.run = handlerOf(step, block, execution);
}

void receive(const Instruction& get, Execution& execution) {
  const size_t bytes = get.result.type.bytes();
  for (uint32_t lane = 0; lane < get.result.lanes; ++lane) {
    uint64_t value = 0;
    uint64_t mark = 0;
    std::memcpy(&value, &execution.data[lane * bytes], bytes);
    std::memcpy(&mark, &execution.undefined[lane * bytes], bytes);
    execution.values[get.result.first + lane] = get.result.type.wrap(value);
    execution.marks[get.result.first + lane] = mark;
  }
}

}  // namespace tilegauge::core
