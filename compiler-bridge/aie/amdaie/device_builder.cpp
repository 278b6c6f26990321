#include "compiler-bridge/aie/amdaie/device_builder.h"

#include <fmt/format.h>

#include "compiler-bridge/aie/design/table.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"
#include "compiler-bridge/dialects/aie/route_ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/aie/limits.h"
#include "isa/pattern/rewrite.h"

namespace tilegauge::compiler {

DeviceBuilder::DeviceBuilder(aie_ir::DeviceOp device, Network& network, const aie::Spec& spec)
    : device_(device), network_(network), spec_(spec) {}

template <typename Op, typename... Arguments>
Op DeviceBuilder::declare(mlir::Location location, Arguments&&... arguments) {
  auto b = mlir::OpBuilder::atBlockBegin(device_.getBody());
  if (last_) b.setInsertionPointAfter(last_);
  Op op = Op::create(b, location, std::forward<Arguments>(arguments)...);
  last_ = op;
  return op;
}

std::string DeviceBuilder::freshName(const std::string& stem) {
  std::string name = stem;
  for (int number = 1; !names_.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
  return name;
}

Value DeviceBuilder::tile(aie::TileId id, mlir::Location location) {
  Value& known = tiles_[id];
  if (!known) known = declare<aie_ir::TileOp>(location, id.column, id.row);
  return known;
}

Value DeviceBuilder::addBuffer(Type type, aie::TileId id, const std::string& name, Operation* origin) {
  auto memory = cast<mlir::MemRefType>(type);
  if (!memory.hasStaticShape()) unsupported(origin, "memory on a tile must have a static size");
  return declare<aie_ir::BufferOp>(origin->getLoc(), memory, tile(id, origin->getLoc()), freshName(name));
}

Value DeviceBuilder::declaration(Value value, Operation* user) {
  if (const Value known = declarations_.lookup(value)) return known;
  if (auto lock = value.getDefiningOp<amdaie::LockOp>()) {
    const aie::TileId id = tileAt(lock.getTile(), lock);
    // The op is pure, so two with one number are one lock.
    Value& known = locks_[{id, lock.getValue()}];
    if (!known) {
      known = declare<aie_ir::LockOp>(
          lock.getLoc(), tile(id, lock.getLoc()), static_cast<int8_t>(lock.getInitValue().value_or(0)),
          freshName(fmt::format("lock_{}_{}_{}", id.column, id.row, lock.getValue())), lock.getValue());
    }
    return declarations_[value] = known;
  }
  auto buffer = value.getDefiningOp<amdaie::BufferOp>();
  if (!buffer) unsupported(user, "a buffer must be an amdaie.buffer, and a lock an amdaie.lock");
  const aie::TileId id = tileAt(buffer.getTile(), buffer);
  const std::string name =
      buffer.getSymName() ? buffer.getSymName()->str() : fmt::format("buffer_{}_{}", id.column, id.row);
  auto lowered = addBuffer(buffer.getType(), id, name, buffer).getDefiningOp<aie_ir::BufferOp>();
  if (buffer.getAddress()) lowered.setAddress(buffer.getAddress()->getSExtValue());
  if (buffer.getMemBank()) lowered.setMemBank(buffer.getMemBank()->getSExtValue());
  return declarations_[value] = lowered;
}

Value DeviceBuilder::privateBuffer(Value allocation, aie::TileId id) {
  Value& known = privateBuffers_[{allocation.getAsOpaquePointer(), id}];
  if (!known) {
    known = addBuffer(allocation.getType(), id, fmt::format("buffer_{}_{}", id.column, id.row),
                      allocation.getDefiningOp());
  }
  return known;
}

DeviceBuilder::Objects DeviceBuilder::declaredObjects(amdaie::LogicalObjectFifoFromBuffersOp fifo,
                                                      aie::TileId id) {
  const auto onTile = [&](ValueRange values) {
    Values found;
    for (const Value value : values) {
      const Value lowered = declaration(value, fifo);
      if (lowered.getDefiningOp()->getOperand(0) == tile(id, fifo.getLoc())) found.push_back(lowered);
    }
    return found;
  };
  const Values buffers = onTile(fifo.getBuffers());
  const Values free = onTile(fifo.getProducerLocks());
  const Values full = onTile(fifo.getConsumerLocks());
  if (buffers.empty() || free.size() != 1 || full.size() != 1) {
    refuse(fifo, "invalid-ir",
           fmt::format("the fifo has {} buffers, {} producer locks and {} consumer locks on tile {}, where "
                       "it needs a buffer or more and one lock of each kind",
                       buffers.size(), free.size(), full.size(), toString(id)));
  }
  return {buffers, {{free.front(), full.front()}}};
}

const DeviceBuilder::Objects& DeviceBuilder::objectsOf(const Pool& pool) {
  const auto [known, isNew] = objects_.try_emplace(&pool);
  Objects& objects = known->second;
  if (!isNew) return objects;
  Operation* fifo = pool.fifo.getDefiningOp();
  if (auto declared = dyn_cast<amdaie::LogicalObjectFifoFromBuffersOp>(fifo)) {
    return objects = declaredObjects(declared, pool.tile);
  }
  const std::string name = freshName(fmt::format("fifo_{}_{}", pool.tile.column, pool.tile.row));
  const int64_t depth = pool.fifo.getType().getDepth();
  if (depth < 1 || depth * pool.fan > aie::kMaxLockValue) {
    refuse(fifo, "aie.resource",
           fmt::format("a fifo of depth {} needs a lock that counts to {}, and one counts from 1 to {}",
                       depth, depth * pool.fan, aie::kMaxLockValue));
  }
  for (int64_t object = 0; object < depth; ++object) {
    objects.buffers.push_back(addBuffer(pool.fifo.getType().getElementType(), pool.tile,
                                        fmt::format("{}_object_{}", name, object), fifo));
  }
  const auto addLock = [&](int64_t initial, const char* what) {
    return declare<aie_ir::LockOp>(fifo->getLoc(), tile(pool.tile, fifo->getLoc()), initial,
                                   freshName(name + what));
  };
  for (size_t pair = 0; pair < pool.lockPairs; ++pair) {
    objects.locks.push_back({addLock(depth * pool.fan, "_free"), addLock(0, "_full")});
  }
  return objects;
}

void DeviceBuilder::importSymbols(Operation* op, Operation* scope) {
  SmallVector<Operation*> pending{op};
  while (!pending.empty()) {
    const auto uses = mlir::SymbolTable::getSymbolUses(pending.pop_back_val());
    if (!uses) continue;
    for (const mlir::SymbolTable::SymbolUse& use : *uses) {
      Operation* symbol = mlir::SymbolTable::lookupNearestSymbolFrom(scope, use.getSymbolRef());
      if (!symbol || !imported_.insert(symbol).second) continue;
      pending.push_back(mlir::OpBuilder::atBlockBegin(device_.getBody()).clone(*symbol));
    }
  }
}

void DeviceBuilder::describe(mlir::OpBuilder& b, mlir::Location location, const End& end,
                             const RingStep& step, size_t object) {
  const Objects& objects = objectsOf(*end.pool);
  const bool writes = end.side == amdaie::Side::Target;
  if (step.acquire) {
    const Locks& locks = objects.locks[*step.acquire];
    aie_ir::UseLockOp::create(b, location, writes ? locks.free : locks.full,
                              aie::LockAction::AcquireGreaterEqual, end.amount);
  }
  const Value buffer = objects.buffers[object];
  // A pattern that no descriptor can hold stays as it is, for the array's rules to report.
  const pattern::Strided access =
      aie::legalPattern(step.access, 8 * bytesOf(elementOf(buffer)), spec_.kindOf(end.channel.tile))
          .value_or(pattern::canonical(step.access));
  addDescriptor(b, location, buffer, access, end);
  if (step.release) {
    const Locks& locks = objects.locks[*step.release];
    aie_ir::UseLockOp::create(b, location, writes ? locks.full : locks.free, aie::LockAction::Release,
                              end.amount);
  }
}

void DeviceBuilder::addFlow(ArrayRef<End*> ends) {
  amdaie::ConnectionOp connection = ends.front()->connection;
  const mlir::Location location = connection.getLoc();
  const auto sources = network_.endsOf(connection, amdaie::Side::Source);
  const auto targets = network_.endsOf(connection, amdaie::Side::Target);
  const auto tileOf = [&](const End* end) { return tile(end->channel.tile, location); };
  mlir::OpBuilder b = atEnd();
  if (const std::optional<int64_t> id = ends.front()->packetId) {
    auto flow = aie_ir::PacketFlowOp::create(b, location, *id);
    if (amdaie::FlowOp declared = flowOf(connection);
        declared && declared.getKeepPktHeader().value_or(false)) {
      flow.setKeepPktHeader(true);
    }
    b.setInsertionPointToEnd(flow.getBody());
    for (const End* end : sources) {
      aie_ir::PacketSourceOp::create(b, location, tileOf(end), aie::Bundle::Dma, end->channel.index);
    }
    for (const End* end : targets) {
      aie_ir::PacketDestOp::create(b, location, tileOf(end), aie::Bundle::Dma, end->channel.index);
    }
    aie_ir::EndOp::create(b, location);
    return;
  }
  for (const End* source : sources) {
    for (const End* target : targets) {
      if (!circuits_.emplace(source->channel, target->channel).second) continue;
      aie_ir::FlowOp::create(b, location, tileOf(source), aie::Bundle::Dma, source->channel.index,
                             tileOf(target), aie::Bundle::Dma, target->channel.index);
    }
  }
}

void DeviceBuilder::addFlows() {
  for (const auto& [connection, ends] : network_.connections()) addFlow(ends);
}

void DeviceBuilder::addRings(aie::TileId id, ArrayRef<const End*> ends) {
  mlir::OpBuilder b = atEnd();
  mlir::Location location = ends.front()->ring->getLoc();
  Operation* program = spec_.kindOf(id) == aie::TileKind::Memory
                           ? aie_ir::MemTileDmaOp::create(b, location, tile(id, location))
                           : aie_ir::MemOp::create(b, location, tile(id, location)).getOperation();
  mlir::Region& region = program->getRegion(0);
  for (const End* end : ends) {
    location = end->ring->getLoc();
    Block* start = &region.back();
    SmallVector<Block*> blocks;
    for (size_t object = 0; object < objectsOf(*end->pool).buffers.size(); ++object) {
      for (const RingStep& step : end->steps) {
        b.setInsertionPointToEnd(blocks.emplace_back(&region.emplaceBlock()));
        describe(b, location, *end, step, object);
      }
    }
    for (const auto [number, block] : llvm::enumerate(blocks)) {
      b.setInsertionPointToEnd(block);
      aie_ir::NextBdOp::create(b, location, blocks[(number + 1) % blocks.size()]);
    }
    b.setInsertionPointToEnd(start);
    aie_ir::DmaStartOp::create(b, location, end->channel.direction, end->channel.index, blocks.front(),
                               &region.emplaceBlock());
  }
  b.setInsertionPointToEnd(&region.back());
  aie_ir::EndOp::create(b, location);
}

void DeviceBuilder::addRings() {
  std::map<aie::TileId, SmallVector<const End*>> byTile;
  for (const End& end : network_.ends()) {
    if (end.ring) byTile[end.channel.tile].push_back(&end);
  }
  for (const auto& [id, ends] : byTile) addRings(id, ends);
}

aie_ir::DmaBdOp addDescriptor(mlir::OpBuilder& b, mlir::Location location, Value buffer,
                              const pattern::Strided& access, const End& end) {
  const pattern::Strided written = pattern::isContiguous(access) ? pattern::Strided{access.offset} : access;
  auto op = aie_ir::DmaBdOp::create(b, location, buffer, written, access.count());
  if (end.packetId && end.side == amdaie::Side::Source) {
    op.setPacketAttr(aie_ir::PacketAttr::get(b.getContext(), 0, *end.packetId));
  }
  return op;
}

void addUseLock(mlir::OpBuilder& b, amdaie::UseLockOp op, DeviceBuilder& device) {
  aie::LockAction action = aie::LockAction::Release;
  if (op.getAction() == amdaie::LockAction::Acquire) action = aie::LockAction::Acquire;
  if (op.getAction() == amdaie::LockAction::AcquireGreaterOrEqual)
    action = aie::LockAction::AcquireGreaterEqual;
  aie_ir::UseLockOp::create(b, op.getLoc(), device.declaration(op.getLock(), op), action,
                            static_cast<int8_t>(op.getValue()));
}

}  // namespace tilegauge::compiler
