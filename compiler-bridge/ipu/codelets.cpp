#include <fmt/format.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "compiler-bridge/core/lower.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/ipu/graph_module.h"
#include "isa/base/error.h"
#include "isa/core/dataflow.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
using mlir::func::FuncOp;

/// The arguments of a vertex's entry are its memories, in order. They are bound before its first op.
class WorkerHooks final : public CoreHooks {
 public:
  WorkerHooks(FuncOp entry, llvm::StringRef name) : entry_(entry), name_(name) {}

  bool bindOutside(mlir::Value, CoreLowering&) override { return false; }

  bool lower(mlir::Operation* op, CoreLowering& lowering) override {
    if (op != &entry_.front().front()) return false;
    for (const mlir::BlockArgument argument : entry_.getArguments()) {
      const unsigned number = argument.getArgNumber() + 1;
      const std::string role =
          number == entry_.getNumArguments() ? "the state" : fmt::format("field {}", number);
      lowering.bindMemory(argument,
                          lowering.builder().addMemory(fmt::format("{} of @{}", role, name_.str())));
    }
    return false;
  }

 private:
  FuncOp entry_;
  llvm::StringRef name_;
};

mlir::Value scalarFromWord(mlir::OpBuilder& builder, mlir::Value word, mlir::Type type) {
  const mlir::Location location = word.getLoc();
  if (type.isIndex()) return arith::IndexCastOp::create(builder, location, type, word);
  const unsigned width = type.getIntOrFloatBitWidth();
  if (width < 64) word = arith::TruncIOp::create(builder, location, builder.getIntegerType(width), word);
  return type.isInteger() ? word : arith::BitcastOp::create(builder, location, type, word);
}

/// Loads the state and calls the function. The call does not verify where the function states another layout
/// than the fields' dense one: a core inlines it, and takes sizes and strides from the operands.
FuncOp makeEntry(FuncOp function, const ipu::Codelet& codelet) {
  mlir::OpBuilder builder(function);
  const mlir::Location location = function.getLoc();
  const llvm::ArrayRef<mlir::Type> scalars = function.getArgumentTypes().drop_front(codelet.fields.size());
  const int64_t firstWord = codelet.isMulti ? 0 : 1;
  llvm::SmallVector<mlir::Type> memories;
  for (const auto& [field, type] : llvm::zip(codelet.fields, function.getArgumentTypes()))
    memories.push_back(mlir::MemRefType::get(field.type.shape, mlir::getElementTypeOrSelf(type)));
  memories.push_back(mlir::MemRefType::get({firstWord + std::ssize(scalars)}, builder.getI64Type()));

  auto entry = FuncOp::create(builder, location, "tilegauge.entry", builder.getFunctionType(memories, {}));
  builder.setInsertionPointToStart(entry.addEntryBlock());
  llvm::SmallVector<mlir::Value> operands(entry.getArguments().drop_back());
  for (const auto [i, type] : llvm::enumerate(scalars)) {
    const mlir::Value index = arith::ConstantIndexOp::create(builder, location, firstWord + i);
    const mlir::Value word =
        mlir::memref::LoadOp::create(builder, location, entry.getArguments().back(), index);
    operands.push_back(scalarFromWord(builder, word, type));
  }
  mlir::func::CallOp::create(builder, location, function, operands);
  mlir::func::ReturnOp::create(builder, location);
  return entry;
}

core::Program programOf(FuncOp function, const ipu::Codelet& codelet) {
  // Each lowering makes a table of its module's symbols, so a function that needs no other is lowered alone.
  const mlir::OwningOpRef<mlir::ModuleOp> alone = mlir::ModuleOp::create(function.getLoc());
  if (const auto uses = mlir::SymbolTable::getSymbolUses(function); uses && uses->empty()) {
    function = function.clone();
    alone.get().push_back(function);
  }
  const mlir::OwningOpRef<FuncOp> entry = makeEntry(function, codelet);
  WorkerHooks hooks(entry.get(), function.getName());
  core::Program program = lowerCore(entry.get().getBody(), hooks);
  if (!program.externals.empty()) {
    const core::External& external = program.externals.front();
    throw Unsupported(
        external.location,
        fmt::format("@{} has no body, and a worker can run only what is written out", external.name));
  }
  return program;
}

void findStoresToInputs(const ipu::Codelet& codelet, Verdict& verdict) {
  const core::Dataflow flow(*codelet.program);
  for (const core::Dataflow::Node& node : flow.nodes()) {
    for (const core::Dataflow::Use& use : node.uses) {
      // What might reach even the state is not known to reach anything.
      if (!use.isWrite || llvm::is_contained(use.memories, codelet.fields.size())) continue;
      const auto input = std::ranges::find_if(use.memories, [&](uint32_t memory) {
        return memory < codelet.fields.size() && codelet.fields[memory].direction == ipu::Direction::Input;
      });
      if (input == use.memories.end()) continue;
      Finding finding{"ipu.aliased-write",
                      Severity::Error,
                      fmt::format("this writes {}, which is an input; a vertex may write only its outputs",
                                  codelet.program->memories[*input]),
                      {codelet.program->locations[node.instruction->location], codelet.location}};
      finding.locations.back().note = "the vertex";
      const auto isSame = [&](const Finding& other) { return other.locations == finding.locations; };
      if (std::ranges::none_of(verdict.findings, isSame)) verdict.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace

void addPrograms(GraphModule& module) {
  const auto lacksProgram = [](const ipu::Codelet& codelet) {
    return !codelet.isLibrary && !codelet.program;
  };
  if (std::ranges::none_of(module.graph.codelets, lacksProgram)) return;
  module.functions->getContext()->loadDialect<arith::ArithDialect, mlir::memref::MemRefDialect>();
  const mlir::SymbolTable symbols(*module.functions);
  for (ipu::Codelet& codelet : module.graph.codelets) {
    if (!lacksProgram(codelet)) continue;
    codelet.program =
        std::make_shared<const core::Program>(programOf(symbols.lookup<FuncOp>(codelet.name), codelet));
    findStoresToInputs(codelet, module.graph.verdict);
  }
}

ipu::Graph lowerCodelets(GraphModule module) {
  addPrograms(module);
  return std::move(module.graph);
}

}  // namespace tilegauge::compiler
