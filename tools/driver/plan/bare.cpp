#include "tools/driver/plan/bare.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/text.h"
#include "isa/ptx/kernel/kernel.h"
#include "tools/driver/driver.h"
#include "tools/driver/workload/writer.h"

namespace tilegauge::driver {
namespace {

using Kind = compiler::Parameter::Kind;

/// What a skeleton has where the user must fill in a size.
constexpr int64_t kSomeSize = 256;
constexpr std::string_view kKernelNeeds =
    R"(needs a workload, whose "calls" give its "grid", "block" and "args")";

/// A workload of one call, as a start for the user's.
class Sketch {
 public:
  Sketch(const std::string& file, const std::string& entry, const Location& location)
      : request_{{file, location}, {.entry = entry, .location = location}} {}

  void addBuffer(TensorType type) {
    std::ranges::replace(type.shape, kDynamicSize, kSomeSize);
    const Word name{fmt::format("arg{}", request_.call.arguments.size()), request_.call.location};
    buffers_.push_back(
        {name, type.element, type.shape, Values{.kind = Values::Kind::Random, .isPositive = true}});
    request_.uses.push_back({name});
    add({Argument::Pointer{name.text}});
  }

  void add(Argument argument) {
    request_.call.arguments.push_back(std::move(argument));
    request_.argumentPlaces.push_back(request_.call.location);
  }

  void addScalar(ElementType type) { add({Argument::Scalar{type, *bitsOf(type, 1)}}); }
  void addResult() {
    request_.results.push_back({fmt::format("result{}", request_.results.size()), request_.call.location});
  }
  void leaveMachineOut() { namesMachine_ = true; }
  void launch(const Extent& block) { request_.call.launch = {Extent{1, 1, 1}, block}; }

  Workload workload() const { return {.buffers = buffers_, .calls = {request_}}; }

  [[noreturn]] void refuse(const std::string& why, const std::string& machine) const {
    Workload skeleton = workload();
    if (!machine.empty() || !namesMachine_) skeleton.machine = {machine.empty() ? "h100" : machine};
    throw NeedsWorkload(request_.call.location, why + "; here is a skeleton to fill in", toJson(skeleton));
  }

 private:
  CallRequest request_;
  std::vector<Declaration> buffers_;
  /// Whether the program does.
  bool namesMachine_ = false;
};

std::string severalEntries(const std::vector<std::string>& names) {
  return fmt::format(R"(a workload's "entry" must choose among the {} entries: {})", names.size(),
                     fmt::join(names, ", "));
}

std::vector<const ptx::Function*> kernelsOf(const ptx::Module& module) {
  std::vector<const ptx::Function*> kernels;
  for (const ptx::Function& function : module.functions) {
    if (function.isEntry && function.hasBody) kernels.push_back(&function);
  }
  if (kernels.empty())
    throw InputError({module.file}, "the program has no .entry, so there is no kernel to check or run");
  return kernels;
}

/// PTX does not say which parameters are pointers, so any of 64 bits is taken for one.
void addPtxParameter(const ptx::Variable& parameter, Sketch& sketch) {
  if (parameter.isArray) {
    const uint64_t fieldBytes = parameter.bytes % 4 == 0 ? 4 : 1;
    const Argument field{Argument::Scalar{fieldBytes == 4 ? ElementType::I32 : ElementType::I8}};
    sketch.add(
        {Argument::Struct{std::vector(std::min<uint64_t>(parameter.bytes / fieldBytes, kSomeSize), field)}});
  } else if (parameter.type == ptx::Type::F32 || parameter.type == ptx::Type::F64) {
    sketch.addScalar(parameter.type == ptx::Type::F32 ? ElementType::F32 : ElementType::F64);
  } else if (parameter.bytes == sizeof(uint64_t)) {
    sketch.addBuffer({ElementType::F32, {kSomeSize}});
  } else {
    sketch.add({Argument::Integer{parameter.bytes == 1 ? 1 : kSomeSize}});
  }
}

[[noreturn]] void refusePtx(const ProgramFile& program, const std::string& machine) {
  const ptx::Module module = ptx::parseModule(program.ptx, program.file);
  const ptx::Function& kernel = *kernelsOf(module).front();
  Sketch sketch(program.file, kernel.name, module.locate(kernel.position));
  for (const ptx::Variable& parameter : kernel.parameters) addPtxParameter(parameter, sketch);
  Extent block = {kSomeSize, 1, 1};
  for (const auto& [directive, sizes] : kernel.directives) {
    if (directive == "maxntid" || directive == "reqntid")
      std::copy_n(sizes.begin(), std::min(sizes.size(), block.size()), block.begin());
  }
  sketch.launch(block);
  sketch.refuse(fmt::format("kernel {} {}", quote(kernel.name), kKernelNeeds), machine);
}

/// Empty if seeded inputs are enough.
std::string whySeedsFallShort(const compiler::Entry& entry) {
  if (entry.kind == compiler::Entry::Kind::Kernel)
    return fmt::format("kernel {} {}", quote(entry.name), kKernelNeeds);
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const compiler::Parameter& parameter = entry.parameters[i];
    const bool isDynamic = parameter.unranked || std::ranges::count(parameter.type.shape, kDynamicSize) != 0;
    const bool isCount = parameter.kind == Kind::Scalar && !isFloat(parameter.type.element) &&
                         parameter.type.element != ElementType::I1;
    if (!isDynamic && !isCount) continue;
    return fmt::format("parameter {} of {} {}, which a workload must give", i + 1, quote(entry.name),
                       isDynamic ? "has a dynamic size" : "is an integer");
  }
  return "";
}

}  // namespace

Workload seededWorkload(const ProgramFile& program, const std::string& machine) {
  if (!program.mlir) refusePtx(program, machine);
  compiler::Entry entry;
  std::string obstacle;
  try {
    entry = program.mlir->entry("", {program.file});
    obstacle = whySeedsFallShort(entry);
  } catch (const InputError&) {
    const std::vector<std::string> names = program.mlir->entryNames();
    if (names.size() < 2) throw;
    entry = program.mlir->entry(names.front(), {program.file});
    obstacle = severalEntries(names);
  }
  Sketch sketch(program.file, entry.name, entry.location);
  for (const compiler::Parameter& parameter : entry.parameters) {
    if (parameter.kind == Kind::Scalar) {
      sketch.addScalar(parameter.type.element);
    } else {
      sketch.addBuffer(parameter.type);
    }
  }
  for (size_t i = 0; i < entry.results.size(); ++i) sketch.addResult();
  if (entry.kind == compiler::Entry::Kind::Kernel) sketch.launch({kSomeSize, 1, 1});
  if (entry.kind == compiler::Entry::Kind::Sequence) sketch.leaveMachineOut();
  if (!obstacle.empty()) sketch.refuse(obstacle, machine);
  return sketch.workload();
}

void decodeKernels(const ProgramFile& program) {
  const ptx::Module module = ptx::parseModule(program.ptx, program.file);
  for (const ptx::Function* kernel : kernelsOf(module)) ptx::decodeKernel(module, *kernel);
}

}  // namespace tilegauge::driver
