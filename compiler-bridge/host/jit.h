#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "compiler-bridge/host/perturb.h"
#include "compiler-bridge/source.h"

namespace mlir {
class ExecutionEngine;
}

namespace tilegauge::compiler {

/// A program of loops, compiled for this CPU. Use it within `runIsolated`.
class HostProgram {
 public:
  /// `onFault` stands behind kFaultFunction. Throws Unsupported.
  HostProgram(mlir::ModuleOp loops, const Entry& entry, bool optimize, void (*onFault)(int32_t));
  ~HostProgram();

  /// Takes the arguments that are arrays. Returns the results, and then the memref arguments.
  std::vector<Tensor> run(std::vector<Tensor> arrays, Noise noise = {}) const;

 private:
  const Entry& entry_;
  std::vector<int64_t> resultRanks_;
  std::unique_ptr<mlir::ExecutionEngine> engine_;
  void (*function_)(void**) = nullptr;
};

}  // namespace tilegauge::compiler
