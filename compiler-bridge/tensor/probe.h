#pragma once

#include <mlir/IR/OwningOpRef.h>

#include "compiler-bridge/tensor/elements.h"

namespace tilegauge::compiler {

/// Finds out what an element reads, by building its code where nobody will run it.
class Probe {
 public:
  struct Access {
    Value stored;
    Index position;
  };

  Probe(mlir::Location location, const ValueSet& stored);

  Value anything(Type type);
  /// A fresh unknown in [0, extent).
  Index unknown(int64_t extent);
  /// A fresh unknown for each extent.
  Indices unknowns(ArrayRef<int64_t> extents);

  Elements& elements() { return elements_; }
  const std::vector<Access>& accesses() const { return accesses_; }

  /// The access that moves most bytes, or null if there is none.
  const Access* dominant() const;

 private:
  mlir::OwningOpRef<mlir::ModuleOp> scratch_;
  Builder builder_;
  std::vector<Access> accesses_;
  Elements elements_;
};

/// Which way memory runs for some values of a payload.
struct Contiguity {
  /// The loop along which their largest source is contiguous, if there is one.
  std::optional<unsigned> loop;
  int64_t elementBytes = 4;
};

Contiguity contiguityOf(linalg::LinalgOp op, ValueRange payloadValues, const ValueSet& stored);

}  // namespace tilegauge::compiler
