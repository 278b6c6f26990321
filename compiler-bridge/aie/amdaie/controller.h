#pragma once

#include <deque>

#include "compiler-bridge/aie/amdaie/device_builder.h"

namespace tilegauge::compiler {

/// Appends tasks and waits to a runtime sequence, and frees each task's descriptors once it is known to have
/// finished, or when the program gives their numbers to another.
class Controller {
 public:
  /// One descriptor of a task.
  struct Link {
    /// Appends its ops, and is called once.
    std::function<void(mlir::OpBuilder&)> describe;
    std::optional<int64_t> id;
    mlir::Location location;
  };

  Controller(aie_ir::RuntimeSequenceOp sequence, DeviceBuilder& device)
      : device_(device), b_(mlir::OpBuilder::atBlockEnd(sequence.getBody())) {}

  void start(const aie::ChannelId& channel, ArrayRef<Link> chain, int64_t runs, bool issuesToken);
  /// Takes one token.
  void wait(const aie::ChannelId& channel, mlir::Location location);

  void lower(amdaie::DMAStartOp op);
  void lower(amdaie::NpuWriteBdOp op);
  void lower(amdaie::NpuAddressPatchOp op);
  aie::ChannelId lower(amdaie::NpuPushToQueueOp op);
  void lower(amdaie::NpuTctSyncOp op);

 private:
  struct Task {
    /// Null once it is freed, and for one that was pushed by its descriptor's number.
    Value value;
    bool issuesToken = false;
  };

  void free(Task& task, mlir::Location location);

  DeviceBuilder& device_;
  mlir::OpBuilder b_;
  std::deque<Task> tasks_;
  /// Those that are not known to have finished, oldest first.
  std::map<aie::ChannelId, std::deque<Task*>> queues_;
  std::map<std::pair<aie::TileId, int64_t>, Task*> owners_;
};

}  // namespace tilegauge::compiler
