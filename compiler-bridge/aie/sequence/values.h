#pragma once

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/OpDefinition.h>

#include <variant>

#include "compiler-bridge/aie/design/descriptors.h"

namespace tilegauge::compiler {

/// Thrown where a step depends on a scalar argument that was not given.
struct MissingScalar {
  mlir::Operation* user = nullptr;
};

/// What the values of a runtime sequence stand for, at the point that it has reached.
class SequenceValues : public Operands {
 public:
  struct Unknown {};
  /// The number of a task.
  struct Task {
    size_t index = 0;
  };
  /// An integer is sign-extended, and a float is its bits. What the device declares stands for itself.
  using Meaning = std::variant<Unknown, int64_t, Memory, Task, mlir::Value>;

  using Operands::Operands;

  Meaning meaningOf(mlir::Value value) const;
  void bind(mlir::Value value, const Meaning& meaning) { meanings_[value] = meaning; }
  /// All at once, as a loop's next values may be its last ones in another order.
  void bind(mlir::ValueRange values, mlir::ValueRange sources);

  /// Binds the results of an op of arithmetic or of a view. False if it is neither.
  bool evaluate(mlir::Operation* op);

  int64_t integerOf(mlir::Value value, mlir::Operation* user) const override;
  Memory memoryOf(mlir::Value value, mlir::Operation* user) const override;
  size_t lockOf(mlir::Value value, mlir::Operation* user) const override;
  int64_t numberOf(mlir::OpFoldResult field, mlir::Operation* user) const;
  size_t taskOf(mlir::Value value, mlir::Operation* user) const;
  /// The value of the device that this one stands for, or else itself.
  mlir::Value originOf(mlir::Value value) const;

 private:
  bool evaluateArithmetic(mlir::Operation* op);
  bool evaluateView(mlir::Operation* op);

  llvm::DenseMap<mlir::Value, Meaning> meanings_;
};

}  // namespace tilegauge::compiler
