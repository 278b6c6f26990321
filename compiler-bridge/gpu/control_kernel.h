#pragma once

#include "compiler-bridge/gpu/kernel.h"
#include "compiler-bridge/tensor/control_flow.h"

namespace tilegauge::compiler {

/// A block's threads. The kernel's accesses must be strictly ordered.
class BlockWorker : public Worker {
 public:
  explicit BlockWorker(Kernel& kernel) : kernel_(kernel) {}

  Builder& builder() override { return kernel_.builder(); }
  Elements& elements() override { return kernel_.elements(); }
  Value load(const Place& place, const Index& position) override {
    return kernel_.memory().load(place, position);
  }
  void store(const Place& place, const Index& position, Value value) override {
    kernel_.memory().store(place, position, value);
  }
  void forEach(int64_t count, function_ref<void(const Index&)> body) override;

 private:
  Kernel& kernel_;
};

/// Control flow, with all that is inside it, in one block. Launches are fixed before anything runs, so only a
/// kernel can follow a branch on data.
///
/// Every thread follows the scalar code. They share the elements of each tensor op, between barriers.
void launchControlFlow(GpuProgram& program, Operation* op);

}  // namespace tilegauge::compiler
