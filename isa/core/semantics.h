#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/core/step.h"

namespace tilegauge::core {

/// Two ways to run one operation.
struct Semantics {
  Handler scalar = nullptr;
  /// Computes values and no marks.
  void (*lanes)(uint64_t* result, const uint64_t* a, const uint64_t* b, const uint64_t* c, size_t count,
                Form form) = nullptr;
};

const Semantics& semanticsOf(Operation operation, Form form);

/// Of a Compute or a Reduce.
Form formOf(const Instruction& instruction);

/// Whether the core's mode decides how it rounds.
bool followsCoreRounding(const Instruction& instruction);

}  // namespace tilegauge::core
