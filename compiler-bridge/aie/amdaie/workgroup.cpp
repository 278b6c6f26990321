#include "compiler-bridge/aie/amdaie/workgroup.h"

#include "compiler-bridge/core/lower.h"
#include "compiler-bridge/dialects/amdaie/ops.h"
#include "compiler-bridge/dialects/hal/ops.h"

namespace tilegauge::compiler {
namespace {

using amdaie::LogicalObjectFifoPort;
using amdaie::Side;

/// A core's own end of a connection.
Side sideAtCore(Builder& b, Value connection) {
  auto core = b.getInsertionBlock()->getParent()->getParentOfType<amdaie::CoreOp>();
  return llvm::is_contained(core.getInputDmas(), connection) ? Side::Target : Side::Source;
}

LogicalObjectFifoPort portAt(Side side) {
  return side == Side::Target ? LogicalObjectFifoPort::Consume : LogicalObjectFifoPort::Produce;
}

Type signlessTypeOf(ElementType type, mlir::Builder& b) {
  switch (type) {
    case ElementType::F64: return b.getF64Type();
    case ElementType::F32: return b.getF32Type();
    case ElementType::F16: return b.getF16Type();
    case ElementType::BF16: return b.getBF16Type();
    case ElementType::F8E4M3: return b.getType<mlir::Float8E4M3FNType>();
    case ElementType::F8E5M2: return b.getType<mlir::Float8E5M2Type>();
    case ElementType::I1: return b.getI1Type();
    default: return b.getIntegerType(8 * tilegauge::bytesOf(type));
  }
}

amdaie::Access written(mlir::MLIRContext* context, const pattern::Strided& access) {
  return access.dimensions.empty() ? amdaie::Access() : amdaie::accessOf(context, access);
}

}  // namespace

Workgroup::Workgroup(const std::string& name, mlir::Location location, const aie::Spec& spec,
                     const Buffers& buffers)
    : spec_(spec), buffers_(buffers), design_(location), control_(location), transfers_(spec, location) {
  mlir::MLIRContext* context = location.getContext();
  context->loadDialect<amdaie::AMDAIEDialect, hal::HALDialect, arith::ArithDialect, linalg::LinalgDialect,
                       memref::MemRefDialect, scf::SCFDialect, mlir::func::FuncDialect,
                       mlir::math::MathDialect, mlir::vector::VectorDialect>();
  program_.module = mlir::ModuleOp::create(location);
  (*program_.module)->setAttr(hal::kTargetAttribute, hal::targetFor(context, spec.name));
  design_.setInsertionPointToEnd(program_.module->getBody());
  function_ = mlir::func::FuncOp::create(design_, name, design_.getFunctionType({}, {}));
  design_.setInsertionPointToEnd(function_.addEntryBlock());
  auto workgroup = amdaie::WorkgroupOp::create(design_, location);
  mlir::func::ReturnOp::create(design_);
  design_.setInsertionPoint(workgroup.getControlCode());
  control_.setInsertionPoint(workgroup.getControlCode().getBody()->getTerminator());
}

Value Workgroup::tile(aie::TileId id) {
  Value& known = tiles_[id];
  if (!known)
    known = amdaie::TileOp::create(design_, design_.getIndexType(), index(id.column), index(id.row));
  return known;
}

Value Workgroup::index(int64_t value) {
  Value& known = indices_[value];
  if (!known) known = arith::ConstantIndexOp::create(design_, value);
  return known;
}

mlir::MemRefType Workgroup::objectType(aie::TileId tile, ArrayRef<int64_t> shape, Type element) const {
  const auto level = static_cast<int32_t>(spec_.kindOf(tile));
  return mlir::MemRefType::get(shape, element, mlir::AffineMap(),
                               mlir::Builder(element.getContext()).getI32IntegerAttr(level));
}

Value Workgroup::fifo(ArrayRef<aie::TileId> tiles, ArrayRef<int64_t> shape, Type element, int64_t depth) {
  const mlir::MemRefType type = objectType(tiles.front(), shape, element);
  const Values holders = llvm::map_to_vector(tiles, [&](aie::TileId id) { return tile(id); });
  return amdaie::LogicalObjectFifoFromMemrefOp::create(design_,
                                                       amdaie::LogicalObjectFifoType::get(type, depth),
                                                       memref::AllocOp::create(design_, type), holders);
}

Value Workgroup::host(aie::TileId shim, Type element) {
  const auto type =
      amdaie::LogicalObjectFifoType::get(mlir::MemRefType::get(mlir::ShapedType::kDynamic, element));
  return amdaie::LogicalObjectFifoPlaceholderOp::create(design_, type, ValueRange(tile(shim)));
}

Value Workgroup::buffer(aie::TileId id, ArrayRef<int64_t> shape, Type element) {
  return amdaie::BufferOp::create(design_, objectType(id, shape, element), tile(id));
}

Value Workgroup::connect(Value target, Value source) {
  return amdaie::ConnectionOp::create(design_, target, source);
}

void Workgroup::ring(Value connection, const pattern::Strided& target, const pattern::Strided& source) {
  mlir::MLIRContext* context = control_.getContext();
  amdaie::NpuCircularDmaCpyNdOp::create(control_, connection, written(context, target),
                                        written(context, source));
}

void Workgroup::core(aie::TileId id, ValueRange in, ValueRange out, function_ref<void(Builder&)> body) {
  auto op = amdaie::CoreOp::create(design_, tile(id), in, out);
  // The hardware starts out rounding down, and the program's ops round to the nearest.
  op->setDiscardableAttr(kRoundingAttribute, design_.getStringAttr("to_nearest_even"));
  Builder b(design_.getLoc());
  b.setInsertionPoint(op.getBody()->getTerminator());
  // What the body declares goes before the core.
  const Builder::InsertionGuard after(design_);
  design_.setInsertionPoint(op);
  body(b);
}

Value Workgroup::acquire(Builder& b, Value connection) {
  const Side side = sideAtCore(b, connection);
  const amdaie::LogicalObjectFifoType type = amdaie::endOf(connection, side).getType();
  const Value object =
      amdaie::LogicalObjectFifoAcquireOp::create(b, type, connection, portAt(side), b.getI32IntegerAttr(1));
  return amdaie::LogicalObjectFifoAccessOp::create(
      b, type.getElementType(), object,
      side == Side::Target ? amdaie::MemoryAccess::Read : amdaie::MemoryAccess::Write);
}

void Workgroup::release(Builder& b, Value connection) {
  amdaie::LogicalObjectFifoReleaseOp::create(b, connection, portAt(sideAtCore(b, connection)),
                                             b.getI32IntegerAttr(1));
}

void Workgroup::transfer(Value connection, const Place& place, const pattern::Strided& access) {
  const auto [binding, isNew] = bindings_.try_emplace(place.buffer, bindings_.size());
  if (isNew) program_.buffers.push_back(place.buffer);
  const bool isOutput = amdaie::tileKindOf(amdaie::endOf(connection, Side::Target)) == aie::TileKind::Shim;
  transfers_.add({connection,
                  isOutput,
                  binding->second,
                  place.element,
                  {place.offset + access.offset, access.dimensions}});
}

ArrayProgram Workgroup::finish() {
  const TransferQueue::Schedule schedule = transfers_.schedule();
  design_.setInsertionPointToStart(&function_.front());
  Values memories;
  for (const auto [number, name] : llvm::enumerate(program_.buffers)) {
    const TensorType& type = buffers_.at(name).type;
    const auto memory = mlir::MemRefType::get(type.elements(), signlessTypeOf(type.element, design_));
    memories.push_back(
        hal::InterfaceBindingSubspanOp::create(design_, memory, number, program_.buffers.size()));
  }

  llvm::DenseMap<std::tuple<Value, Value, Type>, Value> fifos;
  const auto fifoFor = [&](const TransferQueue::Task& task, Side side) {
    const Value memory = memories[task.binding];
    const Value shim = amdaie::endOf(task.connection, side).getDefiningOp()->getOperand(0);
    Value& fifo = fifos[{memory, shim, task.element}];
    if (fifo) return fifo;
    const int64_t size = divideCeilSigned(sizeOf(memory) * bytesOf(elementOf(memory)), bytesOf(task.element));
    const auto type = amdaie::LogicalObjectFifoType::get(mlir::MemRefType::get(size, task.element));
    return fifo = amdaie::LogicalObjectFifoFromMemrefOp::create(control_, type, memory, ValueRange(shim));
  };
  Values tokens;
  const auto await = [&](ArrayRef<size_t> tasks) {
    if (tasks.empty()) return;
    amdaie::NpuDmaWaitOp::create(control_,
                                 llvm::map_to_vector(tasks, [&](size_t task) { return tokens[task]; }));
  };
  for (const TransferQueue::Task& task : schedule.tasks) {
    await(task.after);
    const Side side = task.isOutput ? Side::Target : Side::Source;
    const amdaie::TaskSide host{fifoFor(task, side), amdaie::accessOf(control_.getContext(), task.access),
                                nullptr, task.isAwaited};
    auto copy = task.isOutput
                    ? amdaie::NpuDmaCpyNdOp::create(control_, task.connection, host, amdaie::TaskSide())
                    : amdaie::NpuDmaCpyNdOp::create(control_, task.connection, amdaie::TaskSide(), host);
    tokens.push_back(copy.getToken(side));
  }
  await(schedule.last);
  return std::move(program_);
}

}  // namespace tilegauge::compiler
