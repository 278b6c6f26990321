#pragma once

#include <map>

#include "compiler-bridge/aie/objectfifo/read.h"
#include "compiler-bridge/core/lower.h"

namespace tilegauge::compiler {

/// What a core's program calls the design's buffers and locks.
class CoreResources {
 public:
  virtual ~CoreResources() = default;

  virtual core::Value memoryOf(size_t buffer, core::Builder& builder) = 0;
  virtual core::Value lockOf(size_t lock, core::Builder& builder) = 0;
};

/// The objects that one core holds of each fifo. They are counted as it runs, so that any control flow will
/// do. The counting takes no time, since mlir-aie resolves it by unrolling.
class Windows {
 public:
  Windows(const ObjectFifos& fifos, aie::TileId tile, CoreResources& resources)
      : fifos_(fifos), tile_(tile), resources_(resources) {}

  /// Lowers the op if it is an acquire or a release.
  bool lower(mlir::Operation* op, CoreLowering& lowering);

 private:
  struct Window {
    /// The position of the oldest object in its ring.
    core::Variable head;
    core::Variable held;
  };

  Window windowOf(const objectfifo::LoweredEnd& end, core::Builder& builder);
  void acquire(mlir::Operation* op, ObjectFifos::CoreEnd at, int64_t count, CoreLowering& lowering);
  void release(ObjectFifos::CoreEnd at, int64_t count, core::Builder& builder);

  const ObjectFifos& fifos_;
  aie::TileId tile_;
  CoreResources& resources_;
  std::map<const objectfifo::LoweredEnd*, Window> windows_;
};

}  // namespace tilegauge::compiler
