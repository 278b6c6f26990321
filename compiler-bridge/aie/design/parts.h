#pragma once

#include "compiler-bridge/aie/design/table.h"
#include "compiler-bridge/design.h"
#include "compiler-bridge/dialects/aie/array_ops.h"

// The steps of `lowerDevice`, in order. Each adds to the design, and may throw Refusal.
namespace tilegauge::compiler {

class ObjectFifos;

struct DeviceLowering {
  /// A copy, which the steps may change.
  aie_ir::DeviceOp device;
  const aie::Spec& spec;
  DeviceTable table;
  aie::Design design;
};

/// Places those that are logical.
void readTiles(DeviceLowering& lowering);
/// The tasks of `mem`, `memtile_dma` and `shim_dma`.
void readDmaPrograms(DeviceLowering& lowering);
/// Circuits, packets and cascades, routed or not.
void readFlows(DeviceLowering& lowering);
void lowerCores(DeviceLowering& lowering, const ObjectFifos& fifos, const Externals& externals);

}  // namespace tilegauge::compiler
