#include "compiler-bridge/aie/objectfifo/read.h"

#include <fmt/format.h>

#include <set>

#include "compiler-bridge/aie/design/notes.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/objectfifo/holdings.h"
#include "compiler-bridge/dialects/aie/objectfifo_ops.h"

namespace tilegauge::compiler {
namespace {

using objectfifo::End;
using objectfifo::Fifo;

/// The values of `aie_stream`.
enum StreamEnds : int64_t { kProducer, kConsumer, kBoth };

std::vector<End> readEnds(aie_ir::ObjectFifoOp op, const DeviceTable& table) {
  const llvm::SmallVector<int64_t> depths = op.getDepths();
  std::vector<End> ends = {{.tile = table.tileOf(op.getProducerTile(), op),
                            .object = contentsOf(op.getObjectType(), op),
                            .depth = depths.front(),
                            .dimensions = op.getToStream()}};
  if (op.getProdDmaChannel()) ends.front().channel = narrowed(*op.getProdDmaChannel());
  const llvm::ArrayRef<int32_t> channels = op.getConsDmaChannels().value_or(llvm::ArrayRef<int32_t>());
  for (const auto [c, tile] : llvm::enumerate(op.getConsumerTiles())) {
    ends.push_back({.tile = table.tileOf(tile, op),
                    .object = contentsOf(op.getConsumerObjectType(), op),
                    .depth = depths[depths.size() > 1 ? c + 1 : 0],
                    .dimensions = op.getFromStream(c)});
    if (c < channels.size() && channels[c] >= 0) ends.back().channel = channels[c];
  }
  if (const std::optional<int64_t> streams = op.getAieStream()) {
    for (size_t e = 0; e < ends.size(); ++e) {
      if (*streams == kBoth || *streams == (e == 0 ? kProducer : kConsumer)) {
        ends[e].streamPort = narrowed(op.getAieStreamPort().value_or(0));
      }
    }
  }
  return ends;
}

Fifo readFifo(aie_ir::ObjectFifoOp op, const DeviceTable& table) {
  Fifo fifo = {.name = "@" + op.getSymName().str(),
               .ends = readEnds(op, table),
               .listsDepths = op.getDepths().size() > 1,
               .viaDma = op.getVia_DMA(),
               .isSynchronized = !op.getDisableSynchronization(),
               .usesPlio = op.getPlio(),
               .repeats = op.getRepeatCount(),
               .iterations = op.getIterCount(),
               .padding = aie_ir::paddingOf(op.getPadDimensionsAttr()),
               .padValue = static_cast<uint32_t>(op.getPadValue()),
               .location = locationOf(op)};
  if (op.getPacketId()) fifo.packet = {.id = *op.getPacketId()};
  if (op.getInitValues()) {
    for (const mlir::Attribute value : op.getInitValuesAttr()) {
      fifo.initial.push_back(initialBytes(value, fifo.producer().object, op));
    }
  }
  return fifo;
}

/// The index of the end with that port on that tile.
std::optional<size_t> endOn(const Fifo& fifo, aie_ir::FifoPort port, aie::TileId tile) {
  for (size_t e = 0; e < fifo.ends.size(); ++e) {
    if (fifo.ends[e].tile == tile && (e == 0) == (port == aie_ir::FifoPort::Produce)) return e;
  }
  return std::nullopt;
}

}  // namespace

ObjectFifos::ObjectFifos(DeviceLowering& lowering) {
  const auto ops = llvm::to_vector(lowering.device.getOps<aie_ir::ObjectFifoOp>());
  std::set<std::optional<int64_t>> packetIds;
  for (const aie::Flow& flow : lowering.design.flows) packetIds.insert(flow.packetId);
  for (aie_ir::ObjectFifoOp op : ops) packetIds.insert(op.getPacketId());
  int64_t nextId = 0;
  for (aie_ir::ObjectFifoOp op : ops) {
    indices_[op.getSymName()] = fifos_.size();
    Fifo& fifo = fifos_.emplace_back(readFifo(op, lowering.table));
    if (!op.getPacket() || fifo.packet) continue;
    while (!packetIds.insert(nextId).second) ++nextId;
    fifo.packet = {.id = nextId};
  }
  readDelegates(lowering);
  readExternalBuffers(lowering);
  readAcquires(lowering);
  lowered_ = objectfifo::lower(fifos_, readLinks(lowering.device), lowering.spec, lowering.design);

  for (const auto& [name, f] : indices_) {
    for (const objectfifo::LoweredEnd& end : lowered_[f]) {
      if (!end.channel || lowering.spec.kindOf(end.channel->tile) != aie::TileKind::Shim) continue;
      const bool sends = end.channel->direction == aie::Direction::MM2S;
      lowering.table.channelSymbols.try_emplace(name, *end.channel, sends ? fifos_[f].packet : std::nullopt);
    }
  }
}

void ObjectFifos::readDelegates(DeviceLowering& lowering) {
  for (aie_ir::AllocateOp op : lowering.device.getOps<aie_ir::AllocateOp>()) {
    Fifo& fifo = named(op.getObjFifoName());
    if (fifo.delegate) {
      throw Refusal(
          "invalid-ir", fmt::format("{} is allocated twice, and may be once", fifo.name),
          {locationOf(op), party(fifo.delegate->location, "first allocated here"), party(fifo.location)});
    }
    fifo.delegate = {lowering.table.tileOf(op.getDelegateTile(), op), locationOf(op)};
  }
}

void ObjectFifos::readExternalBuffers(DeviceLowering& lowering) {
  for (auto op : lowering.device.getOps<aie_ir::RegisterExternalBuffersOp>()) {
    Fifo& fifo = named(op.getObjFifoName());
    const aie::TileId tile = lowering.table.tileOf(op.getTile(), op);
    const auto end = std::ranges::find(fifo.ends, tile, &End::tile);
    if (end == fifo.ends.end() || lowering.spec.kindOf(tile) != aie::TileKind::Shim) {
      refuse(op, "invalid-ir",
             fmt::format("external buffers are for a shim end, and {} has none on tile {}", fifo.name,
                         toString(tile)));
    }
    for (const mlir::Value value : op.getExternalBuffers()) {
      const aie::BufferRef buffer = lowering.table.bufferOf(value, op);
      if (!buffer.isHost)
        refuse(op, "invalid-ir", "this has a buffer on a tile where an aie.external_buffer is needed");
      end->externalBuffers.push_back({buffer.index, contentsOf(value.getType(), op)});
    }
  }
}

void ObjectFifos::readAcquires(DeviceLowering& lowering) {
  aie_ir::DeviceOp device = lowering.device;
  const mlir::SymbolTable symbols(device);
  for (aie_ir::CoreOp core : device.getOps<aie_ir::CoreOp>()) {
    const aie::TileId tile = lowering.table.tileOf(core.getTile(), core);
    for (mlir::Operation* code : codeOf(core, symbols)) {
      for (aie_ir::AcquireOp op : allOf<aie_ir::AcquireOp>(code)) {
        Fifo& fifo = named(op.getObjFifoName());
        if (const std::optional<size_t> e = endOn(fifo, op.getPort(), tile)) {
          fifo.ends[*e].largestAcquire = std::max(fifo.ends[*e].largestAcquire, op.getCount());
        }
      }
    }
  }
}

std::vector<objectfifo::Link> ObjectFifos::readLinks(aie_ir::DeviceOp device) const {
  std::vector<objectfifo::Link> links;
  for (aie_ir::LinkOp op : device.getOps<aie_ir::LinkOp>()) {
    objectfifo::Link& link = links.emplace_back(objectfifo::Link{.location = locationOf(op)});
    for (const llvm::StringRef name : op.getInputs()) link.inputs.push_back(indices_.lookup(name));
    for (const llvm::StringRef name : op.getOutputs()) link.outputs.push_back(indices_.lookup(name));
    const bool isJoin = link.inputs.size() > 1;
    llvm::append_range(link.offsets, isJoin ? op.getInputOffsets() : op.getOutputOffsets());
    if (!link.offsets.empty() && !(isJoin ? op.getOutputOffsets() : op.getInputOffsets()).empty()) {
      refuse(op, "invalid-ir",
             "a link has offsets for the inputs of a join or the outputs of a distribute, and this one has "
             "both");
    }
  }
  return links;
}

ObjectFifos::CoreEnd ObjectFifos::endFor(mlir::Operation* op, llvm::StringRef name, aie_ir::FifoPort port,
                                         aie::TileId tile) const {
  const size_t f = indices_.lookup(name);
  const Fifo& fifo = fifos_[f];
  const auto refuseUse = [&](const std::string& why, const Location& cause) {
    return Refusal("invalid-ir",
                   fmt::format("the core of tile {} cannot {} {}: {}", toString(tile),
                               port == aie_ir::FifoPort::Produce ? "produce" : "consume", fifo.name, why),
                   {locationOf(op), party(cause)});
  };
  const std::optional<size_t> e = endOn(fifo, port, tile);
  if (!e) throw refuseUse("that end is on another tile", fifo.location);
  const objectfifo::LoweredEnd& end = lowered_[f][*e];
  if (end.link) throw refuseUse("a link moves its objects there", *end.link);
  if (fifo.ends[*e].streamPort)
    throw refuseUse("that end is a stream port, and has no objects", fifo.location);
  if (end.buffers.empty()) throw refuseUse("that end has a depth of 0", fifo.location);
  return {fifo, end};
}

}  // namespace tilegauge::compiler
