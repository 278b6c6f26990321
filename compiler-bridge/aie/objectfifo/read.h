#pragma once

#include <llvm/ADT/StringMap.h>

#include <vector>

#include "compiler-bridge/aie/design/parts.h"
#include "compiler-bridge/aie/objectfifo/fifo.h"

namespace tilegauge::compiler {

/// The objectfifos of a device.
class ObjectFifos {
 public:
  /// Lowers them into the design, and names their shim channels in the table.
  explicit ObjectFifos(DeviceLowering& lowering);

  struct CoreEnd {
    const objectfifo::Fifo& fifo;
    const objectfifo::LoweredEnd& end;
  };
  /// The end that a core's `op` names. Refuses the op if the core cannot use it.
  CoreEnd endFor(mlir::Operation* op, llvm::StringRef name, aie_ir::FifoPort port, aie::TileId tile) const;

 private:
  objectfifo::Fifo& named(llvm::StringRef name) { return fifos_[indices_.lookup(name)]; }
  void readDelegates(DeviceLowering& lowering);
  void readExternalBuffers(DeviceLowering& lowering);
  void readAcquires(DeviceLowering& lowering);
  std::vector<objectfifo::Link> readLinks(aie_ir::DeviceOp device) const;

  std::vector<objectfifo::Fifo> fifos_;
  llvm::StringMap<size_t> indices_;
  std::vector<std::vector<objectfifo::LoweredEnd>> lowered_;
};

}  // namespace tilegauge::compiler
