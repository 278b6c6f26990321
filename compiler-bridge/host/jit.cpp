#include "compiler-bridge/host/jit.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Local.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
#include <mlir/ExecutionEngine/ExecutionEngine.h>
#include <mlir/ExecutionEngine/OptUtils.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>

#include <bit>
#include <csetjmp>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/host/guards.h"
#include "compiler-bridge/host/heap.h"
#include "compiler-bridge/host/lower.h"
#include "compiler-bridge/host/to_llvm.h"

namespace tilegauge::compiler {
namespace {

/// What the functions that compiled code calls know of the run.
struct {
  Noise noise;
  int64_t stepsLeft = 0;
  std::optional<int32_t> fault;
  std::jmp_buf exit;
} current;

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): no exception passes through compiled code.
void stopAtFault(int32_t index) {
  current.fault = index;
  std::longjmp(current.exit, 1);
}

void countSteps(int64_t steps) {
  current.stepsLeft -= steps;
  if (current.stepsLeft < 0) std::longjmp(current.exit, 1);
}

bool finishes(void (*function)(void**), void** arguments) {
  if (setjmp(current.exit) != 0) return false;
  function(arguments);
  return true;
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

constexpr std::string_view kAllocateFunction = "tilegauge_allocate";
constexpr std::string_view kFreeFunction = "tilegauge_free";

/// Under other names, LLVM assumes nothing of fresh memory. It is told that no two buffers overlap.
void describeMemory(llvm::Module& module) {
  if (llvm::Function* function = module.getFunction("malloc"); function && function->isDeclaration()) {
    function->setName(kAllocateFunction);
    function->setReturnDoesNotAlias();
  }
  if (llvm::Function* function = module.getFunction("free"); function && function->isDeclaration())
    function->setName(kFreeFunction);
  llvm::Function& entry = *module.getFunction(kHostEntry);
  for (llvm::Argument& argument : entry.args()) {
    if (argument.getType()->isPointerTy()) argument.addAttr(llvm::Attribute::NoAlias);
  }
  // Its callers would each get a copy to optimise.
  entry.addFnAttr(llvm::Attribute::NoInline);
}

/// Folds the structs that stand for memrefs, which only the slower of LLVM's instruction selectors can take.
llvm::Error dropDescriptors(llvm::Module* module) {
  for (llvm::Function& function : *module) {
    for (llvm::BasicBlock& block : function) llvm::SimplifyInstructionsInBlock(&block);
  }
  return llvm::Error::success();
}

/// The same instructions on every x86-64, for newer ones round bf16 in another way.
std::unique_ptr<llvm::TargetMachine> makeTarget(llvm::CodeGenOptLevel level) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto builder = llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (builder.getTargetTriple().isX86()) builder.setCPU("x86-64-v3").setFeatures("");
  return llvm::cantFail(builder.setCodeGenOptLevel(level).createTargetMachine());
}

const llvm::fltSemantics& formatOf(int32_t number) {
  return llvm::APFloat::EnumToSemantics(static_cast<llvm::APFloat::Semantics>(number));
}

double widenFp8(int32_t format, int32_t bits) {
  return llvm::APFloat(formatOf(format), llvm::APInt(8, bits)).convertToDouble();
}

int32_t narrowToFp8(int32_t format, double wide) {
  llvm::APFloat value(wide);
  bool isInexact = false;
  value.convert(formatOf(format), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  return static_cast<int32_t>(value.bitcastToAPInt().getZExtValue());
}

/// A memref as the C interface passes it: two pointers, an offset, the sizes and the strides.
using Descriptor = std::vector<int64_t>;
constexpr size_t kDescriptorHead = 3;

Descriptor describeArray(Tensor& tensor) {
  const auto address = reinterpret_cast<int64_t>(tensor.data.data());
  Descriptor descriptor = {address, address, 0};
  llvm::append_range(descriptor, tensor.type.shape);
  llvm::append_range(descriptor, mlir::computeStrides(tensor.type.shape));
  return descriptor;
}

void gather(const std::byte* from, llvm::ArrayRef<int64_t> sizes, llvm::ArrayRef<int64_t> strides,
            int64_t width, std::vector<std::byte>& out) {
  if (sizes.empty() || (sizes.size() == 1 && strides[0] == 1)) {
    out.insert(out.end(), from, from + width * (sizes.empty() ? 1 : sizes[0]));
    return;
  }
  for (int64_t i = 0; i < sizes[0]; ++i) {
    gather(from + i * strides[0] * width, sizes.drop_front(), strides.drop_front(), width, out);
  }
}

Tensor readArray(llvm::ArrayRef<int64_t> descriptor, int64_t rank, ElementType element) {
  const auto sizes = descriptor.slice(kDescriptorHead, rank);
  const auto width = static_cast<int64_t>(bytesOf(element));
  Tensor tensor = {{element, sizes.vec()}, {}};
  tensor.data.reserve(tensor.type.bytes());
  const auto* base = std::bit_cast<const std::byte*>(descriptor[1]);
  gather(base + descriptor[2] * width, sizes, descriptor.slice(kDescriptorHead + rank, rank), width,
         tensor.data);
  return tensor;
}

}  // namespace

HostProgram::HostProgram(mlir::ModuleOp loops, const Entry& entry, bool optimize) : entry_(entry) {
  for (const mlir::Type type : loops.lookupSymbol<mlir::func::FuncOp>(kHostEntry).getResultTypes()) {
    resultRanks_.push_back(mlir::cast<mlir::MemRefType>(type).getRank());
  }
  llvm::sys::DynamicLibrary::LoadLibraryPermanently(TILEGAUGE_FLOAT16_UTILS);
  const mlir::OwningOpRef<mlir::ModuleOp> module = loops.clone();
  lowerToLlvm(*module, optimize);
  mlir::registerBuiltinDialectTranslation(*loops.getContext());
  mlir::registerLLVMDialectTranslation(*loops.getContext());

  const auto level = optimize ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None;
  auto target = makeTarget(level);
  const auto optimizer = optimize ? mlir::makeOptimizingTransformer(2, 0, target.get()) : dropDescriptors;
  const auto transformer = [&](llvm::Module* code) {
    describeMemory(*code);
    return optimizer(code);
  };
  const Diagnostics diagnostics(loops.getContext());
  const auto refuse = [&](llvm::Error error) {
    const auto [location, text] = diagnostics.firstError(loops, llvm::toString(std::move(error)));
    throw Unsupported(location, "the host cannot run this: " + text);
  };
  auto engine = mlir::ExecutionEngine::create(*module,
                                              {.transformer = transformer,
                                               .jitCodeGenOptLevel = level,
                                               .enableGDBNotificationListener = false,
                                               .enablePerfNotificationListener = false},
                                              std::move(target));
  if (!engine) refuse(engine.takeError());
  engine_ = std::move(*engine);
  engine_->registerSymbols([&](llvm::orc::MangleAndInterner name) {
    llvm::orc::SymbolMap symbols;
    const auto define = [&](std::string_view symbol, auto* function) {
      symbols[name(symbol)] = llvm::orc::ExecutorSymbolDef::fromPtr(function, llvm::JITSymbolFlags::Exported);
    };
    define(kAllocateFunction, allocateOnHeap);
    define(kFreeFunction, releaseFromHeap);
    define(kSeedFunction, +[] { return current.noise.seed; });
    define(kGainFunction, +[] { return current.noise.gain; });
    define(kFaultFunction, stopAtFault);
    define(kStepFunction, countSteps);
    define(kWidenFp8, widenFp8);
    define(kNarrowToFp8, narrowToFp8);
    return symbols;
  });
  auto function = engine_->lookupPacked(fmt::format("_mlir_ciface_{}", kHostEntry));
  if (!function) refuse(function.takeError());
  function_ = *function;
}

HostProgram::~HostProgram() = default;

HostRun HostProgram::run(std::vector<Tensor> arrays, int64_t stepLimit, Noise noise) const {
  // The results, side by side, are the first argument.
  std::vector<Descriptor> descriptors(resultRanks_.empty() ? 0 : 1);
  for (const int64_t rank : resultRanks_)
    descriptors[0].resize(descriptors[0].size() + kDescriptorHead + 2 * rank);
  for (Tensor& array : arrays) descriptors.push_back(describeArray(array));
  auto arguments = llvm::map_to_vector(descriptors, [](Descriptor& descriptor) { return descriptor.data(); });
  auto addresses =
      llvm::map_to_vector(arguments, [](int64_t*& argument) { return static_cast<void*>(&argument); });
  current = {noise, stepLimit};
  const llvm::scope_exit leavesNothing([] { clearHeap(); });
  if (!finishes(function_, addresses.data())) return {.fault = current.fault};

  std::vector<Tensor> outputs;
  size_t at = 0;
  for (const auto [result, rank] : llvm::zip(entry_.results, resultRanks_)) {
    outputs.push_back(readArray(llvm::ArrayRef(descriptors[0]).drop_front(at), rank, result.type.element));
    at += kDescriptorHead + 2 * rank;
  }
  auto array = arrays.begin();
  for (const Parameter& parameter : entry_.parameters) {
    if (parameter.kind == Parameter::Kind::Memref) outputs.push_back(std::move(*array));
    if (parameter.kind != Parameter::Kind::Scalar) ++array;
  }
  return {.outputs = std::move(outputs), .steps = stepLimit - current.stepsLeft};
}

}  // namespace tilegauge::compiler
