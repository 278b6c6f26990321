#pragma once

#include <mlir/IR/SymbolTable.h>

#include <utility>
#include <vector>

#include "compiler-bridge/aie/sequence/values.h"
#include "isa/aie/design.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::compiler {

/// One run through a runtime sequence.
struct SequenceRun {
  using Action = decltype(aie::sequence::Step::action);

  mlir::Operation* sequence;
  const DeviceTable& table;
  const aie::Spec& spec;
  aie::Design& design;
  SequenceValues values{table};
  mlir::SymbolTableCollection symbols;
  std::vector<aie::sequence::Step> steps;
  /// For each task, its step.
  std::vector<size_t> tasks;
  /// What the steps hold: one for each, and for each further descriptor and each 64 words.
  int64_t size = 0;

  /// Throws Unsupported past the limit.
  void add(mlir::Operation* op, Action action, int64_t weight = 1);
  /// Once for each `what`.
  void leaveUnchecked(const std::string& what, const std::string& why);
};

/// Each takes the steps of an op of its kind, and returns false for any other.
bool takeTaskOp(mlir::Operation* op, SequenceRun& run);
bool takeRegisterOp(mlir::Operation* op, SequenceRun& run);

}  // namespace tilegauge::compiler
