#include "tests/compiler-bridge/gpu/compiled.h"

#include "isa/base/machine_file.h"
#include "models/gpu/engine/simulate.h"

namespace tilegauge::compiler {

Compiled::Compiled(const std::string& text, const Options& options)
    : CompiledFunction(text, options),
      spec_(gpu::readSpec(loadMachine(options.machine.empty() ? "a100" : options.machine))) {
  compileForGpu(source_, invocation_, spec_, choices_, executable_);
}

std::string Compiled::stage(Stage stage) const {
  return printStage(source_, invocation_, spec_, choices_, executable_.buffers, stage);
}

sim::Outcome Compiled::simulate() const { return gpu::simulate(spec_, executable_, {}); }

std::vector<std::string> Compiled::launchNames() const {
  std::vector<std::string> names;
  names.reserve(executable_.calls.size());
  for (const Call& call : executable_.calls) names.push_back(call.entry);
  return names;
}

}  // namespace tilegauge::compiler
