#include "compiler-bridge/host/split.h"

#include <fmt/format.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/IRMapping.h>

namespace tilegauge::compiler {
namespace {

using mlir::Operation;
using mlir::Value;
using mlir::func::FuncOp;

/// Of ops with regions, which become loops.
constexpr size_t kLoopsOfPart = 50;
constexpr size_t kFewestParts = 3;

/// Each part has a copy of its own.
bool isCopied(Operation* op) {
  return op && op->getNumOperands() == 0 &&
         (op->hasTrait<mlir::OpTrait::ConstantLike>() || mlir::isa<mlir::tensor::EmptyOp>(op));
}

/// A memref that a function returns is a copy, and no longer a view.
bool hasMemrefs(FuncOp function) {
  const auto isMemref = llvm::IsaPred<mlir::BaseMemRefType>;
  return llvm::any_of(function.getArgumentTypes(), isMemref) ||
         llvm::any_of(function.front(),
                      [&](Operation& op) { return llvm::any_of(op.getResultTypes(), isMemref); });
}

void outline(FuncOp function, llvm::ArrayRef<Operation*> ops, const std::string& name) {
  mlir::OpBuilder caller(ops.back()->getNextNode());
  const mlir::Location where = ops.front()->getLoc();
  auto part = FuncOp::create(where, name, caller.getFunctionType({}, {}));
  part.setPrivate();
  mlir::OpBuilder(function).insert(part);
  mlir::Block* body = part.addEntryBlock();
  for (Operation* op : ops) op->moveBefore(body, body->end());

  llvm::SmallVector<Value> inputs;
  mlir::IRMapping inside;
  part->walk([&](Operation* op) {
    for (mlir::OpOperand& operand : op->getOpOperands()) {
      Value value = operand.get();
      if (value.getParentBlock() != &function.front()) continue;
      if (!inside.contains(value) && isCopied(value.getDefiningOp())) {
        mlir::OpBuilder::atBlockBegin(body).clone(*value.getDefiningOp(), inside);
      } else if (!inside.contains(value)) {
        inside.map(value, body->addArgument(value.getType(), value.getLoc()));
        inputs.push_back(value);
      }
      operand.set(inside.lookup(value));
    }
  });
  const auto isOutside = [&](mlir::OpOperand& use) { return !part->isAncestor(use.getOwner()); };
  llvm::SmallVector<Value> outputs;
  for (Operation* op : ops) {
    llvm::copy_if(op->getResults(), std::back_inserter(outputs),
                  [&](Value result) { return llvm::any_of(result.getUses(), isOutside); });
  }
  auto end = mlir::OpBuilder::atBlockEnd(body);
  mlir::func::ReturnOp::create(end, where, outputs);
  part.setType(end.getFunctionType(body->getArgumentTypes(), mlir::ValueRange(outputs).getTypes()));
  auto call = mlir::func::CallOp::create(caller, where, part, inputs);
  for (auto [output, result] : llvm::zip(outputs, call.getResults()))
    output.replaceUsesWithIf(result, isOutside);
}

}  // namespace

void splitLongFunction(FuncOp function) {
  if (!function.getBody().hasOneBlock() || hasMemrefs(function)) return;
  std::vector<std::vector<Operation*>> parts(1);
  size_t loops = 0;
  for (Operation& op : function.front().without_terminator()) {
    if (isCopied(&op)) continue;
    parts.back().push_back(&op);
    if (op.getNumRegions() > 0 && ++loops % kLoopsOfPart == 0) parts.emplace_back();
  }
  // The last ops stay.
  parts.pop_back();
  if (parts.size() < kFewestParts) return;
  for (const auto& [number, ops] : llvm::enumerate(parts))
    outline(function, ops, fmt::format("{}_part_{}", function.getName().str(), number));
}

}  // namespace tilegauge::compiler
