#pragma once

#include <llvm/ADT/StringSet.h>

#include <set>

#include "compiler-bridge/aie/amdaie/network.h"
#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/aie/dma_ops.h"

namespace tilegauge::compiler {

/// Fills the `aie.device` that stands for a workgroup. A declaration is made when it is first asked for.
class DeviceBuilder {
 public:
  struct Locks {
    Value free;
    Value full;
  };
  struct Objects {
    Values buffers;
    SmallVector<Locks> locks;
  };

  DeviceBuilder(aie_ir::DeviceOp device, Network& network, const aie::Spec& spec);

  Network& network() { return network_; }
  mlir::OpBuilder atEnd() { return mlir::OpBuilder::atBlockEnd(device_.getBody()); }

  Value tile(aie::TileId id, mlir::Location location);
  /// For an `amdaie.buffer` or an `amdaie.lock`. Throws Unsupported at `user` for anything else.
  Value declaration(Value value, Operation* user);
  /// The tile's own copy of an allocation.
  Value privateBuffer(Value allocation, aie::TileId id);
  const Objects& objectsOf(const Pool& pool);
  /// Copies the functions and globals that the op refers to, as `scope` sees them, and those that they do.
  void importSymbols(Operation* op, Operation* scope);

  /// Appends a descriptor with its locks.
  void describe(mlir::OpBuilder& b, mlir::Location location, const End& end, const RingStep& step,
                size_t object);

  void addFlows();
  void addRings();

 private:
  template <typename Op, typename... Arguments>
  Op declare(mlir::Location location, Arguments&&... arguments);
  std::string freshName(const std::string& stem);
  Value addBuffer(Type type, aie::TileId id, const std::string& name, Operation* origin);
  Objects declaredObjects(amdaie::LogicalObjectFifoFromBuffersOp fifo, aie::TileId id);
  void addFlow(ArrayRef<End*> ends);
  void addRings(aie::TileId id, ArrayRef<const End*> ends);

  aie_ir::DeviceOp device_;
  Network& network_;
  const aie::Spec& spec_;
  /// The last declaration, or null.
  Operation* last_ = nullptr;
  std::map<aie::TileId, Value> tiles_;
  std::map<std::pair<aie::TileId, int64_t>, Value> locks_;
  llvm::DenseMap<Value, Value> declarations_;
  std::map<std::pair<void*, aie::TileId>, Value> privateBuffers_;
  std::map<const Pool*, Objects> objects_;
  std::set<std::pair<aie::ChannelId, aie::ChannelId>> circuits_;
  llvm::DenseSet<Operation*> imported_;
  llvm::StringSet<> names_;
};

/// With the header that the end sends, if it sends packets.
aie_ir::DmaBdOp addDescriptor(mlir::OpBuilder& b, mlir::Location location, Value buffer,
                              const pattern::Strided& access, const End& end);
void addUseLock(mlir::OpBuilder& b, amdaie::UseLockOp op, DeviceBuilder& device);

/// In cores.cpp.
void addCore(amdaie::CoreOp core, DeviceBuilder& device);
/// In control_code.cpp.
void addSequence(amdaie::ControlCodeOp code, mlir::func::FuncOp function, DeviceBuilder& device);

}  // namespace tilegauge::compiler
