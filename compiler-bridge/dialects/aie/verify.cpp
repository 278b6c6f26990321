#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"
#include "compiler-bridge/dialects/aie/objectfifo_ops.h"
#include "compiler-bridge/dialects/aie/route_ops.h"
#include "compiler-bridge/dialects/aie/verify_routes.h"

// How the ops of a device stand to each other. What the hardware can hold is judged later, on the design.
namespace tilegauge::compiler::aie_ir {
namespace {

using mlir::failure;
using mlir::LogicalResult;
using mlir::success;

/// No tile has the locks for more, and each becomes a result.
constexpr int64_t kMaxAcquired = 4096;

template <typename... Ops>
bool isInside(mlir::Operation* op) {
  while ((op = op->getParentOp())) {
    if (mlir::isa<Ops...>(op)) return true;
  }
  return false;
}

bool isDmaProgram(mlir::Operation* op) { return mlir::isa<MemOp, MemTileDmaOp, ShimDmaOp>(op); }

bool holdsDescriptors(mlir::Operation* op) {
  return isDmaProgram(op) || mlir::isa<DmaOp, BdChainOp>(op) ||
         op->getName().getStringRef().starts_with("aiex.dma_configure_task");
}

/// Where the op should be, or nothing if it is there.
llvm::StringRef properPlace(mlir::Operation* op) {
  mlir::Operation* const parent = op->getParentOp();
  if (mlir::isa<CoreOp, MemOp, MemTileDmaOp, ShimDmaOp, FlowOp, PacketFlowOp, CascadeFlowOp,
                ConfigureCascadeOp, SwitchboxOp, ShimMuxOp, WireOp, ObjectFifoOp, LinkOp, AllocateOp,
                RegisterExternalBuffersOp, BdChainOp, ShimDmaAllocationOp, TraceOp, RuntimeSequenceOp>(op)) {
    return mlir::isa<DeviceOp>(parent) ? "" : "directly in an aie.device";
  }
  if (mlir::isa<DmaStartOp, DmaOp>(op)) {
    return isDmaProgram(parent) ? "" : "in an aie.mem, aie.memtile_dma or aie.shim_dma";
  }
  if (mlir::isa<DmaBdOp, DmaBdPacketOp, NextBdOp>(op)) {
    return holdsDescriptors(parent) ? "" : "in a DMA's program, a task or an aie.bd_chain";
  }
  const bool isInCore = isInside<CoreOp, mlir::func::FuncOp>(op);
  if (mlir::isa<UseLockOp>(op)) {
    return isInCore || holdsDescriptors(parent) || mlir::isa<DeviceOp>(parent) ? ""
                                                                               : "in a core or a descriptor";
  }
  if (mlir::isa<AcquireOp, ReleaseOp, GetStreamOp, PutStreamOp, GetCascadeOp, PutCascadeOp>(op)) {
    return isInCore ? "" : "in an aie.core";
  }
  if (op->getName().getDialectNamespace() == "aiex" && op->isRegistered()) {
    return isInside<RuntimeSequenceOp, mlir::func::FuncOp>(op) ? "" : "in a runtime sequence";
  }
  return "";
}

/// The operands that must be tiles.
mlir::OperandRange tilesOf(mlir::Operation* op) {
  if (mlir::isa<RegisterExternalBuffersOp>(op)) return op->getOperands().take_front();
  const bool hasOnlyTiles =
      mlir::isa<BufferOp, LockOp, CoreOp, TraceOp, ShimDmaAllocationOp, FlowOp, PacketSourceOp, PacketDestOp,
                CascadeFlowOp, ConfigureCascadeOp, SwitchboxOp, ShimMuxOp, ObjectFifoOp, AllocateOp>(op) ||
      isDmaProgram(op);
  return op->getOperands().take_front(hasOnlyTiles ? op->getNumOperands() : 0);
}

LogicalResult verifyAnyOp(mlir::Operation* op) {
  if (const llvm::StringRef place = properPlace(op); !place.empty())
    return op->emitOpError("belongs ") << place;
  for (const mlir::Value tile : tilesOf(op)) {
    if (!mlir::isa_and_present<TileOp, LogicalTileOp>(tile.getDefiningOp())) {
      return op->emitOpError("needs the result of an aie.tile or an aie.logical_tile");
    }
  }
  if (!op->getName().getDialectNamespace().starts_with("aie")) return success();
  for (const llvm::StringRef name :
       {"col", "row", "column", "channel", "channel_index", "source_channel", "dest_channel", "lockID"}) {
    const auto number =
        mlir::dyn_cast_if_present<mlir::IntegerAttr>(op->getInherentAttr(name).value_or(nullptr));
    if (number && !llvm::isUInt<31>(integerOf(number))) {
      return op->emitOpError("has a ") << name << " of " << integerOf(number) << ", which numbers nothing";
    }
  }
  return success();
}

LogicalResult verifyBuffer(BufferOp op) {
  const mlir::ElementsAttr value = op.getInitialValueAttr();
  const mlir::MemRefType type = op.getType();
  if (!value ||
      (value.getElementType() == type.getElementType() && value.getNumElements() == type.getNumElements())) {
    return success();
  }
  return op.emitOpError("has an initial value of ") << value.getType() << " for " << type;
}

LogicalResult verifyAccess(SubviewAccessOp op) {
  auto acquire = op.getSubview().getDefiningOp<AcquireOp>();
  if (!acquire) return op.emitOpError("needs the result of an aie.objectfifo.acquire");
  if (op.getIndex() < 0 || op.getIndex() >= acquire.getCount()) {
    return op.emitOpError("asks for object ")
           << op.getIndex() << " of the " << acquire.getCount() << " acquired";
  }
  const mlir::MemRefType object = op.getSubview().getType().getObject();
  if (op.getType() != object)
    return op.emitOpError("gives ") << op.getType() << " for an object of " << object;
  return success();
}

LogicalResult verifyHeader(DmaBdPacketOp op) {
  if (op->getBlock()->getOps<DmaBdOp>().empty()) return op.emitOpError("has no aie.dma_bd in its block");
  return success();
}

LogicalResult verifyDma(DmaOp op) {
  if (!op->getParentRegion()->hasOneBlock())
    return op.emitOpError("cannot stand in a program of several blocks");
  return success();
}

LogicalResult verifyCascadeWord(mlir::Operation* op, mlir::Type type) {
  const int64_t needed = op->getParentOfType<DeviceOp>().getMachine() == "xcvc1902" ? 384 : 512;
  const auto vector = mlir::dyn_cast<mlir::VectorType>(type);
  const mlir::Type lane = vector ? vector.getElementType() : type;
  const int64_t bits = lane.isIntOrFloat() ? lane.getIntOrFloatBitWidth() : 0;
  if (bits != 0 && needed % bits == 0 && needed / bits == (vector ? vector.getNumElements() : 1))
    return success();
  return op->emitOpError("moves ") << type << " where the cascade takes " << needed << " bits";
}

class DeviceVerifier {
 public:
  explicit DeviceVerifier(DeviceOp device) {
    for (ObjectFifoOp fifo : device.getOps<ObjectFifoOp>()) fifos_[fifo.getSymName()] = fifo;
  }

  LogicalResult verify(mlir::Operation* any) {
    if (mlir::failed(verifyAnyOp(any))) return failure();
    return llvm::TypeSwitch<mlir::Operation*, LogicalResult>(any)
        .Case<BufferOp>(verifyBuffer)
        .Case<DmaOp>(verifyDma)
        .Case<GetCascadeOp, PutCascadeOp>(
            [](auto op) { return verifyCascadeWord(op, op.getValue().getType()); })
        .Case<DmaBdPacketOp>(verifyHeader)
        .Case<SubviewAccessOp>(verifyAccess)
        .Case([&](ShimDmaAllocationOp op) { return verifyAllocation(op); })
        .Case([&](AcquireOp op) { return verifyAcquire(op); })
        .Case(
            [&](ReleaseOp op) { return success(find(op, op.getObjFifoName()) && isCount(op, op.getSize())); })
        .Case<AllocateOp, RegisterExternalBuffersOp>(
            [&](auto op) { return success(find(op, op.getObjFifoName())); })
        .Case([&](LinkOp op) { return verifyLink(op); })
        .Default(verifyRoute);
  }

 private:
  ObjectFifoOp find(mlir::Operation* user, llvm::StringRef name) const {
    const ObjectFifoOp fifo = fifos_.lookup(name);
    if (!fifo) user->emitOpError("names @") << name << ", which is no aie.objectfifo of this device";
    return fifo;
  }

  static bool isCount(mlir::Operation* op, int64_t count) {
    if (count >= 0 && count <= kMaxAcquired) return true;
    op->emitOpError("counts ") << count << " objects where 0 to " << kMaxAcquired << " are possible";
    return false;
  }

  LogicalResult verifyAllocation(ShimDmaAllocationOp op) {
    if (!op.getTile() && !op.getCol()) return op.emitOpError("needs a tile");
    if (!channels_.insert(op.getName()).second)
      return op.emitOpError("declares @") << op.getName() << " again";
    return success();
  }

  LogicalResult verifyLink(LinkOp op) const {
    if (op.getFifoIns().empty() || op.getFifoOuts().empty())
      return op.emitOpError("needs a fifo on each side");
    const auto exists = [&](llvm::StringRef name) { return find(op, name) != nullptr; };
    return success(llvm::all_of(op.getInputs(), exists) && llvm::all_of(op.getOutputs(), exists));
  }

  LogicalResult verifyAcquire(AcquireOp op) const {
    ObjectFifoOp fifo = find(op, op.getObjFifoName());
    if (!fifo || !isCount(op, op.getCount())) return failure();
    const mlir::MemRefType object =
        op.getPort() == FifoPort::Produce ? fifo.getObjectType() : fifo.getConsumerObjectType();
    const mlir::Type subview = SubviewType::get(op.getContext(), object);
    if (op.getNumResults() == 1 && op.getResult(0).getType() == subview) {
      for (mlir::Operation* user : op->getUsers()) {
        if (!mlir::isa<SubviewAccessOp>(user))
          return user->emitOpError("cannot take a subview of an objectfifo");
      }
      return success();
    }
    for (const mlir::Type type : op.getResultTypes()) {
      if (type == object) continue;
      return op.emitOpError("gives ")
             << type << ", but the objects of @" << fifo.getSymName() << " are " << object;
    }
    if (op.getNumResults() == op.getCount()) return success();
    return op.emitOpError("gives ") << op.getNumResults() << " results for " << op.getCount() << " objects";
  }

  llvm::StringMap<ObjectFifoOp> fifos_;
  llvm::DenseSet<llvm::StringRef> channels_;
};

}  // namespace

LogicalResult DeviceOp::verifyRegions() {
  if (getMachine().empty()) return emitOpError("names no known device: ") << getDevice();
  DeviceVerifier verifier(*this);
  const auto verify = [&](mlir::Operation* op) { return mlir::WalkResult(verifier.verify(op)); };
  return failure(getBody()->walk<mlir::WalkOrder::PreOrder>(verify).wasInterrupted());
}

}  // namespace tilegauge::compiler::aie_ir
