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
  void endStep() { ++step_; }
  void barrier();

  Schedule schedule();

 private:
  bool fits(const pattern::Strided& access, Type element) const;
  void append(Task task);
  bool extend(Task& last, const Task& next) const;

  const aie::Spec& spec_;
  mlir::Location location_;
  std::vector<Task> tasks_;
  /// For each connection, its latest task since the last barrier.
  llvm::DenseMap<Value, size_t> open_;
  /// The numbers of the tasks that follow a barrier.
  std::vector<size_t> barriers_;
  int64_t step_ = 0;
};

}  // namespace tilegauge::compiler
