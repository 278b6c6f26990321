#include <llvm/ADT/MapVector.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Iterators.h>

#include "compiler-bridge/aie/passes/rewrites.h"

namespace tilegauge::amdaie {
namespace {

using mlir::Operation;
using mlir::Value;

struct Steps {
  bool subsumes = false;
  bool combines = false;
  bool canonicalizes = false;
};

bool isLoop(Operation* op) { return llvm::isa<mlir::scf::ForOp, mlir::scf::ForallOp>(op); }

/// Who uses each connection inside one loop, at any depth.
class LoopUses {
 public:
  explicit LoopUses(mlir::Block& body) {
    body.walk([&](Operation* op) {
      hasBarrier_ |= llvm::isa<NpuBarrierOp>(op);
      const Value connection = connectionOf(op);
      if (!connection) return;
      Uses& uses = uses_[connection];
      if (uses.all++ == 0) uses.first = op;
      uses.circular += llvm::isa<NpuCircularDmaCpyNdOp>(op) ? 1 : 0;
    });
  }

  /// A task must be alone. A ring may be followed by tasks, which feed it from the host.
  bool letsLeave(DoublyStridedOp op) const {
    const Uses uses = uses_.lookup(connectionOf(op));
    return !hasBarrier_ && (op.isCircular() ? uses.circular == 1 && uses.first == op : uses.all == 1);
  }

  /// One copy of this one's kind has gone from its connection.
  void removeOneLike(DoublyStridedOp op) {
    Uses& uses = uses_[connectionOf(op)];
    --uses.all;
    uses.circular -= op.isCircular() ? 1 : 0;
  }

 private:
  struct Uses {
    Operation* first = nullptr;
    int64_t all = 0;
    int64_t circular = 0;
  };

  llvm::DenseMap<Value, Uses> uses_;
  bool hasBarrier_ = false;
};

/// A round scans each block once, from its end, as iree-amd-aie's worklist does: the order decides which
/// pairs form. It takes a copy out of one loop at most, and time in the number of ops.
class Composer {
 public:
  Composer(Steps steps, const DmaOptions& options) : steps_(steps), options_(options) {}

  void run(Operation* root) {
    do {
      isChanged_ = false;
      scanRegions(root);
    } while (isChanged_);
    if (!hasHoisted_) return;
    moveWaits(root);
    root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([&](Operation* op) {
      const bool isOurs = op != root && (isLoop(op) || llvm::isa<mlir::affine::AffineApplyOp>(op));
      if (isOurs && mlir::isOpTriviallyDead(op)) op->erase();
    });
  }

 private:
  void scanRegions(Operation* op) {
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Block& block : region) scan(block);
    }
  }

  void scan(mlir::Block& block) {
    std::optional<LoopUses> loop;
    if (steps_.subsumes && isLoop(block.getParentOp())) loop.emplace(block);
    // For each connection, the copy that comes next, unless something stands before it.
    llvm::DenseMap<Value, DoublyStridedOp> next;
    llvm::SmallVector<Operation*> nests;
    for (Operation* op = block.empty() ? nullptr : &block.back(); op != nullptr;) {
      // Rewrites erase only this op and later ones.
      Operation* previous = op->getPrevNode();
      if (auto copy = llvm::dyn_cast<DoublyStridedOp>(op)) {
        rewrite(copy, loop, next);
      } else {
        op->walk([&](Operation* nested) {
          if (llvm::isa<NpuBarrierOp>(nested)) next.clear();
          if (const Value connection = connectionOf(nested)) next.erase(connection);
        });
        if (op->getNumRegions() != 0) nests.push_back(op);
      }
      op = previous;
    }
    for (Operation* nest : nests) scanRegions(nest);
  }

  void rewrite(DoublyStridedOp op, std::optional<LoopUses>& loop,
               llvm::DenseMap<Value, DoublyStridedOp>& next) {
    const Value connection = connectionOf(op);
    if (connection && loop && loop->letsLeave(op) && subsumeLoop(op, options_)) {
      loop->removeOneLike(op);
      isChanged_ = hasHoisted_ = true;
      return;
    }
    if (const DoublyStridedOp second = connection && steps_.combines ? next.lookup(connection) : nullptr) {
      if (const DoublyStridedOp both = combineCopies(op, second, options_)) {
        op = both;
        if (loop) loop->removeOneLike(op);
        isChanged_ = true;
      }
    }
    if (steps_.canonicalizes) isChanged_ |= canonicalizeCopy(op, options_);
    if (connection) next[connection] = op;
  }

  /// A wait that a loop has kept goes to just after the outermost loop that its task has left.
  static void moveWaits(Operation* root) {
    llvm::SmallVector<NpuDmaWaitOp> waits;
    root->walk([&](NpuDmaWaitOp wait) { waits.push_back(wait); });
    for (NpuDmaWaitOp wait : waits) {
      llvm::SmallMapVector<Operation*, llvm::SmallVector<Value>, 1> tokensAfter;
      for (Value token : wait.getAsyncTokens()) {
        Operation* task = token.getDefiningOp();
        Operation* ancestor = task != nullptr ? task->getBlock()->findAncestorOpInBlock(*wait) : nullptr;
        tokensAfter[ancestor != nullptr && isLoop(ancestor) ? ancestor : wait].push_back(token);
      }
      if (tokensAfter.size() == tokensAfter.count(wait)) continue;
      for (const auto& [ancestor, tokens] : tokensAfter) {
        mlir::OpBuilder builder(root->getContext());
        builder.setInsertionPointAfter(ancestor);
        NpuDmaWaitOp::create(builder, wait.getLoc(), tokens);
      }
      wait.erase();
    }
  }

  Steps steps_;
  const DmaOptions& options_;
  bool isChanged_ = false;
  bool hasHoisted_ = false;
};

}  // namespace

void combineStridedOps(Operation* root, const DmaOptions& options) {
  Composer({.combines = true}, options).run(root);
}

void subsumeLoops(Operation* root, const DmaOptions& options) {
  Composer({.subsumes = true}, options).run(root);
}

void canonicalizeStridedOps(Operation* root, const DmaOptions& options) {
  Composer({.canonicalizes = true}, options).run(root);
}

void composeDmas(Operation* root, const DmaOptions& options) {
  Composer({.subsumes = true, .combines = true, .canonicalizes = true}, options).run(root);
}

}  // namespace tilegauge::amdaie
