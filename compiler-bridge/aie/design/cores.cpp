#include <fmt/format.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler-bridge/aie/design/notes.h"
#include "compiler-bridge/aie/design/parts.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/link/link.h"
#include "compiler-bridge/aie/objectfifo/holdings.h"
#include "compiler-bridge/aie/objectfifo/windows.h"
#include "compiler-bridge/core/lower.h"

namespace tilegauge::compiler {
namespace {

core::Opcode opcodeOf(aie::LockAction action) {
  if (action == aie::LockAction::Acquire) return core::Opcode::Acquire;
  return action == aie::LockAction::Release ? core::Opcode::Release : core::Opcode::AcquireGreaterEqual;
}

/// Lowers the `aie` ops of one core, and notes the buffers and the locks that it uses.
class AieHooks : public CoreHooks, public CoreResources {
 public:
  AieHooks(const DeviceLowering& device, const ObjectFifos& fifos, aie::Core& core)
      : device_(device), core_(core), windows_(fifos, core.tile, *this) {}

  core::Value memoryOf(size_t buffer, core::Builder& builder) override {
    const auto [memory, isNew] = memories_.try_emplace(buffer);
    if (isNew) {
      memory->second = builder.addMemory(device_.design.buffers[buffer].name);
      core_.buffers.push_back(buffer);
    }
    return memory->second;
  }

  core::Value lockOf(size_t lock, core::Builder& builder) override {
    if (!llvm::is_contained(core_.locks, lock)) core_.locks.push_back(lock);
    return builder.constant(lock);
  }

  bool bindOutside(mlir::Value value, CoreLowering& lowering) override {
    const DeviceTable& table = device_.table;
    if (const auto lock = table.locks.find(value); lock != table.locks.end()) {
      lowering.bind(value, lockOf(lock->second, lowering.builder()));
      return true;
    }
    const auto buffer = table.buffers.find(value);
    if (buffer == table.buffers.end()) return false;
    if (buffer->second.isHost) {
      throw Refusal(
          "aie.resource",
          fmt::format("the core of tile {} uses an external buffer, which only a shim's DMA can reach",
                      toString(core_.tile)),
          {lowering.builder().location(), party(toLocation(value.getLoc()))});
    }
    lowering.bindMemory(value, memoryOf(buffer->second.index, lowering.builder()));
    return true;
  }

  bool lower(mlir::Operation* op, CoreLowering& lowering) override {
    if (auto use = mlir::dyn_cast<aie_ir::UseLockOp>(op)) {
      lowerUseLock(use, lowering);
    } else if (mlir::isa<aie_ir::GetStreamOp, aie_ir::PutStreamOp>(op)) {
      const int64_t index = mlir::getConstantIntValue(op->getOperand(0)).value_or(0);
      if (index != 0) {
        refuse(op, "aie.resource",
               fmt::format("this uses stream port {}, and a core has only port 0", index));
      }
      lowerTransfer(op, core::Port::Stream, lowering);
    } else if (mlir::isa<aie_ir::GetCascadeOp, aie_ir::PutCascadeOp>(op)) {
      lowerTransfer(op, core::Port::Cascade, lowering);
    } else if (mlir::isa<aie_ir::EventOp>(op)) {
      lowering.builder().spend(1);
    } else {
      return windows_.lower(op, lowering);
    }
    return true;
  }

 private:
  /// The op's result comes from the port, or else its last operand goes there.
  static void lowerTransfer(mlir::Operation* op, core::Port port, CoreLowering& lowering) {
    const bool gets = op->getNumResults() > 0;
    const mlir::Value value = gets ? op->getResult(0) : op->getOperands().back();
    const core::Value layout = lowering.layoutOf(value.getType());
    if (gets) {
      lowering.bind(value, lowering.builder().get(port, layout.type, layout.lanes));
    } else {
      lowering.builder().put(port, lowering.valueOf(value));
    }
  }

  static void lowerUseLock(aie_ir::UseLockOp use, CoreLowering& lowering) {
    if (use.getAction() != aie::LockAction::Release && !use.getAcqEn()) return;
    if (use.getAction() != aie::LockAction::Release && use.getBlocking() == 0) {
      unsupported(use, "an acquire that does not block is not modelled");
    }
    core::Builder& builder = lowering.builder();
    const mlir::OpFoldResult amount = use.getAmount();
    const std::optional<int64_t> constant = mlir::getConstantIntValue(amount);
    const core::Value lock = lowering.valueOf(use.getLock());
    builder.useLock(
        opcodeOf(use.getAction()), lock,
        constant ? builder.constant(*constant) : lowering.valueOf(mlir::cast<mlir::Value>(amount)));
  }

  const DeviceLowering& device_;
  aie::Core& core_;
  Windows windows_;
  llvm::DenseMap<size_t, core::Value> memories_;
};

/// Refuses a `use_lock` whose operand is plainly no lock. One that is chosen at run time is left to the
/// model.
void checkLocks(aie_ir::CoreOp core, const DeviceTable& table) {
  for (aie_ir::UseLockOp use : allOf<aie_ir::UseLockOp>(core)) {
    mlir::Operation* maker = use.getLock().getDefiningOp();
    if (maker && maker->getNumRegions() == 0 && maker->getNumOperands() == 0)
      table.lockOf(use.getLock(), use);
  }
}

}  // namespace

void lowerCores(DeviceLowering& lowering, const ObjectFifos& fifos, const Externals& externals) {
  const mlir::SymbolTable symbols(lowering.device);
  std::map<std::string, std::shared_ptr<const aie::Kernel>> kernels;
  for (aie_ir::CoreOp op : lowering.device.getOps<aie_ir::CoreOp>()) {
    if (op.getElfFile() && op.getBody().hasOneBlock() && llvm::hasSingleElement(op.getBody().front())) {
      unsupported(op, fmt::format("this core's program is the binary '{}', and only IR can be run",
                                  op.getElfFile()->str()));
    }
    checkLocks(op, lowering.table);
    aie::Core core = {.tile = lowering.table.tileOf(op.getTile(), op),
                      .stackBytes = op.getStackSize(),
                      .location = locationOf(op)};
    AieHooks hooks(lowering, fifos, core);
    core.program = std::make_shared<const core::Program>(lowerCore(op.getBody(), hooks));
    for (const core::External& external : core.program->externals) {
      std::shared_ptr<const aie::Kernel>& kernel = kernels[external.name];
      if (!kernel)
        kernel = bindKernel(symbols.lookup<mlir::func::FuncOp>(external.name), lowering.spec, externals);
      core.kernels.push_back(kernel);
    }
    checkReleases(op, symbols);
    lowering.design.cores.push_back(std::move(core));
  }
}

}  // namespace tilegauge::compiler
