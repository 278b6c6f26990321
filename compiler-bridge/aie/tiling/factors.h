#pragma once

#include "compiler-bridge/tensor/contraction.h"

namespace tilegauge::compiler {

/// The two sides of a sum of products, in the narrowest type of the matrix unit that holds both exactly.
struct Factors {
  Type type;
  /// i32 or f32. The op's own sum may be narrower.
  Type sum;
  /// In the payload: of `type` if there is such a value, and otherwise to be converted to it.
  std::array<Value, 2> values;
  std::array<bool, 2> isUnsigned{};
};

std::optional<Factors> matchFactors(const Contraction& contraction);

}  // namespace tilegauge::compiler
