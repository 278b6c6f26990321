#pragma once

#include "compiler-bridge/tensor/dispatch.h"
#include "compiler-bridge/tensor/placement.h"

namespace tilegauge::compiler {

/// What a back end does with a schedule. Temporaries that it takes during a call are free again afterwards.
class DispatchSink {
 public:
  virtual ~DispatchSink() = default;

  /// The dispatch's inputs, and its members that escape, have their places.
  virtual void run(const Dispatch& dispatch) = 0;
  virtual void copy(const Place& from, const Place& to, mlir::Location location) = 0;
};

/// Hands over the dispatches in order, with a place for each value for as long as it is needed.
///
/// The function's arguments are already placed, and `results` are the places of what it returns. One that
/// overlaps an argument is written directly only where no read of the argument could notice.
void schedule(mlir::func::FuncOp function, const Partition& partition, ArrayRef<Place> results,
              Placement& placement, DispatchSink& sink);

}  // namespace tilegauge::compiler
