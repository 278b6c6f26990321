#include <fmt/format.h>

#include "compiler-bridge/aie/amdaie/to_aie.h"
#include "compiler-bridge/aie/matmul/matmul.h"
#include "compiler-bridge/aie/tiling/contraction.h"
#include "compiler-bridge/aie/tiling/flatten.h"
#include "compiler-bridge/aie/tiling/run_nest.h"
#include "compiler-bridge/aie/tiling/updates.h"
#include "compiler-bridge/aie_compiler.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/parsed.h"
#include "compiler-bridge/tensor/bound_function.h"
#include "compiler-bridge/tensor/memo.h"
#include "compiler-bridge/tensor/nests/gathers.h"
#include "compiler-bridge/tensor/schedule.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

/// A design that is kept takes many times the bytes of its key.
constexpr size_t kMostKeyBytes = size_t{2} << 20;

FusionCosts costsFor(const Choices& choices) {
  // A design has one loop nest.
  FusionCosts costs{.longestRow = 0, .joinsLoops = false};
  // What a user chose for products holds for the smallest too.
  if (!choices.tileSizes.empty() || choices.stages != 0) costs.leastContraction = 1;
  return costs;
}

std::string textOf(mlir::ModuleOp module) { return printed(*module.getOperation()) + "\n"; }

/// One invocation on its way from linalg to programs of `amdaie` ops.
class Lowering : DispatchSink {
 public:
  Lowering(const Source& source, const Invocation& invocation, const aie::Spec& spec, const Choices& choices,
           Buffers& buffers)
      : spec_(spec),
        choices_(choices),
        where_(invocation.call.location),
        placement_(buffers, Placement::Reuse::Fixed) {
    checkAieChoices(choices, where_);
    const FusionCosts costs = costsFor(choices);
    bound_ = bindFunction(source, invocation, buffers, placement_, [&](mlir::func::FuncOp function) {
      return flattenControlFlow(function, costs, spec);
    });
    sweepLargeGathers(bound_.function.front());
    partition_ = partition(bound_.function, bound_.written, costs);
  }

  std::string printLinalg() {
    annotate(partition_);
    return textOf(*bound_.module);
  }

  void buildDesigns(Array::Sink sink) {
    array_.emplace(bound_.function, spec_, partition_.stored, placement_, std::move(sink));
    schedule(bound_.function, partition_, bound_.results, placement_, *this);
  }

 private:
  void run(const Dispatch& dispatch) override {
    if (dispatch.pattern >= Pattern::Scatter) return runUpdate(*array_, dispatch.root());
    Members members(*array_, dispatch);
    if (dispatch.pattern == Pattern::Contraction)
      runOnMatrixUnit(*array_, dispatch, members, choices_, where_);
    members.finish();
  }

  void copy(const Place& from, const Place& to, mlir::Location location) override {
    runCopy(*array_, from, to, location);
  }

  const aie::Spec& spec_;
  const Choices& choices_;
  Location where_;
  Placement placement_;
  BoundFunction bound_;
  Partition partition_;
  std::optional<Array> array_;
};

void append(Executable& executable, const std::string& file, std::string text, Call call) {
  call.program = executable.programs.size();
  executable.programs.push_back({file, std::move(text)});
  executable.calls.push_back(std::move(call));
}

/// A design that the user wrote has only the stages from its own on.
std::string printDesign(const Source& source, const Call& call, const aie::Spec& spec, AieStage stage) {
  auto amdaie = dyn_cast<mlir::func::FuncOp>(findEntry(source, call.entry, call.location).op);
  if (stage == (amdaie ? AieStage::Amdaie : AieStage::Aie)) return textOf(*source.parsed().module);
  if (stage == AieStage::Aie) return textOf(*lowerToAie(amdaie, spec));
  throw InputError(
      call.location,
      fmt::format("this program is at the level of {0}, and has no earlier stage; use --emit {0}",
                  amdaie ? "amdaie" : "aie"));
}

}  // namespace

std::vector<aie::Design> AieCompiler::compile(const Source& source, const Invocation& invocation,
                                              const Choices& choices, Buffers& buffers) {
  // An entry that is called once is not worth the keys.
  const bool repeats = !called_.emplace(&source, invocation.call.entry).second;
  const auto designOf = [&](const ArrayProgram& program) {
    if (!repeats) return lowerToDesign(program, spec_);
    const std::string key = bytecodeOf(program.module.get());
    if (!designs_.contains(key)) {
      if (keyBytes_ + key.size() > kMostKeyBytes) return lowerToDesign(program, spec_);
      keyBytes_ += key.size();
      designs_.emplace(key, lowerToDesign(program, spec_));
    }
    aie::Design design = designs_.at(key);
    for (auto [host, name] : llvm::zip(design.hostBuffers, program.buffers)) host.name = name;
    return design;
  };
  std::vector<aie::Design> designs;
  Lowering(source, invocation, spec_, choices, buffers)
      .buildDesigns(
          [&](const std::string&, const ArrayProgram& program) { designs.push_back(designOf(program)); });
  return designs;
}

std::vector<aie::Design> compileForAie(const Source& source, const Invocation& invocation,
                                       const aie::Spec& spec, const Choices& choices, Buffers& buffers) {
  return AieCompiler(spec).compile(source, invocation, choices, buffers);
}

void printAieStage(const Source& source, const Invocation& invocation, const aie::Spec& spec,
                   const Choices& choices, AieStage stage, Executable& executable) {
  const Call& call = invocation.call;
  const std::string& file = source.parsed().file;
  if (source.entry(call.entry, call.location).kind == Entry::Kind::Sequence) {
    return append(executable, file, printDesign(source, call, spec, stage), call);
  }
  Lowering lowering(source, invocation, spec, choices, executable.buffers);
  if (stage == AieStage::Linalg) return append(executable, file, lowering.printLinalg(), call);
  lowering.buildDesigns([&](const std::string& name, const ArrayProgram& program) {
    Call own{.entry = name, .location = call.location};
    for (const std::string& buffer : program.buffers) own.arguments.push_back({Argument::Pointer{buffer}});
    append(executable, name + ".mlir",
           stage == AieStage::Amdaie ? textOf(*program.module) : textOf(*lowerToAie(program, spec)),
           std::move(own));
  });
}

}  // namespace tilegauge::compiler
