#pragma once

#include <mlir/IR/Block.h>

#include <optional>
#include <vector>

#include "compiler-bridge/aie/design/table.h"
#include "isa/aie/descriptor.h"

namespace tilegauge::compiler {

/// What the operands of `dma_bd` and `use_lock` stand for. This one knows constants and the table; a runtime
/// sequence knows more.
class Operands {
 public:
  /// A buffer, or a contiguous view of one.
  struct Memory {
    aie::BufferRef buffer;
    int64_t offsetBytes = 0;
  };

  explicit Operands(const DeviceTable& table) : table_(table) {}
  virtual ~Operands() = default;

  virtual int64_t integerOf(mlir::Value value, mlir::Operation* user) const;
  virtual Memory memoryOf(mlir::Value value, mlir::Operation* user) const;
  virtual size_t lockOf(mlir::Value value, mlir::Operation* user) const;

 private:
  const DeviceTable& table_;
};

/// Refuses a block that names a next descriptor and is none itself.
bool holdsDescriptor(mlir::Block& block);

/// The descriptor of a block with one `dma_bd`, and its `use_lock`s. `next` is not set.
aie::Descriptor readDescriptor(mlir::Block& block, const Operands& operands);

/// The index of the descriptor of each block that has been read.
using BlockDescriptors = llvm::DenseMap<mlir::Block*, size_t>;

/// Appends those of the descriptors that `next_bd` leads to from `first` which are not `known`, and returns
/// the index of the first. Nothing, if it has no `dma_bd`.
std::optional<size_t> appendChain(mlir::Block& first, const Operands& operands, BlockDescriptors& known,
                                  std::vector<aie::Descriptor>& descriptors);

/// The descriptors that `next_bd` leads to from `first`, which comes first. Empty if it has no `dma_bd`.
std::vector<aie::Descriptor> readChain(mlir::Block& first, const Operands& operands);

}  // namespace tilegauge::compiler
