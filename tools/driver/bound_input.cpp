#include "tools/driver/bound_input.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "compiler-bridge/design.h"
#include "compiler-bridge/graph.h"
#include "isa/base/file.h"
#include "isa/base/machine_file.h"
#include "isa/base/text.h"
#include "tools/driver/plan/bare.h"
#include "tools/driver/rules/levels.h"

namespace tilegauge::driver {

BoundInput::BoundInput(Input input, Options chosen) : path(input.path), options(std::move(chosen)) {
  checkRuleNames(options.rules);
  plan.samples = options.samples;
  plan.defersFiles = options.defersFiles;
  if (!options.machine.empty()) open({options.machine, {"--machine"}}, "");
  if (!input.contents) {
    input.contents = readFile(path, mostBytesOf(path));
    plan.filesRead.push_back(path);
  }
  if (languageOf(path, *input.contents) == Language::Workload) {
    readAsWorkload(std::move(*input.contents), std::move(input.programs));
  } else {
    readAsProgram(std::move(*input.contents));
  }
  if (!target) openProgramsMachine();
  if (!options.settings.empty() && !plan.verdict.hasError()) requireTarget();
}

void BoundInput::open(const Word& name, const std::string& folder) {
  machine = loadMachine(name.text, options.settings, name.location, folder);
  target = makeTarget(machine, name.location);
  plan.filesRead.insert(plan.filesRead.end(), machine.files.begin(), machine.files.end());
  machineName_ = name;
  machineFolder_ = folder;
}

void BoundInput::apply(const std::vector<std::string>& settings) {
  requireTarget();
  options.settings = settings;
  open(machineName_, machineFolder_);
}

const Target& BoundInput::requireTarget() const {
  if (!target) {
    throw InputError({path}, fmt::format("no machine is named; give {}--machine one of {}",
                                         isBare ? "" : R"("machine" or )", fmt::join(machineNames(), ", ")));
  }
  for (const ProgramFile& program : plan.programs) {
    if (machine.family == "ipu" || !program.mlir || !compiler::isMappedToTiles(*program.mlir)) continue;
    throw Unsupported({program.file},
                      fmt::format("the `tile` and `ipu` dialects are not supported on machine {}; "
                                  "name an IPU with --machine",
                                  quote(machine.name)));
  }
  return *target;
}

void BoundInput::requireCalls() const {
  if (unbound_) std::rethrow_exception(unbound_);
}

/// An `aie.device` or a `target_device` names its own machine.
void BoundInput::openProgramsMachine() {
  std::optional<compiler::NamedDevice> first;
  for (const ProgramFile& program : plan.programs) {
    if (!program.mlir || program.mlir->verdict().hasError()) continue;
    const auto device = compiler::deviceOf(*program.mlir);
    if (!first) first = device;
    if (!first || !device || device->name == first->name) continue;
    throw InputError(device->location,
                     fmt::format(R"(this program is for {} and {} for {}; give "machine" or --machine)",
                                 quote(device->name), first->location.file, quote(first->name)));
  }
  if (first) open({first->name, first->location}, "");
}

void BoundInput::readAsWorkload(std::string bytes, std::map<std::string, std::string> programs) {
  const Workload workload = readWorkload(std::move(bytes), path, folderOf(path));
  if (!target && workload.machine) open(*workload.machine, workload.folder);
  options.rules.insert(workload.rules.begin(), workload.rules.end());
  for (const CallRequest& call : workload.calls) {
    auto given = programs.extract(call.program.text);
    if (given.empty()) continue;
    plan.filesRead.push_back(given.key());
    const ProgramFile& program =
        plan.programs.emplace_back(openProgram(given.key(), std::move(given.mapped())));
    if (program.mlir) plan.verdict.append(program.mlir->verdict());
  }
  bindWorkload(workload, plan);
}

void BoundInput::readAsProgram(std::string bytes) {
  isBare = true;
  const ProgramFile& program = plan.programs.emplace_back(openProgram(path, std::move(bytes)));
  if (program.mlir) plan.verdict = program.mlir->verdict();
  if (plan.verdict.hasError()) return;
  try {
    bindWorkload(seededWorkload(program, options.machine), plan);
  } catch (const Error&) {
    unbound_ = std::current_exception();
    plan.steps.clear();
    plan.buffers.clear();
  }
}

}  // namespace tilegauge::driver
