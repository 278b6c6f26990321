#pragma once

#include <llvm/ADT/DenseMap.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Rewrite/FrozenRewritePatternSet.h>

#include <optional>
#include <string>

#include "compiler-bridge/core/lower.h"

namespace tilegauge::compiler::cores {

using llvm::ArrayRef;
using llvm::SmallVector;

/// A memref, in registers.
struct View {
  core::Type element;
  core::Value memory;
  /// In bytes: what the memref's own offset counts from, and where it starts.
  core::Value base;
  core::Value start;
  SmallVector<core::Value> sizes;
  SmallVector<core::Value> strides;
  bool isPart = false;
  bool mayAlias = false;

  /// Of one element.
  core::Access at(ArrayRef<core::Value> indices) const;
};

/// What stands for an SSA value: registers, or a view.
struct Bound {
  core::Value value;
  std::optional<View> view;
};
using Bounds = SmallVector<Bound, 2>;

/// The state of one `lowerCore`.
class Lowering final : public CoreLowering {
 public:
  explicit Lowering(CoreHooks& hooks) : hooks(hooks) {}

  core::Builder& builder() override { return b; }
  core::Value valueOf(mlir::Value value) override { return boundOf(value).value; }
  void bind(mlir::Value value, core::Value to) override { bound_[value] = {to}; }
  void bindMemory(mlir::Value memref, core::Value memory) override;
  core::Value layoutOf(mlir::Type type) override;

  Bound boundOf(mlir::Value value);
  Bounds boundsOf(mlir::ValueRange values);
  SmallVector<core::Value> valuesOf(mlir::ValueRange values);
  core::Value indexOf(mlir::OpFoldResult index);
  View viewOf(mlir::Value memref);
  void bind(mlir::Value value, View view) { bound_[value] = {{}, std::move(view)}; }
  void bind(mlir::ValueRange values, ArrayRef<Bound> bounds);
  /// Of a scalar, or of the elements of a vector or a memref.
  core::Type laneOf(mlir::Type type);
  /// Row-major.
  View viewAt(core::Type element, core::Value memory, core::Value base, ArrayRef<core::Value> sizes);
  core::Value constantOf(mlir::TypedAttr attribute);
  /// In any symbol table around the user. Null if none has it.
  mlir::Operation* lookUp(mlir::Operation* user, mlir::FlatSymbolRefAttr symbol);

  /// The registers that pass values of these types along an edge: for a memref, all that its type leaves
  /// open.
  SmallVector<core::Value> allocateParts(mlir::TypeRange types);
  SmallVector<core::Value> partsOf(mlir::TypeRange types, ArrayRef<Bound> bounds);
  Bounds fromParts(mlir::TypeRange types, ArrayRef<core::Value> parts);

  void lower(mlir::Operation* op);
  /// All but its terminator.
  void lowerBody(mlir::Block& block);
  /// Lowers what `rewrite` makes of a copy of the op. Returns false if that fails.
  bool lowerRewritten(
      mlir::Operation* op,
      llvm::function_ref<mlir::LogicalResult(mlir::PatternRewriter&, mlir::Operation*)> rewrite);
  /// Throws Unsupported at the op at hand.
  [[noreturn]] void refuse(const std::string& message) const;

  core::Builder b;
  CoreHooks& hooks;
  /// The functions that are being inlined, the outermost first.
  SmallVector<mlir::Operation*> callers;
  llvm::DenseMap<mlir::Operation*, core::Value> globals;
  uint64_t stackBytes = 0;

 private:
  bool lowerByPatterns(mlir::Operation* op);

  llvm::DenseMap<mlir::Value, Bound> bound_;
  std::optional<mlir::FrozenRewritePatternSet> patterns_;
  mlir::SymbolTableCollection symbols_;
  int depth_ = 0;
  size_t lowered_ = 0;
};

// Each returns false for an op that is not of its kind.
bool lowerArithmetic(Lowering& l, mlir::Operation* op);
bool lowerControl(Lowering& l, mlir::Operation* op);
bool lowerMemRef(Lowering& l, mlir::Operation* op);
bool lowerVectorShape(Lowering& l, mlir::Operation* op);
bool lowerLinalg(Lowering& l, mlir::Operation* op);
/// `mask` is that of a vector.mask around the op.
bool lowerVectorAccess(Lowering& l, mlir::Operation* op, core::Value mask = {});
bool lowerVectorReduction(Lowering& l, mlir::Operation* op, core::Value mask = {});

void lowerCall(Lowering& l, mlir::func::CallOp call);
/// Lowers a region whose arguments are bound. Returns the operands of the terminators that leave it.
Bounds lowerRegion(Lowering& l, mlir::Region& region, mlir::TypeRange results);

/// What an op of arith, index or math does to each lane, if it is one operation.
std::optional<core::Operation> operationOf(mlir::Operation* op);
numeric::Rounding roundingOf(mlir::arith::RoundingMode mode);
/// Appends a word for each element of a number or of dense elements. Returns false for any other attribute.
bool appendBits(mlir::Attribute attribute, std::vector<uint64_t>& words);

}  // namespace tilegauge::compiler::cores
