#pragma once

#include "compiler-bridge/tensor/elements.h"
#include "compiler-bridge/tensor/placement.h"

namespace tilegauge::compiler {

/// What runs ops one after the other, and sees each one's stores in the next: a block of threads, or a core.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual Builder& builder() = 0;
  virtual Elements& elements() = 0;
  virtual Value load(const Place& place, const Index& position) = 0;
  virtual void store(const Place& place, const Index& position, Value value) = 0;
  /// The trips need nothing from each other.
  virtual void forEach(int64_t count, function_ref<void(const Index&)> body) = 0;
};

/// Builds the code of `scf.for`, `if` or `while` and all that is inside, or of an op that scatters. The op's
/// results have their places. Those of the values inside are temporaries from `placement`.
void runInOrder(Operation* op, const ValueSet& stored, Placement& placement, Worker& worker);

/// Whether the op updates its destination in place: an insertion, or a linalg op that is not regular.
bool scatters(Operation* op);

/// How many trips of such an op are independent.
int64_t tripsOfScatter(Operation* op);

void runTripOfScatter(Operation* op, const Index& trip, Placement& placement, Worker& worker);

}  // namespace tilegauge::compiler
