#pragma once

#include <mlir/IR/OpDefinition.h>

namespace tilegauge::amdaie {

/// Runs code whose integers all follow from constants, as the controller's do: `scf.for`, `scf.forall`,
/// `scf.if`, and whatever folds. Throws Unsupported where one does not, or past a million ops.
class ControlFlow {
 public:
  virtual ~ControlFlow() = default;

  void run(mlir::Block& block);

 protected:
  /// For each op that has an effect or a region, and is no control flow.
  virtual void execute(mlir::Operation* op) = 0;

  int64_t integerOf(mlir::OpFoldResult entry, mlir::Operation* user);

  /// The value that this one is now, through the arguments and the results of loops and branches.
  mlir::Value originOf(mlir::Value value);

 private:
  mlir::OpFoldResult lookUp(mlir::Value value);
  void fold(mlir::Operation* op);
  void assign(mlir::ValueRange targets, mlir::ValueRange sources);
  void runLoop(mlir::Operation* loop);
  void step(mlir::Operation* op);

  llvm::DenseMap<mlir::Value, mlir::OpFoldResult> known_;
  int64_t steps_ = 0;
};

}  // namespace tilegauge::amdaie
