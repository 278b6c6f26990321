#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/core/step.h"

namespace tilegauge::core {

/// Three ways to run one operation.
struct Semantics {
  Handler scalar = nullptr;
  /// These compute values and no marks. The lanes are taken in order, so a result may be the next one's
  /// operand.
  void (*lanes)(uint64_t* result, const uint64_t* a, const uint64_t* b, const uint64_t* c, size_t count,
                Form form) = nullptr;
  uint64_t (*lane)(uint64_t a, uint64_t b, uint64_t c, Form form) = nullptr;
};

template <auto kLane>
const Step* computeScalar(const Step* step, uint64_t* values, uint64_t* marks, Execution& execution) {
  values[step->result] = kLane(values[step->a], values[step->b], values[step->c], step->form);
  marks[step->result] = computedFrom(marks[step->a] | marks[step->b] | marks[step->c]);
  TILEGAUGE_CONTINUE_AT(step + 1);
}

template <auto kLane>
void computeLanes(uint64_t* result, const uint64_t* a, const uint64_t* b, const uint64_t* c, size_t count,
                  Form form) {
  for (size_t i = 0; i < count; ++i) result[i] = kLane(a[i], b[i], c[i], form);
}

/// Of the function that computes one lane.
template <auto kLane>
inline constexpr Semantics kSemantics{computeScalar<kLane>, computeLanes<kLane>, kLane};

const Semantics& semanticsOf(Operation operation, Form form);

/// Of a Compute or a Reduce.
Form formOf(const Instruction& instruction);

/// Whether the core's mode decides how it rounds.
bool followsCoreRounding(const Instruction& instruction);

}  // namespace tilegauge::core
