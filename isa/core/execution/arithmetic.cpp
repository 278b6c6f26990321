// The handlers of the instructions that work on registers alone.

#include "isa/core/execution/execution.h"
#include "isa/core/semantics.h"

namespace tilegauge::core {
namespace {

const Step* compute(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const uint32_t lanes = step->instruction->result.lanes;
  semanticsOf(step->instruction->operation, step->form)
      .lanes(values + step->result, values + step->a, values + step->b, values + step->c, lanes, step->form);
  uint64_t* result = marks + step->result;
  const uint64_t* a = marks + step->a;
  const uint64_t* b = marks + step->b;
  const uint64_t* c = marks + step->c;
  for (size_t i = 0; i < lanes; ++i) result[i] = computedFrom(a[i] | b[i] | c[i]);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

const Step* reduce(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const auto combine = semanticsOf(step->instruction->operation, step->form).lanes;
  uint64_t* total = values + step->result;
  uint64_t mark = marks[step->a];
  *total = values[step->a];
  for (Register lane = step->b; lane < step->b + step->instruction->operands[1].lanes; ++lane) {
    combine(total, total, values + lane, total, 1, step->form);
    mark |= marks[lane];
  }
  marks[step->result] = computedFrom(mark);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

template <bool kIsScalar>
const Step* move(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const size_t lanes = kIsScalar ? 1 : step->instruction->result.lanes;
  const Type type = step->form.to;
  for (size_t i = 0; i < lanes; ++i) {
    values[step->result + i] = type.wrap(values[step->a + i]);
    marks[step->result + i] = marks[step->a + i];
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

/// A move between lanes of different widths.
const Step* repack(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const Type from = step->form.from;
  const Type to = step->form.to;
  const bool keepsBytes = from.bits % 8 == 0 && to.bits % 8 == 0;
  for (uint32_t lane = 0; lane < step->instruction->result.lanes; ++lane) {
    uint64_t value = 0;
    uint64_t mark = 0;
    for (uint32_t done = 0; done < to.bits;) {
      const uint32_t bit = lane * to.bits + done;
      const Register source = step->a + bit / from.bits;
      const uint32_t skipped = bit % from.bits;
      const Type piece = Type::integer(std::min(from.bits - skipped, to.bits - done));
      value |= piece.mask(values[source] >> skipped) << done;
      mark |= keepsBytes ? piece.mask(marks[source] >> skipped) << done : computedFrom(marks[source]);
      done += piece.bits;
    }
    values[step->result + lane] = to.wrap(value);
    marks[step->result + lane] = mark;
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

template <bool kIsScalar>
const Step* select(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const size_t lanes = kIsScalar ? 1 : step->instruction->result.lanes;
  const Step operands = *step;
  for (size_t i = 0; i < lanes; ++i) {
    // A bool's bits are all ones or all zeros.
    const uint64_t holds = values[operands.a + i];
    const auto chosen = [&](const uint64_t* file) {
      return (file[operands.b + i] & holds) | (file[operands.c + i] & ~holds);
    };
    values[operands.result + i] = chosen(values);
    marks[operands.result + i] = marks[operands.a + i] != 0 ? kComputedLane : chosen(marks);
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

const Step* shuffle(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  Register to = step->result;
  for (const Register from : execution.program.shuffles[step->instruction->detail]) {
    values[to] = values[from];
    marks[to++] = marks[from];
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

const Step* pick(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  const uint32_t lanes = step->instruction->result.lanes;
  const uint64_t index = values[step->a];
  const bool isDefined = marks[step->a] == 0 && index < step->instruction->operands[1].lanes / lanes;
  const Register from = step->b + (isDefined ? index * lanes : 0);
  for (uint32_t i = 0; i < lanes; ++i) {
    values[step->result + i] = values[from + i];
    marks[step->result + i] = isDefined ? marks[from + i] : kComputedLane;
  }
  TILEGAUGE_CONTINUE_AT(step + 1);
}

}  // namespace

void decodeArithmetic(Step& step) {
  const Instruction& instruction = *step.instruction;
  const bool isScalar = instruction.result.lanes == 1;
  switch (instruction.opcode) {
    case Opcode::Compute:
      if (!instruction.operands[1]) step.b = step.a;
      if (!instruction.operands[2]) step.c = step.a;
      step.run = isScalar ? semanticsOf(instruction.operation, step.form).scalar : compute;
      break;
    case Opcode::Reduce: step.run = reduce; break;
    case Opcode::Move:
      step.run = step.form.from.bits != step.form.to.bits ? repack : isScalar ? move<true> : move<false>;
      break;
    case Opcode::Select: step.run = isScalar ? select<true> : select<false>; break;
    default: step.run = instruction.opcode == Opcode::Shuffle ? shuffle : pick;
  }
}

}  // namespace tilegauge::core
