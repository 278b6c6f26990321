#include "tools/driver/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler-bridge/design.h"
#include "isa/aie/kernels/library.h"
#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/text.h"
#include "tools/driver/data/contents.h"
#include "tools/driver/plan/fusion.h"
#include "tools/driver/plan/signature.h"

namespace tilegauge::driver {
namespace {

/// Visits each name of a buffer, as a `std::string&` or a `const std::string&`.
template <typename Arguments, typename Visitor>
void visitPointers(Arguments& arguments, Visitor& visit) {
  for (auto& argument : arguments) {
    if (auto* pointer = std::get_if<Argument::Pointer>(&argument.value)) visit(pointer->buffer);
    if (auto* map = std::get_if<Argument::TensorMap>(&argument.value)) visit(map->buffer);
    if (auto* structure = std::get_if<Argument::Struct>(&argument.value))
      visitPointers(structure->fields, visit);
  }
}

template <typename AnyCall, typename Visitor>
void visitBuffers(AnyCall& call, Visitor visit) {
  visitPointers(call.arguments, visit);
  for (auto& [symbol, buffer] : call.launch.symbols) visit(buffer);
}

TensorType hintFrom(const compiler::Parameter& parameter) {
  return {parameter.type.element,
          parameter.unranked ? Shape{kDynamicSize, kDynamicSize} : parameter.type.shape};
}

class Binder {
 public:
  Binder(const Workload& workload, Plan& plan) : workload_(workload), plan_(plan) {
    for (const Declaration& buffer : workload.buffers) {
      declarations_[buffer.name.text] = &buffer;
      plan.names.insert(buffer.name.text);
      for (const auto* values : {&buffer.contents, &buffer.expect}) {
        if (*values && (*values)->kind == Values::Kind::File) plan.filesRead.push_back((*values)->path);
      }
    }
    for (const CallRequest& request : workload.calls) {
      for (const Word& result : request.results) plan.names.insert(result.text);
    }
    plan.choices = workload.choices;
    plan.kernels = workload.kernels;
    plan.rules = workload.rules;
  }

  void bind() {
    std::vector<Step> steps;
    for (const CallRequest& request : workload_.calls) {
      steps.push_back({{request.call}});
      steps.back().call.program = programIndex(request.program);
    }
    for (const Word& path : workload_.libraries) addLibrary(path);
    if (plan_.verdict.hasError()) return;
    checkKernelsOnly(workload_, steps, plan_);
    // A later call may give the type of a buffer that an earlier kernel takes.
    for (size_t i = 0; i < steps.size(); ++i) findEntry(workload_.calls[i], steps[i]);
    checkChoicesApply(steps);
    checkExternalsApply(steps);
    for (size_t i = 0; i < steps.size(); ++i) addStep(workload_.calls[i], std::move(steps[i]));
    for (const Declaration& buffer : workload_.buffers) addExpectation(buffer);
    bindFusions(workload_, plan_);
  }

 private:
  size_t programIndex(const Word& path) {
    const size_t index =
        std::ranges::find(plan_.programs, path.text, &ProgramFile::file) - plan_.programs.begin();
    if (index == plan_.programs.size()) plan_.programs.push_back(open(path));
    return index;
  }

  ProgramFile open(const Word& path) {
    plan_.filesRead.push_back(path.text);
    ProgramFile program = openProgram(path.text, readFile(path.text, mostBytesOf(path.text), path.location));
    if (program.mlir) plan_.verdict.append(program.mlir->verdict());
    return program;
  }

  void addLibrary(const Word& path) {
    static const std::set<std::string> foreign = {".o", ".a", ".c", ".cc", ".cpp", ".ll", ".bc", ".elf"};
    if (std::ranges::count(plan_.libraries, path.text, &ProgramFile::file) != 0) return;
    if (!foreign.contains(extensionOf(path.text)) && plan_.libraries.emplace_back(open(path)).mlir) return;
    throw InputError(path.location,
                     fmt::format("{} where 'link' needs MLIR with the functions' bodies; a stock "
                                 "kernel needs no file, and 'kernels' can give any other a cost",
                                 quote(path.text)));
  }

  void findEntry(const CallRequest& request, Step& step) {
    if (!plan_.programs[step.call.program].mlir) {
      if (request.results.empty()) return;
      throw InputError(request.results[0].location,
                       "a PTX kernel has no 'results'; declare the buffer, and pass it in 'args'");
    }
    step.entry = plan_.sourceOf(step).entry(step.call.entry, step.call.location);
    step.call.entry = step.entry->name;
    checkArity(request, *step.entry);
    for (size_t i = 0; i < step.call.arguments.size(); ++i) {
      if (const auto* pointer = std::get_if<Argument::Pointer>(&step.call.arguments[i].value)) {
        hints_.emplace(pointer->buffer, hintFrom(step.entry->parameters[i]));
      }
    }
    for (size_t i = 0; i < request.results.size(); ++i)
      hints_.emplace(request.results[i].text, hintFrom(step.entry->results[i]));
  }

  void checkChoicesApply(const std::vector<Step>& steps) const {
    const auto& [pipeline, tileSizes, stages, swizzle] = workload_.choices;
    if (pipeline.empty() && tileSizes.empty() && stages == 0 && swizzle == 0) return;
    if (std::ranges::any_of(steps, &Step::isFunction)) return;
    throw InputError({steps[0].call.location.file},
                     fmt::format("'compile' is for MLIR functions, and each call is of a {}; remove it",
                                 steps[0].isSequence() ? "design" : "kernel"));
  }

  void checkKernelNames() const {
    if (plan_.kernels.empty()) return;
    std::set<std::string> known;
    for (const auto* files : {&plan_.programs, &plan_.libraries}) {
      for (const ProgramFile& file : *files) {
        if (!file.mlir) continue;
        for (const std::string& name : compiler::functionNames(*file.mlir))
          known.insert({name, aie::withoutDigest(name)});
      }
    }
    for (const auto& [name, settings] : plan_.kernels) {
      if (known.contains(name)) continue;
      throw InputError(settings.location,
                       fmt::format("the design has no function {}; {}", quote(name),
                                   known.empty() ? "it has none"
                                                 : cureFor(name, {known.begin(), known.end()}, "functions")));
    }
  }

  void checkExternalsApply(const std::vector<Step>& steps) const {
    if (std::ranges::any_of(steps, &Step::isSequence)) {
      checkKernelNames();
      return;
    }
    const auto refuse = [](const Location& where, std::string_view key) {
      throw InputError(where, fmt::format("'{}' is for AIE designs, and no call is of one; remove it", key));
    };
    if (!workload_.libraries.empty()) refuse(workload_.libraries[0].location, "link");
    if (!workload_.kernels.empty()) refuse(workload_.kernels.begin()->second.location, "kernels");
  }

  const Buffer& buffer(const Word& name) {
    if (const auto made = plan_.buffers.find(name.text); made != plan_.buffers.end()) return made->second;
    if (!declarations_.contains(name.text)) {
      const std::string cure = plan_.names.contains(name.text)
                                   ? "it is the result of a call that has not run yet"
                                   : cureFor(name.text, {plan_.names.begin(), plan_.names.end()}, "buffers");
      throw InputError(name.location,
                       fmt::format("buffer {} is not declared in 'buffers'; {}", quote(name.text), cure));
    }
    const auto hint = hints_.contains(name.text) ? std::optional(hints_.at(name.text)) : std::nullopt;
    return plan_.buffers
        .emplace(name.text, makeBuffer(*declarations_.at(name.text), hint, plan_.verdict, plan_.defersFiles))
        .first->second;
  }

  void addStep(const CallRequest& request, Step unbound) {
    Step& step = plan_.steps.emplace_back(std::move(unbound));
    for (const BufferUse& use : request.uses) {
      const uint64_t elements = buffer(use.name).type.elements();
      if (static_cast<uint64_t>(use.offset) <= elements) continue;
      throw InputError(use.name.location,
                       fmt::format("offset {} is past the {} of buffer {}; offsets count elements, not bytes",
                                   use.offset, counted(elements, "element"), quote(use.name.text)));
    }
    if (!step.entry) return;
    for (size_t i = 0; i < step.call.arguments.size(); ++i) {
      step.call.arguments[i] =
          fitArgument(step.call.arguments[i], *step.entry, i, plan_.buffers, request.argumentPlaces[i]);
    }
    if (request.results.empty()) return;
    const std::vector<TensorType> types = resultTypes(step);
    for (size_t i = 0; i < types.size(); ++i) addResult(request.results[i], types[i], step);
  }

  std::vector<TensorType> resultTypes(const Step& step) {
    const ParameterView view(step, plan_.buffers);
    return compiler::resultTypes(plan_.sourceOf(step), step.call, plan_.buffers);
  }

  void addResult(const Word& name, const TensorType& type, Step& step) {
    hints_[name.text] = type;
    if (!declarations_.contains(name.text)) plan_.buffers.emplace(name.text, Buffer{type});
    const TensorType declared = buffer(name).type;
    if (declared.shape != type.shape || !holdSameBits(declared.element, type.element)) {
      throw InputError(name.location, fmt::format("buffer {} is {} where {} is needed for result {} of {}",
                                                  quote(name.text), toString(declared), toString(type),
                                                  step.results.size() + 1, quote(step.call.entry)));
    }
    if (buffersOf(step.call).contains(name.text)) retire(name.text);
    step.results.push_back(name.text);
  }

  /// In x = f(x) the function may still read the old x while it writes the new, so the old one is renamed.
  void retire(const std::string& name) {
    std::string older;
    int version = 0;
    do older = fmt::format("{}.{}", name, version++);
    while (plan_.buffers.contains(older) || plan_.names.contains(older));
    Buffer& current = plan_.buffers.at(name);
    plan_.buffers[older] = std::exchange(current, Buffer{current.type});
    for (Step& step : plan_.steps) {
      visitBuffers(step.call, [&](std::string& used) { used = used == name ? older : used; });
      std::ranges::replace(step.results, name, older);
    }
  }

  void addExpectation(const Declaration& declaration) {
    const TensorType& type = buffer(declaration.name).type;
    if (!declaration.expect && !declaration.rtol && !declaration.atol) return;
    Expectation& expectation = plan_.expectations[declaration.name.text];
    expectation = {.location = declaration.name.location, .rtol = declaration.rtol, .atol = declaration.atol};
    if (!declaration.expect) return;
    expectation.location = declaration.expect->location;
    expectation.values = makeExpected(declaration, type, plan_.verdict, plan_.defersFiles);
    expectation.source =
        declaration.expect->path.empty() ? "the values in the workload" : declaration.expect->path;
  }

  const Workload& workload_;
  Plan& plan_;
  std::map<std::string, const Declaration*> declarations_;
  /// The type that the first MLIR entry to take or give a buffer has for it.
  std::map<std::string, TensorType> hints_;
};

}  // namespace

void bindWorkload(const Workload& workload, Plan& plan) { Binder(workload, plan).bind(); }

std::set<std::string> buffersOf(const Call& call) {
  std::set<std::string> names;
  visitBuffers(call, [&](const std::string& name) { names.insert(name); });
  return names;
}

}  // namespace tilegauge::driver
