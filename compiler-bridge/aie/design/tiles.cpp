#include <llvm/ADT/TypeSwitch.h>

#include "compiler-bridge/aie/design/parts.h"
#include "compiler-bridge/aie/design/placement.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"
#include "compiler-bridge/dialects/aie/objectfifo_ops.h"
#include "compiler-bridge/dialects/aie/route_ops.h"

namespace tilegauge::compiler {
namespace {

using aie::Direction;
using aie::TileKind;
using Tie = TileGraph::Tie;

TileKind kindOf(aie_ir::TileType type) {
  if (type == aie_ir::TileType::Core) return TileKind::Core;
  return type == aie_ir::TileType::Memory ? TileKind::Memory : TileKind::Shim;
}

/// Collects what the ops of a device need of the places of their tiles.
class GraphReader {
 public:
  GraphReader(aie_ir::DeviceOp device, const aie::Spec& spec) {
    for (mlir::Operation& op : *device.getBody()) {
      if (auto tile = mlir::dyn_cast<aie_ir::TileOp>(op)) {
        const aie::TileId place = {narrowed(tile.getCol()), narrowed(tile.getRow())};
        add(tile, {spec.kindOf(place), place.column, place.row});
      } else if (auto logical = mlir::dyn_cast<aie_ir::LogicalTileOp>(op)) {
        TileGraph::Tile open = {kindOf(logical.getTileType())};
        if (logical.getCol()) open.column = narrowed(*logical.getCol());
        if (logical.getRow()) open.row = narrowed(*logical.getRow());
        add(logical, open);
        hasLogicalTiles_ = true;
      }
    }
    if (!hasLogicalTiles_) return;
    for (aie_ir::LinkOp link : device.getOps<aie_ir::LinkOp>()) {
      for (const llvm::StringRef name : link.getInputs())
        linked_[name] = link.getInputs().size() > 1 ? Role::Branch : Role::Owner;
      for (const llvm::StringRef name : link.getOutputs())
        linked_[name] = link.getInputs().size() > 1 ? Role::Owner : Role::Branch;
    }
    for (mlir::Operation* op : allOf<mlir::Operation*>(device)) read(op);
  }

  const TileGraph& graph() const { return graph_; }
  const llvm::DenseMap<mlir::Value, size_t>& indices() const { return indices_; }

 private:
  /// Whether a linked fifo's objects are the ones that its link keeps.
  enum class Role : uint8_t { Unlinked, Owner, Branch };

  void add(mlir::Operation* op, TileGraph::Tile tile) {
    tile.location = locationOf(op);
    indices_[op->getResult(0)] = graph_.tiles.size();
    graph_.tiles.push_back(std::move(tile));
  }

  void tie(Tie::Kind kind, mlir::Value from, mlir::Value to) {
    if (from != to) graph_.ties.push_back({kind, indices_.lookup(from), indices_.lookup(to)});
  }

  void addPort(mlir::Value tile, aie::Bundle bundle, Direction direction, int64_t index) {
    if (bundle == aie::Bundle::Dma)
      graph_.channels.push_back({indices_.lookup(tile), direction, narrowed(index)});
  }

  void addBytes(mlir::Value tile, int64_t count, mlir::Type type, mlir::Operation* op) {
    int64_t& bytes = graph_.tiles[indices_.lookup(tile)].bytes;
    bytes = pattern::plus(bytes, pattern::times(count, sizeOf(contentsOf(type, op).type)));
  }

  /// Ties the tile of each core and DMA program that uses a buffer or a lock to its tile.
  void addUsers(mlir::Operation* op, mlir::Value tile) {
    for (mlir::Operation* user : op->getUsers()) {
      while (user && !mlir::isa<aie_ir::CoreOp, aie_ir::MemTileDmaOp>(user)) user = user->getParentOp();
      if (user) tie(Tie::Kind::Reach, user->getOperand(0), tile);
    }
  }

  void addFifo(aie_ir::ObjectFifoOp fifo) {
    llvm::SmallVector<mlir::Value> ends = {fifo.getProducerTile()};
    llvm::append_range(ends, fifo.getConsumerTiles());
    const Role role = linked_.lookup(fifo.getSymName());
    const llvm::SmallVector<int64_t> depths = fifo.getDepths();
    TileGraph::Stream stream;
    for (const auto [e, tile] : llvm::enumerate(ends)) {
      stream.ends.push_back(indices_.lookup(tile));
      if (role != Role::Branch) addBytes(tile, depths[depths.size() > 1 ? e : 0], fifo.getObjectType(), fifo);
    }
    const auto isCore = [&](size_t t) { return graph_.tiles[t].kind == TileKind::Core; };
    stream.mayShare = ends.size() == 2 && llvm::all_of(stream.ends, isCore) && role == Role::Unlinked &&
                      !fifo.getVia_DMA() && !fifo.getRepeatCount() && fifo.getToStream().empty() &&
                      fifo.getFromStream(0).empty();
    if (!fifo.getAieStream()) graph_.streams.push_back(std::move(stream));
    fifoEnds_[fifo.getSymName()] = std::move(ends);
  }

  void addPacketFlow(aie_ir::PacketFlowOp flow) {
    for (aie_ir::PacketSourceOp source : flow.getOps<aie_ir::PacketSourceOp>()) {
      addPort(source.getTile(), source.getBundle(), Direction::MM2S, source.getChannel());
      for (aie_ir::PacketDestOp dest : flow.getOps<aie_ir::PacketDestOp>()) {
        addPort(dest.getTile(), dest.getBundle(), Direction::S2MM, dest.getChannel());
        tie(Tie::Kind::Flow, source.getTile(), dest.getTile());
      }
    }
  }

  void read(mlir::Operation* any) {
    llvm::TypeSwitch<mlir::Operation*>(any)
        .Case([&](aie_ir::BufferOp op) {
          addBytes(op.getTile(), 1, op.getType(), op);
          addUsers(op, op.getTile());
        })
        .Case([&](aie_ir::LockOp op) { addUsers(op, op.getTile()); })
        .Case([&](aie_ir::ObjectFifoOp op) { addFifo(op); })
        .Case([&](aie_ir::AllocateOp op) {
          for (const mlir::Value end : fifoEnds_.lookup(op.getObjFifoName())) {
            const auto kind = [&](mlir::Value tile) { return graph_.tiles[indices_.lookup(tile)].kind; };
            if (kind(end) == kind(op.getDelegateTile())) tie(Tie::Kind::Reach, end, op.getDelegateTile());
          }
        })
        .Case([&](aie_ir::FlowOp op) {
          addPort(op.getSource(), op.getSourceBundle(), Direction::MM2S, op.getSourceChannel());
          addPort(op.getDest(), op.getDestBundle(), Direction::S2MM, op.getDestChannel());
          tie(Tie::Kind::Flow, op.getSource(), op.getDest());
        })
        .Case([&](aie_ir::PacketFlowOp op) { addPacketFlow(op); })
        .Case(
            [&](aie_ir::CascadeFlowOp op) { tie(Tie::Kind::Cascade, op.getSourceTile(), op.getDestTile()); });
  }

  TileGraph graph_;
  llvm::DenseMap<mlir::Value, size_t> indices_;
  llvm::StringMap<Role> linked_;
  llvm::StringMap<llvm::SmallVector<mlir::Value>> fifoEnds_;
  bool hasLogicalTiles_ = false;
};

}  // namespace

void readTiles(DeviceLowering& lowering) {
  const GraphReader reader(lowering.device, lowering.spec);
  const std::vector<aie::TileId> places = placeTiles(reader.graph(), lowering.spec);
  for (const auto& [value, index] : reader.indices()) lowering.table.tiles[value] = places[index];
  for (const auto& [place, tile] : llvm::zip(places, reader.graph().tiles)) {
    lowering.design.tiles.try_emplace(place, tile.location);
  }
}

}  // namespace tilegauge::compiler
