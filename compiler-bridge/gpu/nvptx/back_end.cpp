#include "compiler-bridge/gpu/nvptx/back_end.h"

#include <fmt/format.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/ExecutionEngine/OptUtils.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Target/LLVMIR/Export.h>

#include <array>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/gpu/nvptx/widened_loads.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {

/// The bitcode of math/library.cu.
std::string_view mathLibrary();

namespace {

/// What the driver of a real card supplies.
constexpr std::array<llvm::StringRef, 4> kSystemCalls = {"vprintf", "__assertfail", "malloc", "free"};

/// Whether the module has instructions that only sm_90a has, and no later card.
bool needsHopper(const llvm::Module& module) {
  const auto isSpecific = [](llvm::StringRef text) {
    return text.contains("wgmma") || text.contains("setmaxnreg");
  };
  for (const llvm::Function& function : module) {
    if (function.isIntrinsic() && isSpecific(function.getName())) return true;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call && call->isInlineAsm() &&
          isSpecific(llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString()))
        return true;
    }
  }
  return false;
}

std::unique_ptr<llvm::TargetMachine> makeTarget(const llvm::Module& module, uint32_t computeCapability,
                                                Optimization optimization) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  // PTX for one of these runs on every later card.
  constexpr std::array<uint32_t, 6> kTargets = {90, 89, 86, 80, 75, 70};
  const auto* known = llvm::find_if(kTargets, [&](uint32_t target) { return target <= computeCapability; });
  if (known == kTargets.end()) {
    throw Unsupported(
        {}, fmt::format("the compiler needs compute capability 70 or more, not {}", computeCapability));
  }
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  const std::string chip =
      fmt::format("sm_{}{}", *known, computeCapability == 90 && needsHopper(module) ? "a" : "");
  std::string problem;
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(triple, problem)
          ->createTargetMachine(triple, chip, "+ptx80", {}, std::nullopt, std::nullopt,
                                optimization == Optimization::Full ? llvm::CodeGenOptLevel::Aggressive
                                                                   : llvm::CodeGenOptLevel::None));
}

void linkMathLibrary(llvm::Module& module) {
  auto library = llvm::cantFail(llvm::getLazyBitcodeModule({mathLibrary(), "math"}, module.getContext()));
  library->setDataLayout(module.getDataLayout());
  llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded,
                            [](llvm::Module& linked, const llvm::StringSet<>& names) {
                              for (llvm::GlobalObject& object : linked.global_objects()) {
                                if (object.isDeclaration() || !names.contains(object.getName())) continue;
                                object.setLinkage(llvm::GlobalValue::InternalLinkage);
                                object.setComdat(nullptr);
                              }
                            });
}

void inlineAllButKernels(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.getCallingConv() == llvm::CallingConv::PTX_Kernel) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    if (!function.hasFnAttribute(llvm::Attribute::NoInline))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void refuseExternals(const llvm::Module& module, mlir::Operation* source) {
  for (const llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty()) continue;
    if (llvm::is_contained(kSystemCalls, name)) continue;
    const auto uses = mlir::SymbolTable::getSymbolUses(mlir::StringAttr::get(source->getContext(), name),
                                                       &source->getRegion(0));
    unsupported(uses && !uses->empty() ? uses->begin()->getUser() : source,
                fmt::format("this needs the function {}, which has no body on the device", name.str()));
  }
}

}  // namespace

std::string translateToPtx(mlir::Operation* source, uint32_t computeCapability, Optimization optimization,
                           const ParameterBytes& bytes) {
  llvm::LLVMContext context;
  const Diagnostics diagnostics(source->getContext());
  const std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(source, context);
  if (!module) {
    const auto [location, text] = diagnostics.firstError(source, "LLVM does not take it");
    throw Unsupported(location, "cannot be lowered: " + text);
  }
  const auto target = makeTarget(*module, computeCapability, optimization);
  module->setTargetTriple(target->getTargetTriple());
  module->setDataLayout(target->createDataLayout());
  linkMathLibrary(*module);
  inlineAllButKernels(*module);
  refuseExternals(*module, source);
  const unsigned level = optimization == Optimization::Full ? 3 : 0;
  llvm::cantFail(mlir::makeOptimizingTransformer(level, 0, target.get())(module.get()));

  llvm::SmallString<0> ptx;
  llvm::raw_svector_ostream stream(ptx);
  CodeGenPasses passes(bytes);
  target->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  passes.run(*module);
  return std::string(ptx);
}

}  // namespace tilegauge::compiler
