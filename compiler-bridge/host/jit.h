#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "compiler-bridge/host/perturb.h"
#include "compiler-bridge/source.h"

namespace mlir {
class ExecutionEngine;
}

namespace tilegauge::compiler {

struct HostRun {
  /// The results, and then the memref arguments. Empty if the run did not finish.
  std::optional<std::vector<Tensor>> outputs;
  /// The guard that ended it. If none did, its steps ran out.
  std::optional<int32_t> fault;
  /// As `countOpenEndedSteps` counts them.
  int64_t steps = 0;
};

/// A program of loops, compiled for this CPU. Use it within `runIsolated`, one run at a time.
class HostProgram {
 public:
  /// Throws Unsupported.
  HostProgram(mlir::ModuleOp loops, const Entry& entry, bool optimize);
  ~HostProgram();

  /// Takes the arguments that are arrays.
  HostRun run(std::vector<Tensor> arrays, int64_t stepLimit, Noise noise = {}) const;

 private:
  const Entry& entry_;
  std::vector<int64_t> resultRanks_;
  std::unique_ptr<mlir::ExecutionEngine> engine_;
  void (*function_)(void**) = nullptr;
};

}  // namespace tilegauge::compiler
