#include "compiler-bridge/aie/passes/passes.h"

#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

#include "compiler-bridge/dialects/amdaie/ops.h"
#include "compiler-bridge/dialects/hal/ops.h"

namespace tilegauge::amdaie {
namespace {

using mlir::Operation;

struct Description {
  llvm::StringLiteral name;
  llvm::StringLiteral summary;
  void (*run)(Operation*, const DmaOptions&);
  /// What iree-amd-aie's tests expect without a device.
  llvm::StringLiteral noDevice;
};

constexpr llvm::StringLiteral kNoDevice =
    "has no AMDAIEDevice in the target attribute configuration. This device-specific information is required "
    "to "
    "determine when loops can be subsumed into DMA operations, and must be attached to a containing "
    "ModuleOp.";

constexpr std::array<Description, 4> kPasses{{
    {"amdaie-combine-strided-ops", "Join each strided copy with the next on its connection",
     combineStridedOps, "No AMDAIEDevice found in the target attribute configuration"},
    {"amdaie-dma-loop-subsumption", "Turn the loops around strided copies into dimensions", subsumeLoops,
     kNoDevice},
    {"amdaie-canonicalize-doubly-strided-op", "Fold and split the dimensions of strided copies",
     canonicalizeStridedOps,
     "hardware-aware canonicalization is enabled, but op has no AMDAIEDevice in the target attribute "
     "configuration"},
    {"amdaie-dma-composition", "Subsume, combine and canonicalize strided copies until nothing changes",
     composeDmas, kNoDevice},
}};

bool hasDevice(Operation* op) {
  const hal::ExecutableTargetAttr target = hal::targetOf(op);
  return target && !target.getDevice().empty();
}

class DmaPass : public mlir::PassWrapper<DmaPass, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DmaPass)

  DmaPass(const Description& description, llvm::StringRef prefix)
      : description_(description), name_((prefix + description.name).str()) {}
  DmaPass(const DmaPass& other) : PassWrapper(other), description_(other.description_), name_(other.name_) {}

  llvm::StringRef getName() const override { return name_; }
  llvm::StringRef getArgument() const override { return name_; }
  llvm::StringRef getDescription() const override { return description_.summary; }

  void runOnOperation() override {
    Operation* root = getOperation();
    if (hardwareAware_ && !hasDevice(root)) {
      // A module inside may name one.
      Operation* lacking = nullptr;
      root->walk([&](DoublyStridedOp op) {
        if (lacking == nullptr && !hasDevice(op)) lacking = op;
      });
      if (lacking != nullptr) {
        (description_.run == combineStridedOps ? lacking : root)->emitOpError(description_.noDevice);
        return signalPassFailure();
      }
    }
    description_.run(root, {.isExact = exact_,
                            .boundsCircular = boundCircular_,
                            .onlyZeroStrideOnOuterDim = onlyZeroStrideOnOuterDim_,
                            .isHardwareAware = hardwareAware_,
                            .foldsSingleDims = foldSingleDims_});
  }

 private:
  const Description& description_;
  std::string name_;
  Option<bool> exact_{*this, "exact",
                      llvm::cl::desc("Make only what descriptors can hold, counted in words")};
  Option<bool> boundCircular_{*this, "bound-circular",
                              llvm::cl::desc("Hold circular copies to the rank of plain ones")};
  Option<bool> onlyZeroStrideOnOuterDim_{
      *this, "only-zero-stride-on-outer-dim", llvm::cl::init(true),
      llvm::cl::desc("A loop gives a plain copy a stride of 0 only outermost")};
  Option<bool> hardwareAware_{*this, "hardware-aware", llvm::cl::init(true),
                              llvm::cl::desc("Fold and split dimensions to what the wrap fields hold")};
  Option<bool> foldSingleDims_{*this, "fold-single-dims",
                               llvm::cl::desc("Write [0] [n] [1] as the empty pattern")};
};

}  // namespace

void registerDmaPasses() {
  for (const Description& description : kPasses) {
    for (const char* prefix : {"", "iree-"})
      mlir::registerPass([&description, prefix] { return std::make_unique<DmaPass>(description, prefix); });
  }
}

}  // namespace tilegauge::amdaie
