#include "compiler-bridge/aie/design/device.h"

#include <fmt/format.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/IR/IRMapping.h>

#include "compiler-bridge/aie/design/parts.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/link/link.h"
#include "compiler-bridge/aie/objectfifo/read.h"
#include "compiler-bridge/aie/sequence/sequence.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/storage.h"

namespace tilegauge::compiler {
namespace {

using Arguments = std::optional<std::vector<Argument>>;

void checkFamily(aie_ir::DeviceOp device) {
  if (device.getMachine() == "xcvc1902")
    unsupported(device, "xcvc1902 is a first-generation array, which is not modelled");
}

void readHostBuffers(aie_ir::RuntimeSequenceOp sequence, const Arguments& arguments,
                     DeviceLowering& lowering) {
  std::vector<aie::HostBuffer>& buffers = lowering.design.hostBuffers;
  const auto add = [&](mlir::Value value, aie::HostBuffer buffer) {
    lowering.table.buffers[value] = {.isHost = true, .index = buffers.size()};
    buffers.push_back(std::move(buffer));
  };
  for (const mlir::BlockArgument value :
       sequence ? sequence.getBody()->getArguments() : mlir::Block::BlockArgListType()) {
    const auto type = mlir::dyn_cast<mlir::BaseMemRefType>(value.getType());
    if (!type) continue;
    aie::HostBuffer buffer = {
        .type = type.hasStaticShape() ? contentsOf(type, sequence).type : describe(type, sequence).type,
        .location = locationOf(sequence)};
    if (!type.hasRank()) buffer.type.shape = {kDynamicSize};
    const Argument* argument = arguments ? &arguments->at(value.getArgNumber()) : nullptr;
    if (const auto* pointer = argument ? std::get_if<Argument::Pointer>(&argument->value) : nullptr) {
      buffer.name = pointer->buffer;
      buffer.offsetBytes = pattern::times(pointer->offset, bytesOf(buffer.type.element));
    }
    add(value, std::move(buffer));
  }
  for (aie_ir::ExternalBufferOp op : allOf<aie_ir::ExternalBufferOp>(lowering.device)) {
    add(op, {.name = arguments ? op.getSymName().value_or("").str() : "",
             .type = contentsOf(op.getType(), op).type,
             .location = locationOf(op)});
  }
}

void readBuffers(DeviceLowering& lowering) {
  std::vector<aie::TileBuffer>& buffers = lowering.design.buffers;
  for (aie_ir::BufferOp op : allOf<aie_ir::BufferOp>(lowering.device)) {
    const Contents contents = contentsOf(op.getType(), op);
    const Location location = locationOf(op);
    lowering.table.buffers[op] = {.index = buffers.size()};
    if (op.getSymName()) lowering.table.bufferSymbols.try_emplace(*op.getSymName(), buffers.size());
    buffers.push_back({.name = op.getSymName() ? op.getSymName()->str()
                                               : fmt::format("the buffer of line {}", location.line),
                       .tile = lowering.table.tileOf(op.getTile(), op),
                       .type = contents.type,
                       .address = op.getAddress(),
                       .bank = op.getMemBank(),
                       .location = location});
    if (op.getInitialValue()) buffers.back().initial = initialBytes(*op.getInitialValue(), contents, op);
  }
}

std::string nameOf(aie_ir::LockOp lock) {
  if (lock.getSymName()) return fmt::format("lock '{}'", lock.getSymName()->str());
  if (lock.getLockID()) return fmt::format("lock {}", *lock.getLockID());
  return fmt::format("the lock of line {}", locationOf(lock).line);
}

void readLocks(DeviceLowering& lowering) {
  std::vector<aie::Lock>& locks = lowering.design.locks;
  for (aie_ir::LockOp op : allOf<aie_ir::LockOp>(lowering.device)) {
    lowering.table.locks[op] = locks.size();
    locks.push_back(
        {nameOf(op), lowering.table.tileOf(op.getTile(), op), op.getLockID(), op.getInit(), locationOf(op)});
  }
  // Older programs set a lock's first value with a release in the device itself.
  for (aie_ir::UseLockOp use : lowering.device.getOps<aie_ir::UseLockOp>()) {
    const std::optional<int64_t> amount = mlir::getConstantIntValue(use.getAmount());
    if (!amount || use.getAction() != aie::LockAction::Release) {
      unsupported(use, "outside a core and a descriptor, only the release of a constant is modelled");
    }
    locks[lowering.table.lockOf(use.getLock(), use)].initial = *amount;
  }
}

void readAllocations(DeviceLowering& lowering) {
  for (auto op : lowering.device.getOps<aie_ir::ShimDmaAllocationOp>()) {
    const aie::ChannelId channel = {lowering.table.tileOf(op.getTile(), op), op.getChannelDir(),
                                    narrowed(op.getChannelIndex())};
    if (lowering.spec.kindOf(channel.tile) != aie::TileKind::Shim) {
      refuse(op, "invalid-ir",
             fmt::format("@{} needs a shim tile, and {} is a {}", op.getName().str(), toString(channel.tile),
                         nameOf(lowering.spec.kindOf(channel.tile))));
    }
    lowering.table.channelSymbols.try_emplace(op.getName(), channel, aie_ir::headerOf(op.getPacketAttr()));
    lowering.design.channelNames.try_emplace(channel,
                                             aie::ChannelName{"@" + op.getName().str(), locationOf(op)});
  }
}

}  // namespace

aie::Design lowerDevice(mlir::Operation* device, mlir::Operation* sequence, const Arguments& arguments,
                        const aie::Spec& spec, const Externals& externals) {
  checkFamily(mlir::cast<aie_ir::DeviceOp>(device));
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(device->getLoc());
  mlir::IRMapping copies;
  module->push_back(device->clone(copies));
  DeviceLowering lowering = {mlir::cast<aie_ir::DeviceOp>(copies.lookup(device)), spec, DeviceTable()};
  auto control =
      mlir::cast_if_present<aie_ir::RuntimeSequenceOp>(sequence ? copies.lookup(sequence) : nullptr);
  lowering.design.name = control ? control.getName() : lowering.device.getSymName().value_or("main");
  lowering.design.location = locationOf(sequence ? sequence : device);
  try {
    inlineResources(lowering.device);
    linkBodies(lowering.device, externals);
    readTiles(lowering);
    readHostBuffers(control, arguments, lowering);
    readBuffers(lowering);
    readLocks(lowering);
    readAllocations(lowering);
    readDmaPrograms(lowering);
    readFlows(lowering);
    const ObjectFifos fifos(lowering);
    lowerCores(lowering, fifos, externals);
    if (control) lowerSequence(control, arguments, lowering.table, spec, lowering.design);
  } catch (const Refusal& refusal) {
    lowering.design.verdict.findings.push_back(refusal.finding());
    return std::move(lowering.design);
  }
  for (aie_ir::TraceOp trace : lowering.device.getOps<aie_ir::TraceOp>()) {
    lowering.design.verdict.notChecked.push_back(
        {"the trace @" + trace.getSymName().str(), "trace units are not modelled"});
  }
  return std::move(lowering.design);
}

}  // namespace tilegauge::compiler
