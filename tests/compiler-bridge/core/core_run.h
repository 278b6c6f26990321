#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler-bridge/source.h"
#include "isa/core/interpreter.h"
#include "models/aie/spec/spec.h"
#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {

const aie::Spec& specOf(const std::string& machine);

/// The function @f as the program of one npu1 core, with a memory for each argument. A call of @acquire or
/// @release uses the lock that its argument numbers. In the text, %c0 to %c16 are those constants.
class CoreRun {
 public:
  explicit CoreRun(const std::string& text);

  /// Memories hold `contents`, where that has them, and are otherwise unwritten.
  void start(const std::vector<Tensor>& contents = {}, bool hasValues = true,
             numeric::Rounding rounding = numeric::Rounding::NearestEven);
  const core::Request& resume(uint64_t budget = 1'000'000);
  /// Grants every request until the core ends, faults or is idle.
  const core::Request& finish();

  template <typename T>
  std::vector<T> values(size_t memory) const {
    return valuesOf<T>(memories[memory]);
  }

  Source source;
  core::Program program;
  core::Costs costs;
  std::vector<Tensor> memories;
  std::vector<std::vector<uint8_t>> marks;
  std::optional<core::Interpreter> interpreter;
  uint64_t cycles = 0;
  std::vector<core::SitedTouch> touches;
};

/// The function @f with that signature and body. The body starts on line 2.
std::string function(const std::string& arguments, const std::string& body);

/// Seeded: integers of the whole range, or floats from -4 to 4 in steps of a quarter.
Tensor randomTensor(const TensorType& type, uint64_t seed);

}  // namespace tilegauge::compiler::test
