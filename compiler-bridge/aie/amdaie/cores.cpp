#include <fmt/format.h>
#include <mlir/Transforms/RegionUtils.h>

#include "compiler-bridge/aie/amdaie/device_builder.h"
#include "compiler-bridge/aie/design/table.h"
#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler {
namespace {

using amdaie::LogicalObjectFifoPort;

/// The same memory in another type, where a program's types differ in spelling or in shape.
Value viewAs(mlir::OpBuilder& b, Value buffer, mlir::MemRefType type, Operation* user) {
  auto own = cast<mlir::MemRefType>(buffer.getType());
  if (own.getElementType() != type.getElementType() || !type.hasStaticShape() ||
      !type.getLayout().isIdentity()) {
    if (own == type) return buffer;
    unsupported(user, fmt::format("an object of {} cannot be accessed as {}", printed(own), printed(type)));
  }
  if (own.getMemorySpace() != type.getMemorySpace()) {
    own = mlir::MemRefType::Builder(own).setMemorySpace(type.getMemorySpace());
    buffer = memref::MemorySpaceCastOp::create(b, user->getLoc(), own, buffer);
  }
  if (own == type) return buffer;
  return memref::ReinterpretCastOp::create(b, user->getLoc(), type, buffer, 0, type.getShape(),
                                           type.getStridesAndOffset().first);
}

/// Copies a core's program, and replaces its fifos by locks and buffers.
class CoreCopy {
 public:
  CoreCopy(amdaie::CoreOp core, DeviceBuilder& device)
      : device_(device), tile_(tileAt(core.getTile(), core)), b_(device.atEnd()) {
    auto copy = aie_ir::CoreOp::create(b_, core.getLoc(), device.tile(tile_, core.getLoc()));
    copy->setDiscardableAttrs(core->getDiscardableAttrDictionary());
    if (core.getStackSize()) copy.setStackSize(*core.getStackSize());
    if (core.getLinkWith()) copy.setLinkWith(core.getLinkWith());
    body_ = &copy.getBody().front();
    b_.setInsertionPointToEnd(body_);

    llvm::SetVector<Value> outside;
    mlir::getUsedValuesDefinedAbove(core.getRegion(), outside);
    for (const Value value : outside) bringIn(value, core);
    for (Operation& op : core.getBody()->without_terminator()) b_.clone(op, mapping_);
    aie_ir::EndOp::create(b_, core.getBody()->getTerminator()->getLoc());

    SmallVector<Operation*> ops;
    copy->walk([&](Operation* op) { ops.push_back(op); });
    for (Operation* op : ops) lower(op);
    for (Operation* op : llvm::reverse(replaced_)) {
      if (!op->use_empty())
        unsupported(op, "an acquired object can only be used by logicalobjectfifo.access");
      op->erase();
    }
    for (const Value value : outside) {
      const auto isHere = [&](Operation* user) { return copy->isAncestor(user); };
      const auto user = llvm::find_if(value.getUsers(), isHere);
      if (user != value.getUsers().end()) unsupported(*user, "a core cannot use this value from outside it");
    }
    device.importSymbols(copy, core);
  }

 private:
  /// Locks, connections and fifos stay as they are, until the ops that name them are replaced.
  void bringIn(Value value, Operation* user) {
    Operation* op = value.getDefiningOp();
    if (!op || mapping_.contains(value)) return;
    if (isa<amdaie::BufferOp>(op)) {
      mapping_.map(value, device_.declaration(value, user));
    } else if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      mapping_.map(value, device_.privateBuffer(value, tile_));
    } else if (isa<amdaie::ReferenceToOp>(op) || (mlir::isPure(op) && op->getNumRegions() == 0 &&
                                                  !isa<amdaie::AMDAIEDialect>(op->getDialect()) &&
                                                  op->getName().getDialectNamespace() != "hal")) {
      for (const Value operand : op->getOperands()) bringIn(operand, user);
      if (!llvm::all_of(op->getOperands(), [&](Value operand) { return mapping_.contains(operand); })) return;
      b_.clone(*op, mapping_);
    }
  }

  void lower(Operation* op) {
    b_.setInsertionPoint(op);
    if (auto use = dyn_cast<amdaie::UseLockOp>(op)) {
      addUseLock(b_, use, device_);
    } else if (auto acquire = dyn_cast<amdaie::LogicalObjectFifoAcquireOp>(op)) {
      lowerAcquire(acquire);
    } else if (auto release = dyn_cast<amdaie::LogicalObjectFifoReleaseOp>(op)) {
      const End& end = endFor(op, release.getDma(), release.getPort(), release.getSize());
      const DeviceBuilder::Locks& locks = device_.objectsOf(*end.pool).locks[end.locks];
      aie_ir::UseLockOp::create(b_, op->getLoc(), end.side == amdaie::Side::Target ? locks.free : locks.full,
                                aie::LockAction::Release, 1);
    } else if (auto access = dyn_cast<amdaie::LogicalObjectFifoAccessOp>(op)) {
      access.replaceAllUsesWith(viewAs(b_, objectOf(access), access.getType(), op));
    } else if (auto reference = dyn_cast<amdaie::ReferenceToOp>(op)) {
      reference.replaceAllUsesWith(reference.getInput());
    } else if (auto allocation = dyn_cast<memref::AllocOp>(op)) {
      allocation.replaceAllUsesWith(device_.privateBuffer(allocation, tile_));
    } else if (llvm::isa_and_present<amdaie::AMDAIEDialect>(op->getDialect())) {
      unsupported(op, fmt::format("{} inside a core has no lowering", printed(op->getName())));
    } else if (!isa<memref::DeallocOp>(op)) {
      return;
    }
    replaced_.push_back(op);
  }

  /// The end of the connection whose objects the core consumes or produces.
  const End& endFor(Operation* op, Value connection, LogicalObjectFifoPort port,
                    std::optional<uint32_t> size) {
    if (size.value_or(1) != 1) unsupported(op, fmt::format("a core takes 1 object at a time, not {}", *size));
    const bool consumes = port == LogicalObjectFifoPort::Consume;
    const amdaie::Side side = consumes ? amdaie::Side::Target : amdaie::Side::Source;
    for (const End* end : device_.network().endsOf(connection, side)) {
      if (end->pool && end->channel.tile == tile_) return *end;
    }
    refuse(op, "invalid-ir",
           fmt::format("the core of tile {} {} objects of a connection that does not {} there",
                       toString(tile_), consumes ? "consumes" : "produces", consumes ? "end" : "start"));
  }

  void lowerAcquire(amdaie::LogicalObjectFifoAcquireOp op) {
    const End& end = endFor(op, op.getDma(), op.getPort(), op.getSize());
    const DeviceBuilder::Objects& objects = device_.objectsOf(*end.pool);
    const DeviceBuilder::Locks& locks = objects.locks[end.locks];
    const mlir::Location location = op.getLoc();
    aie_ir::UseLockOp::create(b_, location, end.side == amdaie::Side::Target ? locks.full : locks.free,
                              aie::LockAction::AcquireGreaterEqual, 1);
    Value& object = objects_[op];
    object = objects.buffers.front();
    if (objects.buffers.size() == 1) return;

    // A counter in memory follows any control flow, where unrolling by the depth would not.
    const auto number = [&](size_t value) -> Value {
      return arith::ConstantIntOp::create(b_, location, value, 32);
    };
    const Value counter = counterFor(end, location);
    const Value turn = memref::LoadOp::create(b_, location, counter);
    Value next = number(1);
    for (const auto [index, buffer] : llvm::drop_begin(llvm::enumerate(objects.buffers))) {
      if (buffer.getType() != object.getType()) unsupported(op, "the buffers of a fifo must have one type");
      const Value isTurn = arith::CmpIOp::create(b_, location, arith::CmpIPredicate::eq, turn, number(index));
      object = arith::SelectOp::create(b_, location, isTurn, buffer, object);
      next =
          arith::SelectOp::create(b_, location, isTurn, number((index + 1) % objects.buffers.size()), next);
    }
    memref::StoreOp::create(b_, location, next, counter);
  }

  Value counterFor(const End& end, mlir::Location location) {
    Value& counter = counters_[&end];
    if (counter) return counter;
    auto b = mlir::OpBuilder::atBlockBegin(body_);
    counter = memref::AllocaOp::create(b, location, mlir::MemRefType::get({}, b.getI32Type()));
    memref::StoreOp::create(b, location, arith::ConstantIntOp::create(b, location, 0, 32), counter);
    return counter;
  }

  /// A fifo that nothing acquires is plain memory.
  Value objectOf(amdaie::LogicalObjectFifoAccessOp op) {
    if (const Value acquired = objects_.lookup(op.getInput())) return acquired;
    if (!isa_and_present<amdaie::LogicalObjectFifoFromMemrefOp, amdaie::LogicalObjectFifoFromBuffersOp>(
            op.getInput().getDefiningOp())) {
      unsupported(op, "the accessed fifo must come straight from an acquire, from_memref or from_buffers");
    }
    return device_.objectsOf(device_.network().poolOf(op.getInput(), tile_)).buffers.front();
  }

  DeviceBuilder& device_;
  aie::TileId tile_;
  mlir::OpBuilder b_;
  Block* body_ = nullptr;
  mlir::IRMapping mapping_;
  SmallVector<Operation*> replaced_;
  llvm::DenseMap<Value, Value> objects_;
  llvm::DenseMap<const End*, Value> counters_;
};

}  // namespace

void addCore(amdaie::CoreOp core, DeviceBuilder& device) { const CoreCopy copy(core, device); }

}  // namespace tilegauge::compiler
