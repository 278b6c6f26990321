#pragma once

#include <cstdint>

#include "isa/core/memory.h"
#include "isa/core/program.h"

namespace tilegauge::core {

class Execution;
struct Step;

/// Executes a step and those that follow, until one stops the core. Returns the step to resume at. A
/// register's marks are those of its bytes.
using Handler = const Step* (*)(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution);

/// How a handler goes on.
#define TILEGAUGE_CONTINUE_AT(next) [[clang::musttail]] return (next)->run((next), values, marks, execution)

/// The types of an operation's first operand and of its result.
struct Form {
  Type from;
  Type to;
  numeric::Rounding rounding = numeric::Rounding::NearestEven;
};

/// An instruction, decoded.
struct Step {
  Handler run = nullptr;
  Register result = 0;
  Register a = 0;
  Register b = 0;
  Register c = 0;
  Form form;
  /// The handler's own.
  void* state = nullptr;
  const Instruction* instruction = nullptr;
};

inline constexpr uint64_t kComputedLane = 0x0101010101010101 * kComputed;

/// The marks of what is computed from lanes that have these.
constexpr uint64_t computedFrom(uint64_t marks) { return marks != 0 ? kComputedLane : 0; }

}  // namespace tilegauge::core
