#pragma once

#include <vector>

#include "compiler-bridge/tensor/pattern.h"

namespace tilegauge::compiler {

/// Work that runs as one step, and whose positions need nothing from each other.
struct Dispatch {
  struct Member {
    enum class Role {
      /// A result of a reduction, contraction, scatter or control flow.
      Anchor,
      /// Element i is computed at position i, and reads only element i of the earlier members.
      Element,
      /// Row i is computed at position i, likewise. No later member reads it.
      Row,
    };

    Value value;
    Role role = Role::Element;
    /// Whether anything outside reads it. If not, it needs no memory.
    bool escapes = false;
  };

  Operation* root() const { return members.front().value.getDefiningOp(); }

  /// The root's. A reduction's dispatch may hold further reductions with as many positions.
  Pattern pattern = Pattern::Pointwise;
  int64_t positions = 0;
  /// The stored values that it computes, in order.
  std::vector<Member> members;
  /// The stored values that it reads from memory.
  llvm::SetVector<Value> inputs;
};

struct Partition {
  ValueSet stored;
  /// Later states of a memref argument that never leave its place.
  ValueSet inPlace;
  /// In an order in which they can run.
  std::vector<Dispatch> dispatches;
};

/// `written` is what `normalize` returned.
Partition partition(mlir::func::FuncOp function, ArrayRef<unsigned> written, const FusionCosts& costs);

/// Whether a reduction's input is contiguous along what is reduced, and not along its results.
bool reducesRows(linalg::LinalgOp op, const ValueSet& stored);

/// Whether the dispatch reads only element i of the input at position i, and so may overwrite it there.
bool readsOnlyInPlace(const Dispatch& dispatch, Value input, const ValueSet& stored);

/// Marks each op with the dispatches that compute it, for people to read.
void annotate(const Partition& partition);

}  // namespace tilegauge::compiler
