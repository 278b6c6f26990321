#pragma once

#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"
#include "tests/compiler-bridge/tensor/compiled_function.h"

namespace tilegauge::compiler {

/// For an AIE array, which is npu1 unless the options name another.
class CompiledForAie : public CompiledFunction {
 public:
  explicit CompiledForAie(const std::string& text, const Options& options = {});

  /// With what the static rules found.
  sim::Outcome simulate() const override;

 private:
  std::vector<std::string> launchNames() const override;

  aie::Spec spec_;
  std::vector<aie::Configuration> designs_;
  Verdict verdict_;
};

}  // namespace tilegauge::compiler
