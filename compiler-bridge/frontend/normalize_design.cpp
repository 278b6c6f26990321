#include "compiler-bridge/frontend/normalize_design.h"

#include <fmt/format.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include <array>

#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"
#include "compiler-bridge/dialects/aie/objectfifo_ops.h"
#include "compiler-bridge/dialects/aiex/dialect.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/transaction.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

using aie_ir::DeviceOp;
using aie_ir::RuntimeSequenceOp;

/// They change what an op does, in a way that the model lacks.
constexpr std::array<llvm::StringRef, 10> kUnmodelledAttributes = {
    "out_of_order",     "offset_parameter",       "offset_state_table_idx", "length_parameter",
    "repeat_parameter", "length_state_table_idx", "repeat_state_table_idx", "stream_len_decoupled",
    "via_shared_mem",   "memtile_repeat"};

/// They guide a compiler or a linker, or set what changes neither data nor order.
constexpr std::array<llvm::StringRef, 25> kHarmlessAttributes = {"sym_name",
                                                                 "address",
                                                                 "aligned",
                                                                 "allocation_scheme",
                                                                 "axcache",
                                                                 "buffer_size",
                                                                 "controller_id",
                                                                 "ctrl_pkt_flow",
                                                                 "ddr_id",
                                                                 "elem_type",
                                                                 "emit_parameter_sync_preamble",
                                                                 "id",
                                                                 "is_ctrl_pkt_overlay",
                                                                 "link_files",
                                                                 "link_merge_files",
                                                                 "measured_stack_size",
                                                                 "mem_bank",
                                                                 "npu_instructions",
                                                                 "priority_route",
                                                                 "runtime_sequence_name",
                                                                 "size",
                                                                 "stream_id",
                                                                 "sym_visibility",
                                                                 "x",
                                                                 "y"};

bool isOf(mlir::Operation* op, llvm::StringRef dialect) {
  return op->getName().getDialectNamespace() == dialect;
}

/// In the order of the text.
std::vector<mlir::Operation*> opsOfAie(mlir::Operation* root) {
  std::vector<mlir::Operation*> ops;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (isOf(op, "aie") || isOf(op, "aiex")) ops.push_back(op);
  });
  return ops;
}

void refuseUnmodelled(mlir::Operation* op) {
  // The functions of a library for `link` stand in no device.
  if (!mlir::isa<DeviceOp>(op) && !op->getParentOfType<DeviceOp>() &&
      (!op->getParentOfType<mlir::func::FuncOp>() || mlir::isa<aie_ir::TileOp>(op))) {
    unsupported(op, fmt::format("{} stands in no aie.device, which mlir-aie takes for the first-generation "
                                "xcvc1902; that is not modelled",
                                printed(op->getName())));
  }
  const auto refuse = [&](llvm::StringRef name) {
    if (!op->getAttr(name)) return;
    unsupported(op,
                fmt::format("the attribute '{}' of {} is not modelled", name.str(), printed(op->getName())));
  };
  llvm::for_each(kUnmodelledAttributes, refuse);
  if (op->getName().getStringRef() != "aiex.dma_start_task") return;
  for (const llvm::StringRef name : {"repeat_count", "issue_token", "no_token"}) refuse(name);
}

void noteUnknownAttributes(mlir::Operation* op, std::vector<NotChecked>& notes) {
  if (!op->isRegistered()) return;
  for (const mlir::NamedAttribute attribute : op->getDiscardableAttrs()) {
    const llvm::StringRef name = attribute.getName();
    // A name with a dot belongs to another dialect.
    if (name.contains('.') || llvm::is_contained(kHarmlessAttributes, name)) continue;
    const std::string what = fmt::format("the attribute '{}' of {}", name.str(), printed(op->getName()));
    if (std::ranges::count(notes, what, &NotChecked::what) != 0) continue;
    notes.push_back(
        {what, fmt::format("it is not known, and was passed over (line {})", toLocation(op->getLoc()).line)});
  }
}

RuntimeSequenceOp replaceWithSequence(mlir::Operation* op, llvm::StringRef name) {
  mlir::OpBuilder builder(op);
  auto sequence = RuntimeSequenceOp::create(builder, op->getLoc(), name, mlir::TypeRange());
  if (!op->getRegion(0).empty()) sequence.getBodyRegion().takeBody(op->getRegion(0));
  op->erase();
  return sequence;
}

/// Before there was an op for it, a sequence was any function with the controller's instructions.
void adoptFunction(mlir::func::FuncOp function) {
  if (llvm::none_of(opsOfAie(function), [](mlir::Operation* op) { return isOf(op, "aiex"); })) return;
  if (!function.getBody().hasOneBlock() || function.getNumResults() != 0 ||
      !mlir::SymbolTable::symbolKnownUseEmpty(function, function->getParentOp())) {
    unsupported(function,
                "a function with the controller's instructions needs one block, no result and no caller");
  }
  function.front().back().erase();
  replaceWithSequence(function, function.getName());
}

void giveObjects(aie_ir::AcquireOp acquire) {
  const auto subview =
      acquire.getNumResults() == 1 ? mlir::dyn_cast<aie_ir::SubviewType>(acquire.getType(0)) : nullptr;
  if (!subview) return;
  mlir::OpBuilder builder(acquire);
  auto objects = aie_ir::AcquireOp::create(builder, acquire.getLoc(), acquire.getObjFifoName(),
                                           acquire.getPort(), acquire.getCount(), subview.getObject());
  for (mlir::Operation* user : llvm::make_early_inc_range(acquire->getUsers())) {
    auto access = mlir::cast<aie_ir::SubviewAccessOp>(user);
    access.replaceAllUsesWith(objects.getResult(access.getIndex()));
    access.erase();
  }
  acquire.erase();
}

void attachHeader(aie_ir::DmaBdPacketOp header) {
  for (aie_ir::DmaBdOp descriptor : header->getBlock()->getOps<aie_ir::DmaBdOp>()) {
    descriptor.setPacketAttr(
        aie_ir::PacketAttr::get(header.getContext(), header.getPacketType(), header.getPacketId()));
  }
  header.erase();
}

void giveTile(aie_ir::ShimDmaAllocationOp allocation, DeviceOp device) {
  if (allocation.getTile()) return;
  const auto tiles = device.getOps<aie_ir::TileOp>();
  const auto found = llvm::find_if(
      tiles, [&](aie_ir::TileOp tile) { return tile.getCol() == allocation.getCol() && tile.getRow() == 0; });
  mlir::OpBuilder builder(allocation);
  aie_ir::TileOp tile = found != tiles.end()
                            ? *found
                            : aie_ir::TileOp::create(builder, allocation.getLoc(), *allocation.getCol(), 0);
  if (allocation->isBeforeInBlock(tile)) tile->moveBefore(allocation);
  allocation.getTileMutable().assign(tile);
  allocation.removeColAttr();
}

void normalizeDevice(DeviceOp device) {
  std::vector<mlir::Operation*> ops = opsOfAie(device);
  std::erase_if(ops, llvm::IsaPred<aie_ir::SubviewAccessOp>);
  for (mlir::Operation* op : ops) {
    if (mlir::isa<aie_ir::TileOp, aie_ir::LogicalTileOp, aie_ir::BufferOp, aie_ir::ExternalBufferOp,
                  aie_ir::LockOp>(op)) {
      if (op->getParentOp() != device) op->moveBefore(device.getBody()->findAncestorOpInBlock(*op));
    } else if (auto acquire = mlir::dyn_cast<aie_ir::AcquireOp>(op)) {
      giveObjects(acquire);
    } else if (auto header = mlir::dyn_cast<aie_ir::DmaBdPacketOp>(op)) {
      attachHeader(header);
    } else if (auto allocation = mlir::dyn_cast<aie_ir::ShimDmaAllocationOp>(op)) {
      giveTile(allocation, device);
    }
  }
  for (auto function : llvm::to_vector(device.getOps<mlir::func::FuncOp>())) adoptFunction(function);
  decodeTransaction(device);
}

struct NormalizeDesignPass : mlir::PassWrapper<NormalizeDesignPass, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NormalizeDesignPass)

  llvm::StringRef getArgument() const override { return "tilegauge-normalize-aie"; }
  llvm::StringRef getDescription() const override {
    return "Bring every spelling of aie and aiex to one form";
  }

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<aiex_ir::AiexDialect, mlir::memref::MemRefDialect>();
  }

  void runOnOperation() override {
    try {
      normalizeDesign(getOperation());
    } catch (const Error& error) {
      const Location& where = error.where();
      mlir::emitError(mlir::FileLineColLoc::get(&getContext(), where.file, where.line, where.column),
                      error.what());
      signalPassFailure();
    }
  }
};

}  // namespace

void renameSequences(mlir::ModuleOp module) {
  module->walk([](mlir::Operation* op) {
    if (op->getName().getStringRef() != "aiex.runtime_sequence" || op->getNumRegions() != 1 ||
        op->getNumResults() != 0)
      return;
    const auto properties = mlir::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
    const auto name = (properties ? properties : op->getAttrDictionary()).getAs<mlir::StringAttr>("sym_name");
    replaceWithSequence(op, name ? name.getValue() : "");
  });
}

std::vector<NotChecked> normalizeDesign(mlir::ModuleOp module) {
  std::vector<NotChecked> notes;
  std::vector<DeviceOp> devices;
  for (mlir::Operation* op : opsOfAie(module)) {
    refuseUnmodelled(op);
    noteUnknownAttributes(op, notes);
    if (auto device = mlir::dyn_cast<DeviceOp>(op)) devices.push_back(device);
  }
  for (const DeviceOp device : devices) normalizeDevice(device);
  return notes;
}

std::unique_ptr<mlir::Pass> createNormalizeDesignPass() { return std::make_unique<NormalizeDesignPass>(); }

}  // namespace tilegauge::compiler
