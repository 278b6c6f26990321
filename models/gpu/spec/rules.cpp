#include "models/gpu/spec/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "isa/base/error.h"
#include "models/gpu/spec/arguments.h"
#include "models/gpu/spec/features.h"
#include "models/gpu/spec/tensor_map_argument.h"

namespace tilegauge::gpu {
namespace {

std::vector<const ptx::Function*> entriesOf(const ptx::Module& module) {
  std::vector<const ptx::Function*> entries;
  for (const ptx::Function& function : module.functions) {
    if (function.isEntry && function.hasBody) entries.push_back(&function);
  }
  if (entries.empty())
    throw InputError({module.file}, "the file has no .entry, so there is nothing to launch");
  return entries;
}

/// By its PTX name, or else by its name in C++.
const ptx::Function& findEntry(const ptx::Module& module, const Call& call) {
  const std::vector<const ptx::Function*> entries = entriesOf(module);
  std::vector<const ptx::Function*> matches;
  for (const ptx::Function* entry : entries) {
    if (entry->name == call.entry) return *entry;
    if (call.entry.empty() || readableName(entry->name) == call.entry) matches.push_back(entry);
  }
  if (matches.size() == 1) return *matches.front();
  std::string names;
  for (const ptx::Function* entry : matches.empty() ? entries : matches)
    names += (names.empty() ? "" : ", ") + entry->name;
  throw InputError(call.location,
                   matches.empty()
                       ? fmt::format("{} has no entry '{}' (it has {})", module.file, call.entry, names)
                       : fmt::format("\"entry\" must name one of the kernels of {}: {}", module.file, names));
}

void checkTarget(const Spec& spec, const ptx::Module& module, Verdict& verdict) {
  const bool isSpecific = module.targetSuffix == "a";
  if (module.target == spec.computeCapability || (module.target < spec.computeCapability && !isSpecific))
    return;
  verdict.findings.push_back(
      {"gpu.target",
       Severity::Warning,
       fmt::format("this is PTX for sm_{}{}, which a real {} (sm_{}) would not load; it is run as if it did",
                   module.target, module.targetSuffix, spec.name, spec.computeCapability),
       {module.locate(module.targetPosition)}});
}

void checkCapacity(const Spec& spec, const Executable& executable, Plan& plan) {
  double total = 0;
  std::pair<uint64_t, std::string> largest;
  const auto count = [&](uint64_t bytes, const std::string& name) {
    total += static_cast<double>(bytes);
    if (bytes > largest.first) largest = {bytes, name};
  };
  for (const auto& [name, buffer] : executable.buffers) count(buffer.type.bytes(), name);
  for (const auto& module : plan.modules) {
    for (const ptx::Variable& variable : module->variables) {
      if (variable.space != ptx::Space::Shared) count(variable.bytes, variable.name);
    }
  }
  if (total <= static_cast<double>(spec.memoryBytes)) return;
  plan.verdict.findings.push_back(
      {"out-of-memory",
       Severity::Error,
       fmt::format("the buffers need {:.0f} bytes where {} has {}; the largest is '{}', with {}", total,
                   spec.name, spec.memoryBytes, largest.second, largest.first),
       {executable.calls.empty() ? Location{plan.modules.front()->file}
                                 : executable.calls.front().location}});
}

/// Equal launches share one plan, and so one machine code, however many calls there are.
class LaunchPlans {
 public:
  explicit LaunchPlans(const Spec& spec) : spec_(spec) {}

  LaunchPlan of(const std::shared_ptr<const ptx::Kernel>& kernel, const Call& call, Verdict& verdict) {
    const Launch& launch = call.launch;
    const Key key = {kernel.get(),   launch.grid,        launch.block,    launch.range,
                     launch.cluster, launch.sharedBytes, launch.registers};
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    const size_t remarks = verdict.findings.size() + verdict.notChecked.size();
    LaunchPlan plan = planLaunch(spec_, kernel, call, verdict);
    // Each call gets its own remarks.
    if (remarks == verdict.findings.size() + verdict.notChecked.size()) known_.emplace(key, plan);
    return plan;
  }

 private:
  using Given = std::optional<Extent>;
  using Key = std::tuple<const ptx::Kernel*, Given, Given, Given, Given, uint64_t, std::optional<uint32_t>>;

  const Spec& spec_;
  std::map<Key, LaunchPlan> known_;
};

}  // namespace

Plan planExecutable(const Spec& spec, const Executable& executable) {
  Plan plan;
  // A compiled function that is called again brings its program again.
  std::map<std::pair<std::string_view, std::string_view>, const ptx::Module*> byText;
  std::vector<const ptx::Module*> moduleOf;
  for (const Program& program : executable.programs) {
    const auto [found, isNew] = byText.try_emplace({program.file, program.text});
    if (isNew) {
      plan.modules.push_back(std::make_unique<ptx::Module>(ptx::parseModule(program.text, program.file)));
      found->second = plan.modules.back().get();
    }
    const ptx::Module& module = *moduleOf.emplace_back(found->second);
    if (!isNew) continue;
    checkTarget(spec, module, plan.verdict);
    if (!executable.calls.empty()) continue;
    for (const ptx::Function* entry : entriesOf(module))
      checkFeatures(spec, decodeKernel(module, *entry), plan.verdict);
  }

  std::map<const ptx::Function*, std::shared_ptr<const ptx::Kernel>> kernels;
  LaunchPlans plans(spec);
  for (const Call& call : executable.calls) {
    const ptx::Module& module = *moduleOf.at(call.program);
    const ptx::Function& entry = findEntry(module, call);
    auto& kernel = kernels[&entry];
    if (kernel == nullptr) {
      kernel = std::make_shared<ptx::Kernel>(decodeKernel(module, entry));
      checkFeatures(spec, *kernel, plan.verdict);
    }
    packArguments(entry, call, executable.buffers, [](const std::string&) { return 0; });
    checkTensorMaps(call, executable.buffers, plan.verdict);
    for (const auto& [name, buffer] : call.launch.symbols) findSymbol(module, name, call, executable.buffers);
    plan.launches.push_back(plans.of(kernel, call, plan.verdict));
  }
  if (!plan.modules.empty()) checkCapacity(spec, executable, plan);
  return plan;
}

}  // namespace tilegauge::gpu
