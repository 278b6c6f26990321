#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <string>
#include <vector>

#include "compiler-bridge/aie/amdaie/transfers.h"
#include "compiler-bridge/tensor/builder.h"
#include "compiler-bridge/tensor/placement.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::compiler {

/// One function of `amdaie` ops, which is a whole design.
struct ArrayProgram {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// For each binding, the buffer that it stands for: the whole of it, in its own type.
  std::vector<std::string> buffers;
};

/// Builds an `ArrayProgram`. Channels, locks and descriptor slots are left to the lowering.
class Workgroup {
 public:
  Workgroup(const std::string& name, mlir::Location location, const aie::Spec& spec, const Buffers& buffers);

  /// `depth` objects on each of the tiles, which are all memory tiles or all core tiles.
  Value fifo(ArrayRef<aie::TileId> tiles, ArrayRef<int64_t> shape, Type element, int64_t depth);
  /// The end of a connection that is in the host's memory.
  Value host(aie::TileId shim, Type element);
  /// Memory that only the tile's core uses.
  Value buffer(aie::TileId tile, ArrayRef<int64_t> shape, Type element);

  /// A target on several tiles is a broadcast. Several connections into one fifo are a join, and several out
  /// of one a split: each has its part of every object.
  Value connect(Value target, Value source);
  /// What the connection's DMAs do with each object, in elements. No dimensions stand for the whole object.
  /// Every connection needs one, from here or through `control()`.
  void ring(Value connection, const pattern::Strided& target = {}, const pattern::Strided& source = {});
  /// At the end of the control code.
  Builder& control() { return control_; }

  /// `in` and `out` are connections. The body runs once.
  void core(aie::TileId tile, ValueRange in, ValueRange out, function_ref<void(Builder&)> body);
  /// In a core's body: the memref of the connection's next object, and handing it on.
  static Value acquire(Builder& b, Value connection);
  static void release(Builder& b, Value connection);

  /// Moves part of a host buffer over a connection. `access` counts elements of type `place.element`, which
  /// need not be the buffer's, from `place.offset`. Any pattern of whole words will do: one that a shim
  /// cannot take is cut into several, and neighbours that it can take together are joined.
  ///
  /// The controller waits for a transfer just before it starts the fourth after it on the same connection, so
  /// each must be able to finish without what is listed after that. The order in which the cores need them
  /// does.
  void transfer(Value connection, const Place& place, const pattern::Strided& access);
  /// Later transfers start when all earlier outputs have reached the host.
  void barrier() { transfers_.barrier(); }

  /// As it stands, without the transfers, for passes to work on.
  Operation* controlCode() const { return control_.getInsertionBlock()->getParentOp(); }
  /// Appends the transfers and their waits to the control code.
  ArrayProgram finish();

 private:
  Value tile(aie::TileId id);
  Value index(int64_t value);
  mlir::MemRefType objectType(aie::TileId tile, ArrayRef<int64_t> shape, Type element) const;

  const aie::Spec& spec_;
  const Buffers& buffers_;
  ArrayProgram program_;
  mlir::func::FuncOp function_;
  /// Before the control code.
  Builder design_;
  Builder control_;
  llvm::StringMap<size_t> bindings_;
  std::map<aie::TileId, Value> tiles_;
  std::map<int64_t, Value> indices_;
  TransferQueue transfers_;
};

}  // namespace tilegauge::compiler
