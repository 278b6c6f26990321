#include "compiler-bridge/gpu/nvptx/emit_ptx.h"

#include <fmt/format.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/isolate.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/frontend/storage.h"
#include "compiler-bridge/gpu/blocks/instructions.h"
#include "compiler-bridge/gpu/blocks/lower.h"
#include "compiler-bridge/gpu/nvptx/arithmetic.h"
#include "compiler-bridge/gpu/nvptx/collectives.h"
#include "compiler-bridge/gpu/nvptx/lower.h"
#include "compiler-bridge/tensor/memo.h"

namespace tilegauge::compiler {
namespace {

/// Of dynamic shared memory, as in CUDA.
constexpr int64_t kLeastSharedAlignment = 16;

constexpr std::string_view kToScalarLoops =
    "gpu.module(convert-linalg-to-loops,convert-vector-to-scf{full-unroll},math-expand-ops{ops=clampf},"
    "memref-expand,fold-memref-alias-ops,expand-strided-metadata,affine-expand-index-ops,lower-affine)";

constexpr std::string_view kToNvvm =
    "convert-nvgpu-to-nvvm,convert-scf-to-cf,convert-vector-to-llvm,"
    "gpu.module(convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv},convert-math-to-llvm),convert-nvvm-to-"
    "llvm,"
    "reconcile-unrealized-casts";

constexpr std::string_view kAddLineTables =
    "ensure-debug-info-scope-on-llvm-func{emission-kind=DebugDirectivesOnly}";

/// `.loc` holds one place, so each op keeps the first that it names, or else its predecessor's.
void flattenLocations(mlir::Operation* root) {
  mlir::LocationAttr last = root->getLoc();
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (const auto place = op->getLoc()->findInstanceOf<mlir::FileLineColRange>()) {
      last = mlir::FileLineColLoc::get(place.getFilename(), place.getStartLine(), place.getStartColumn());
    }
    op->setLoc(last);
  });
}

ParameterBytes parameterBytesOf(mlir::gpu::GPUModuleOp module) {
  ParameterBytes bytes;
  for (auto kernel : module.getOps<mlir::gpu::GPUFuncOp>()) {
    for (const mlir::Type type : kernel.getArgumentTypes()) {
      const auto memref = mlir::dyn_cast<mlir::MemRefType>(type);
      const bool isKnown = memref && memref.hasStaticShape() && memref.getElementType().isIntOrFloat();
      bytes[kernel.getName().str()].push_back(
          isKnown ? memref.getNumElements() * llvm::divideCeil(memref.getElementTypeBitWidth(), 8) : 0);
    }
  }
  return bytes;
}

void requireLowered(mlir::gpu::GPUModuleOp module) {
  mlir::Operation* left = nullptr;
  module.getBody()->walk([&](mlir::Operation* op) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    if (dialect == "llvm" || dialect == "nvvm") return;
    if (!left || mlir::isa<mlir::UnrealizedConversionCastOp>(left)) left = op;
  });
  if (left) unsupported(left, fmt::format("this {} cannot be lowered to PTX", printed(left->getName())));
}

}  // namespace

std::string lowerToPtx(mlir::gpu::GPUModuleOp original, uint32_t computeCapability,
                       Optimization optimization) {
  mlir::MLIRContext& context = *original.getContext();
  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerGPUDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);
  mlir::registerNVVMDialectTranslation(context);

  mlir::OwningOpRef<mlir::ModuleOp> container = mlir::ModuleOp::create(original.getLoc());
  mlir::gpu::GPUModuleOp module = original.clone();
  module.removeTargetsAttr();
  container->push_back(module);
  stripSigns(module);
  const int64_t sharedAlignment = lowerBlocks(module, computeCapability, optimization);
  const ParameterBytes bytes = parameterBytesOf(module);
  runPipeline(*container, kToScalarLoops);
  expandArithmetic(module);
  expandCollectives(module);
  runPipeline(*container, kToNvvm);
  requireLowered(module);
  nvvm::finishModule(module, std::max(sharedAlignment, kLeastSharedAlignment));
  flattenLocations(*container);
  runPipeline(*container, kAddLineTables);
  return translateToPtx(module, computeCapability, optimization, bytes);
}

std::string emitPtx(mlir::gpu::GPUModuleOp module, uint32_t computeCapability) {
  const auto lower = [&] { return Reply{lowerToPtx(module, computeCapability, Optimization::Full)}; };
  return memoized(*module.getContext(), fmt::format("sm_{} {}", computeCapability, bytecodeOf(module)), [&] {
    return runIsolated({toLocation(module.getLoc()), "the lowering to PTX"}, lower).front();
  });
}

}  // namespace tilegauge::compiler
