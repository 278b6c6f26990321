#include "compiler-bridge/tensor/memrefs_to_tensors.h"

#include <fmt/format.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/tensor/loop_nest.h"
#include "compiler-bridge/tensor/memref_state.h"

namespace tilegauge::compiler {
namespace {

using mlir::ImplicitLocOpBuilder;

/// The roots from outside the op that something in it writes.
Values rootsWrittenIn(Operation* outer) {
  llvm::SetVector<Value> roots;
  outer->walk([&](Operation* op) {
    Values targets;
    if (auto structured = dyn_cast<linalg::LinalgOp>(op)) targets = Values(structured.getDpsInits());
    if (auto store = dyn_cast<memref::StoreOp>(op)) targets = {store.getMemRef()};
    if (auto copy = dyn_cast<memref::CopyOp>(op)) targets = {copy.getTarget()};
    for (const Value target : llvm::make_filter_range(targets, isMemref)) {
      const Value root = rootOf(target);
      if (!root.getDefiningOp() || !outer->isAncestor(root.getDefiningOp())) roots.insert(root);
    }
  });
  return Values(roots.getArrayRef());
}

/// The op with other operands and results, which takes over its regions.
Operation* rebuild(ImplicitLocOpBuilder& b, Operation* op, ValueRange operands, mlir::TypeRange results) {
  Operation* next = b.insert(Operation::create(op->getLoc(), op->getName(), results, operands,
                                               op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
                                               {}, op->getNumRegions()));
  for (auto [from, to] : llvm::zip_equal(op->getRegions(), next->getRegions())) to.takeBody(from);
  op->replaceAllUsesWith(next->getResults().take_front(op->getNumResults()));
  op->erase();
  return next;
}

class Converter {
 public:
  void convert(Block& block, MemrefState& state) {
    for (Operation& op : llvm::make_early_inc_range(block.without_terminator())) {
      ImplicitLocOpBuilder b(op.getLoc(), &op);
      if (isControlFlow(&op)) {
        convertControlFlow(b, &op, state);
      } else if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
        convertStructured(b, structured, state);
      } else if (llvm::any_of(sourcesOf(&op), isMemref) || llvm::any_of(op.getResults(), isMemref)) {
        if (!isMemrefView(&op)) convertAccess(b, &op, state);
        obsolete_.push_back(&op);
      }
    }
  }

  void eraseObsolete() {
    for (Operation* op : obsolete_) op->dropAllReferences();
    for (Operation* op : obsolete_) op->erase();
  }

 private:
  static void convertAccess(ImplicitLocOpBuilder& b, Operation* op, MemrefState& state) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      const Value memory = op->getResult(0);
      state.write(b, memory, tensor::EmptyOp::create(b, tensorTypeFor(memory), op->getOperands()));
    } else if (auto global = dyn_cast<memref::GetGlobalOp>(op)) {
      auto symbol = mlir::SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op, global.getNameAttr());
      const mlir::ElementsAttr values = symbol.getConstantInitValue();
      if (!values) unsupported(op, "the compiler has only globals that are constant");
      state.write(b, global, arith::ConstantOp::create(b, cast<mlir::TypedAttr>(values)));
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      op->replaceAllUsesWith(
          tensor::ExtractOp::create(b, state.read(b, load.getMemRef()), load.getIndices()));
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      const Value before = state.read(b, store.getMemRef());
      state.write(b, store.getMemRef(),
                  tensor::InsertOp::create(b, store.getValue(), before, store.getIndices()));
    } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
      state.write(b, copy.getTarget(), state.read(b, copy.getSource()));
    } else if (auto size = dyn_cast<memref::DimOp>(op)) {
      op->replaceAllUsesWith(tensor::DimOp::create(b, state.read(b, size.getSource()), size.getIndex()));
    } else if (isa<mlir::bufferization::ToTensorOp>(op)) {
      op->replaceAllUsesWith(ValueRange(state.read(b, op->getOperand(0))));
    } else if (isa<mlir::bufferization::ToBufferOp>(op)) {
      state.write(b, op->getResult(0), op->getOperand(0));
    } else if (!isa<memref::DeallocOp>(op)) {
      unsupported(op, fmt::format("the compiler cannot lower {} on a memref", printed(op->getName())));
    }
  }

  /// A tensor op reads what its inputs held before it began, so they must not change under it.
  static void requireNoOverlap(linalg::LinalgOp op, Value read, mlir::AffineMap map) {
    for (mlir::OpOperand& init : op.getDpsInitsMutable()) {
      if (rootOf(init.get()) != rootOf(read) || areDisjoint(init.get(), read)) continue;
      if (init.get() == read && op.getMatchingIndexingMap(&init) == map && map.isPermutation()) continue;
      unsupported(op, "this op may read elements of a memref that it has already overwritten");
    }
  }

  static void convertStructured(ImplicitLocOpBuilder& b, linalg::LinalgOp op, MemrefState& state) {
    SmallVector<Operation*> accesses;
    op.getBlock()->walk([&](Operation* inner) {
      if (llvm::any_of(inner->getOperands(), isMemref)) accesses.push_back(inner);
    });
    for (Operation* access : accesses) {
      auto load = dyn_cast<memref::LoadOp>(access);
      if (!load) unsupported(access, "the body of a linalg op may only load from a memref");
      requireNoOverlap(op, load.getMemRef(), {});
      const Value contents = state.read(b, load.getMemRef());
      mlir::IRRewriter(load).replaceOpWithNewOp<tensor::ExtractOp>(load, contents, load.getIndices());
    }
    if (llvm::none_of(op->getOperands(), isMemref)) return;
    Values operands;
    for (mlir::OpOperand& operand : op->getOpOperands()) {
      if (op.isDpsInput(&operand)) requireNoOverlap(op, operand.get(), op.getMatchingIndexingMap(&operand));
      operands.push_back(isMemref(operand.get()) ? state.read(b, operand.get()) : operand.get());
    }
    const Values targets(op.getDpsInits());
    Operation* next = rebuild(b, op, operands, ValueRange(operands).take_back(targets.size()).getTypes());
    b.setInsertionPointAfter(next);
    for (const auto [target, result] : llvm::zip_equal(targets, next->getResults()))
      state.write(b, target, result);
  }

  void convertControlFlow(ImplicitLocOpBuilder& b, Operation* op, MemrefState& state) {
    if (llvm::any_of(op->getOperands(), isMemref) || llvm::any_of(op->getResults(), isMemref)) {
      unsupported(op,
                  "the compiler cannot tell which buffer a memref refers to once control flow carries it");
    }
    const Values roots = rootsWrittenIn(op);
    const bool isBranch = isa<scf::IfOp>(op);
    Values operands = op->getOperands();
    SmallVector<Type> results(op->getResultTypes());
    for (const Value root : roots) {
      if (!isBranch) operands.push_back(state.read(b, root));
      results.push_back(tensorTypeFor(root));
    }
    op = rebuild(b, op, operands, results);
    for (mlir::Region& region : op->getRegions()) {
      if (region.empty()) scf::IfOp::ensureTerminator(region, b, op->getLoc());
      MemrefState inner = state;
      for (const Value root : isBranch ? ValueRange() : ValueRange(roots)) {
        inner.write(b, root, region.addArgument(tensorTypeFor(root), op->getLoc()));
      }
      convert(region.front(), inner);
      Operation* exit = region.front().getTerminator();
      for (const Value root : roots) exit->insertOperands(exit->getNumOperands(), inner.read(b, root));
    }
    for (const auto [root, result] : llvm::zip_equal(roots, op->getResults().take_back(roots.size()))) {
      state.write(b, root, result);
    }
  }

  SmallVector<Operation*> obsolete_;
};

}  // namespace

SmallVector<unsigned> memrefsToTensors(mlir::func::FuncOp function) {
  Block& body = function.front();
  Operation* exit = body.getTerminator();
  ImplicitLocOpBuilder b(exit->getLoc(), exit);
  const Values written = rootsWrittenIn(function);
  const Values parameters(body.getArguments());
  MemrefState state;
  for (const Value parameter : parameters) {
    const Type type = isMemref(parameter) ? tensorTypeFor(parameter) : parameter.getType();
    const Value replacement = body.addArgument(type, parameter.getLoc());
    if (isMemref(parameter)) {
      state.write(b, parameter, replacement);
    } else {
      Value(parameter).replaceAllUsesWith(replacement);
    }
  }
  Converter converter;
  converter.convert(body, state);

  for (mlir::OpOperand& result : exit->getOpOperands()) {
    if (isMemref(result.get())) result.set(state.read(b, result.get()));
  }
  SmallVector<unsigned> numbers;
  for (const auto [number, parameter] : llvm::enumerate(parameters)) {
    if (!llvm::is_contained(written, parameter)) continue;
    numbers.push_back(number);
    exit->insertOperands(exit->getNumOperands(), state.read(b, parameter));
  }
  converter.eraseObsolete();
  body.eraseArguments(0, parameters.size());
  function.setType(b.getFunctionType(body.getArgumentTypes(), exit->getOperandTypes()));
  function.removeResAttrsAttr();
  function.removeArgAttrsAttr();
  return numbers;
}

}  // namespace tilegauge::compiler
