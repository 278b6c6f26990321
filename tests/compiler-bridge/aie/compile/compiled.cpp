#include "tests/compiler-bridge/aie/compile/compiled.h"

#include "compiler-bridge/design.h"
#include "isa/base/machine_file.h"
#include "models/aie/engine/simulate.h"
#include "models/aie/spec/configure.h"

namespace tilegauge::compiler {

CompiledForAie::CompiledForAie(const std::string& text, const Options& options)
    : CompiledFunction(text, options),
      spec_(aie::readSpec(loadMachine(options.machine.empty() ? "npu1" : options.machine))) {
  for (aie::Design& design : compileForAie(source_, invocation_, spec_, choices_, executable_.buffers)) {
    verdict_.append(designs_.emplace_back(aie::configure(spec_, std::move(design))).verdict);
  }
}

sim::Outcome CompiledForAie::simulate() const {
  if (verdict_.hasError()) return {.verdict = verdict_, .finished = false};
  sim::Outcome outcome = aie::simulate(spec_, designs_, executable_.buffers, {});
  outcome.verdict.append(verdict_);
  return outcome;
}

std::vector<std::string> CompiledForAie::launchNames() const {
  std::vector<std::string> names;
  names.reserve(designs_.size());
  for (const aie::Configuration& configuration : designs_) names.push_back(configuration.design.name);
  return names;
}

}  // namespace tilegauge::compiler
