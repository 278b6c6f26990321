#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>

#include "compiler-bridge/aie/design/descriptors.h"
#include "compiler-bridge/aie/design/parts.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"

namespace tilegauge::compiler {
namespace {

/// Queues the task, and gives its pad value to the descriptors from `firstNew` on.
template <typename Op>
void addTask(Op op, aie::TileId tile, size_t start, size_t firstNew, aie::Design& design) {
  design.tasks.push_back(
      {{tile, op.getChannelDir(), narrowed(op.getChannelIndex())}, start, op.getRuns(), locationOf(op)});
  if (op.getPadValue() == 0) return;
  for (size_t d = firstNew; d < design.descriptors.size(); ++d)
    design.descriptors[d].padValue = op.getPadValue();
}

void readRegions(aie_ir::DmaOp dma, aie::TileId tile, const Operands& operands, aie::Design& design) {
  if (dma.getBds().empty()) return;
  const size_t start = design.descriptors.size();
  for (mlir::Region& region : dma.getBds()) {
    design.descriptors.push_back(readDescriptor(region.front(), operands));
    design.descriptors.back().next = design.descriptors.size();
  }
  design.descriptors.back().next = dma.getLoop() ? std::optional(start) : std::nullopt;
  addTask(dma, tile, start, start, design);
}

/// The blocks that `dma_start`s lead through, in the order in which their tasks are queued, and then the
/// rest.
llvm::SetVector<mlir::Block*> inOrder(mlir::Region& body) {
  llvm::SetVector<mlir::Block*> blocks;
  for (mlir::Block* block = &body.front(); blocks.insert(block) && !block->empty();) {
    if (auto start = mlir::dyn_cast<aie_ir::DmaStartOp>(block->back())) block = start.getChain();
  }
  for (mlir::Block& block : body) blocks.insert(&block);
  return blocks;
}

void readProgram(mlir::Operation* program, aie::TileKind kind, DeviceLowering& lowering) {
  aie::Design& design = lowering.design;
  const aie::TileId tile = lowering.table.tileOf(program->getOperand(0), program);
  if (lowering.spec.kindOf(tile) != kind) {
    refuse(program, "invalid-ir",
           fmt::format("{} is for a {}, and {} is a {}", printed(program->getName()), nameOf(kind),
                       toString(tile), nameOf(lowering.spec.kindOf(tile))));
  }
  const Operands operands(lowering.table);
  BlockDescriptors known;
  for (mlir::Block* block : inOrder(program->getRegion(0))) {
    for (aie_ir::DmaOp dma : block->getOps<aie_ir::DmaOp>()) readRegions(dma, tile, operands, design);
    for (aie_ir::DmaStartOp start : block->getOps<aie_ir::DmaStartOp>()) {
      const size_t firstNew = design.descriptors.size();
      if (const auto first = appendChain(*start.getDest(), operands, known, design.descriptors)) {
        addTask(start, tile, *first, firstNew, design);
      }
    }
  }
  for (mlir::Block& block : program->getRegion(0)) {
    if (known.contains(&block) || !holdsDescriptor(block)) continue;
    design.verdict.notChecked.push_back(
        {"the descriptor at " + toString(readDescriptor(block, operands).location),
         "no aie.dma_start leads to it"});
  }
}

}  // namespace

void readDmaPrograms(DeviceLowering& lowering) {
  for (mlir::Operation& op : *lowering.device.getBody()) {
    if (mlir::isa<aie_ir::MemOp>(op)) readProgram(&op, aie::TileKind::Core, lowering);
    if (mlir::isa<aie_ir::MemTileDmaOp>(op)) readProgram(&op, aie::TileKind::Memory, lowering);
    if (mlir::isa<aie_ir::ShimDmaOp>(op)) readProgram(&op, aie::TileKind::Shim, lowering);
  }
}

}  // namespace tilegauge::compiler
