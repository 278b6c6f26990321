#include "compiler-bridge/aie/design/descriptors.h"

#include <fmt/format.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler-bridge/aie/design/notes.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"

namespace tilegauge::compiler {
namespace {

int64_t numberOf(mlir::OpFoldResult field, mlir::Operation* user, const Operands& operands) {
  if (const auto value = mlir::dyn_cast<mlir::Value>(field)) return operands.integerOf(value, user);
  return aie_ir::integerOf(mlir::cast<mlir::IntegerAttr>(mlir::cast<mlir::Attribute>(field)));
}

aie::Descriptor readTransfer(aie_ir::DmaBdOp op, const Operands& operands) {
  const auto number = [&](mlir::OpFoldResult field) { return numberOf(field, op, operands); };
  const aie_ir::Transfer transfer = op.getTransfer();
  const Operands::Memory memory = operands.memoryOf(op.getBuffer(), op);
  const mlir::Type type = op.getBuffer().getType();
  aie::Descriptor descriptor = {
      .buffer = memory.buffer,
      .elementBits = elementBitsOf(type, op),
      .length = transfer.length ? number(transfer.length) : contentsOf(type, op).elements,
      .padding = aie_ir::paddingOf(op.getPadDimensionsAttr()),
      .packet = aie_ir::headerOf(op.getPacketAttr()),
      .burstBytes = op.getBurstLength(),
      .location = locationOf(op)};
  const int64_t viewBits = pattern::times(memory.offsetBytes, 8);
  if (viewBits % descriptor.elementBits != 0) {
    unsupported(
        op, fmt::format("this view starts at byte {}, inside one of its own elements", memory.offsetBytes));
  }
  descriptor.access.offset = pattern::plus(number(transfer.offset), viewBits / descriptor.elementBits);
  for (const auto [size, stride] : llvm::zip(transfer.sizes, transfer.strides)) {
    descriptor.access.dimensions.push_back({number(size), number(stride)});
  }
  // Here it is one element, and the register holds a word of them.
  const auto element = static_cast<uint32_t>(
      op.getPadValue() & llvm::maskTrailingOnes<uint32_t>(std::min<int64_t>(descriptor.elementBits, 32)));
  for (int64_t bit = 0; bit < 32; bit += descriptor.elementBits) descriptor.padValue |= element << bit;
  if (transfer.id) descriptor.id = number(transfer.id);
  if (const aie_ir::IterationAttr iteration = op.getIterationAttr()) {
    descriptor.iteration = {iteration.getSize(), iteration.getStride()};
    descriptor.iterationCurrent = iteration.getCurrent();
  }
  return descriptor;
}

[[noreturn]] void refuseSecond(mlir::Operation* second, const Location& first, std::string_view what) {
  throw Refusal("invalid-ir",
                fmt::format("this is the second {} of its block, and a descriptor has one", what),
                {locationOf(second), party(first, "the first"),
                 party(locationOf(second->getParentOp()), "in this program")});
}

}  // namespace

int64_t Operands::integerOf(mlir::Value value, mlir::Operation* user) const {
  if (const std::optional<int64_t> constant = mlir::getConstantIntValue(value)) return *constant;
  refuse(user, "invalid-ir", "a descriptor that is loaded with the design needs constant operands");
}

Operands::Memory Operands::memoryOf(mlir::Value value, mlir::Operation* user) const {
  return {table_.bufferOf(value, user)};
}

size_t Operands::lockOf(mlir::Value value, mlir::Operation* user) const { return table_.lockOf(value, user); }

bool holdsDescriptor(mlir::Block& block) {
  if (!block.getOps<aie_ir::DmaBdOp>().empty()) return true;
  if (!block.empty() && mlir::isa<aie_ir::NextBdOp>(block.back())) {
    refuse(&block.back(), "invalid-ir",
           "this block names a next descriptor, and has no aie.dma_bd of its own");
  }
  return false;
}

aie::Descriptor readDescriptor(mlir::Block& block, const Operands& operands) {
  const auto transfers = llvm::to_vector(block.getOps<aie_ir::DmaBdOp>());
  if (transfers.empty())
    refuse(block.getParentOp(), "invalid-ir", "a descriptor's block needs an aie.dma_bd");
  if (transfers.size() > 1) refuseSecond(transfers[1], locationOf(transfers[0]), "aie.dma_bd");
  aie::Descriptor descriptor = readTransfer(transfers[0], operands);
  for (aie_ir::UseLockOp use : block.getOps<aie_ir::UseLockOp>()) {
    const bool releases = use.getAction() == aie::LockAction::Release;
    if (!releases && !use.getAcqEn()) continue;
    std::optional<aie::LockUse>& field = releases ? descriptor.release : descriptor.acquire;
    if (field) refuseSecond(use, field->location, releases ? "release" : "acquire");
    field = {operands.lockOf(use.getLock(), use), use.getAction(), numberOf(use.getAmount(), use, operands),
             locationOf(use)};
  }
  return descriptor;
}

std::optional<size_t> appendChain(mlir::Block& first, const Operands& operands, BlockDescriptors& known,
                                  std::vector<aie::Descriptor>& descriptors) {
  std::optional<size_t> start;
  for (mlir::Block* block = &first; block && holdsDescriptor(*block);) {
    const auto [index, isNew] = known.try_emplace(block, descriptors.size());
    (start ? descriptors.back().next : start) = index->second;
    if (!isNew) break;
    descriptors.push_back(readDescriptor(*block, operands));
    block = block->back().getNumSuccessors() == 1 ? block->back().getSuccessor(0) : nullptr;
  }
  return start;
}

std::vector<aie::Descriptor> readChain(mlir::Block& first, const Operands& operands) {
  BlockDescriptors known;
  std::vector<aie::Descriptor> chain;
  appendChain(first, operands, known, chain);
  return chain;
}

}  // namespace tilegauge::compiler
