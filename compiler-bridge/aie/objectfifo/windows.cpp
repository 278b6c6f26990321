#include "compiler-bridge/aie/objectfifo/windows.h"

#include <fmt/format.h>

#include "compiler-bridge/aie/design/notes.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/dialects/aie/objectfifo_ops.h"
#include "isa/base/text.h"

namespace tilegauge::compiler {

using core::Operation;

bool Windows::lower(mlir::Operation* op, CoreLowering& lowering) {
  if (auto taken = mlir::dyn_cast<aie_ir::AcquireOp>(op)) {
    acquire(op, fifos_.endFor(op, taken.getObjFifoName(), taken.getPort(), tile_), taken.getCount(),
            lowering);
    return true;
  }
  auto given = mlir::dyn_cast<aie_ir::ReleaseOp>(op);
  if (!given) return false;
  release(fifos_.endFor(op, given.getObjFifoName(), given.getPort(), tile_), given.getSize(),
          lowering.builder());
  return true;
}

Windows::Window Windows::windowOf(const objectfifo::LoweredEnd& end, core::Builder& builder) {
  if (!windows_.contains(&end)) windows_[&end] = {builder.variable(0), builder.variable(0)};
  return windows_[&end];
}

void Windows::acquire(mlir::Operation* op, ObjectFifos::CoreEnd at, int64_t count, CoreLowering& lowering) {
  const auto& [fifo, end] = at;
  const int64_t depth = std::ssize(end.buffers);
  if (count > depth) {
    throw Refusal("deadlock",
                  fmt::format("the core of tile {} would wait for ever to hold {} of {}, which has {} there",
                              toString(tile_), counted(count, "object"), fifo.name, depth),
                  {locationOf(op), party(fifo.location)});
  }
  core::Builder& b = lowering.builder();
  const Window window = windowOf(end, b);
  const bool wasFree = b.setFree(true);
  const core::Value held = b.read(window.held);
  b.ifThen(b.compute(Operation::LessS, held, b.constant(count)), [&, &end = end] {
    b.write(window.held, b.constant(count));
    if (!end.acquire) return;
    const core::Value shortfall = b.compute(Operation::Sub, b.constant(count), held);
    const core::Value units = b.compute(Operation::Mul, shortfall, b.constant(end.unitsPerObject));
    b.setFree(wasFree);
    b.useLock(core::Opcode::AcquireGreaterEqual, resources_.lockOf(*end.acquire, b), units);
    b.setFree(true);
  });

  // With the ring written out twice, each object's memory is at a fixed distance from the head.
  std::vector<core::Value> ring;
  ring.reserve(2 * depth);
  for (int64_t i = 0; i < 2 * depth; ++i) ring.push_back(resources_.memoryOf(end.buffers[i % depth], b));
  for (const auto [i, object] : llvm::enumerate(op->getResults())) {
    if (object.use_empty()) continue;
    lowering.bindMemory(
        object, depth == 1 ? ring.front()
                           : b.pick(b.read(window.head), b.concatenate(std::span(ring).subspan(i, depth))));
  }
  b.setFree(wasFree);
}

void Windows::release(ObjectFifos::CoreEnd at, int64_t count, core::Builder& b) {
  const auto& [fifo, end] = at;
  if (count == 0) return;
  const Window window = windowOf(end, b);
  const bool wasFree = b.setFree(true);
  const core::Value held = b.read(window.held);
  b.require(
      b.compute(Operation::LessEqualS, b.constant(count), held),
      {"aie.resource",
       fmt::format("this releases {} of {}, and the core holds {{}}", counted(count, "object"), fifo.name),
       {held}});
  b.write(window.held, b.compute(Operation::Sub, held, b.constant(count)));
  const core::Value next = b.compute(Operation::Add, b.read(window.head), b.constant(count));
  b.write(window.head, b.compute(Operation::RemU, next, b.constant(std::ssize(end.buffers))));
  b.setFree(wasFree);
  if (!end.release) return;
  b.useLock(core::Opcode::Release, resources_.lockOf(*end.release, b),
            b.constant(pattern::times(count, end.unitsPerObject)));
}

}  // namespace tilegauge::compiler
