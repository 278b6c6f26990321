#pragma once

#include <vector>

#include "compiler-bridge/tensor/ir.h"
#include "isa/pattern/strided.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::compiler {

/// Turns the transfers that a design needs into tasks that a shim can take, and decides where the controller
/// waits: only when a channel's queue is full, so that it writes descriptors while earlier ones run.
class TransferQueue {
 public:
  struct Task {
    Value connection;
    bool isOutput = false;
    size_t binding = 0;
    Type element;
    pattern::Strided access;
    bool followsBarrier = false;
    /// Earlier tasks that must have finished before this one starts.
    SmallVector<size_t, 1> after;
    bool isAwaited = false;
  };
  struct Schedule {
    std::vector<Task> tasks;
    /// The tasks that are awaited at the end.
    SmallVector<size_t> last;
  };

  TransferQueue(const aie::Spec& spec, mlir::Location location) : spec_(spec), location_(location) {}

  /// Throws Unsupported if there are too many.
  void add(Task task);
  void barrier() { isAfterBarrier_ = true; }

  Schedule schedule();

 private:
  void requireAtMost(size_t most, const char* what) const;

  const aie::Spec& spec_;
  mlir::Location location_;
  std::vector<Task> tasks_;
  bool isAfterBarrier_ = false;
};

}  // namespace tilegauge::compiler
