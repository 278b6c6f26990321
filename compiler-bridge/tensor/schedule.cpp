#include "compiler-bridge/tensor/schedule.h"

#include "compiler-bridge/tensor/stored_values.h"
#include "compiler-bridge/tensor/updates.h"

namespace tilegauge::compiler {

void schedule(mlir::func::FuncOp function, const Partition& partition, ArrayRef<Place> results,
              Placement& placement, DispatchSink& sink) {
  const ValueRange returned = function.front().getTerminator()->getOperands();
  llvm::DenseMap<Value, const Dispatch*> lastReader;
  for (const Dispatch& dispatch : partition.dispatches) {
    for (const Value input : dispatch.inputs) lastReader[input] = &dispatch;
  }
  const auto mayWrite = [&](const Dispatch& writer, const Place& target) {
    return llvm::all_of(function.getArguments(), [&](Value argument) {
      const Dispatch* reader = lastReader.lookup(argument);
      if (!reader || reader < &writer || !placement.of(argument).overlaps(target)) return true;
      return reader == &writer && placement.of(argument) == target &&
             readsOnlyInPlace(writer, argument, partition.stored);
    });
  };

  SmallVector<size_t> delayed;
  for (const Dispatch& dispatch : partition.dispatches) {
    Values unread;
    for (const auto& [value, role, escapes] : dispatch.members) {
      if (partition.inPlace.contains(value)) {
        placement.assign(value, placement.of(earlierStateOf(value)));
        continue;
      }
      // A scatter and a loop work in their results' places, wanted or not.
      if (!escapes && dispatch.pattern < Pattern::Scatter) continue;
      const size_t result = llvm::find(returned, value) - returned.begin();
      const bool direct = result < results.size() && mayWrite(dispatch, results[result]);
      placement.assign(value, direct ? results[result] : placement.temporaryFor(value));
      if (!escapes) {
        unread.push_back(value);
      } else if (result < results.size() && !direct) {
        delayed.push_back(result);
      }
    }
    const size_t mark = placement.mark();
    sink.run(dispatch);
    placement.releaseSince(mark);
    for (const Value input : dispatch.inputs) {
      const bool isDead = lastReader[input] == &dispatch && !llvm::is_contained(returned, input);
      if (isDead && !isGiven(input) && sizeOf(input) > 0) unread.push_back(input);
    }
    for (const Value value : unread) placement.release(placement.of(value));
  }
  for (const size_t result : delayed) {
    sink.copy(placement.of(returned[result]), results[result], returned[result].getLoc());
  }
}

}  // namespace tilegauge::compiler
