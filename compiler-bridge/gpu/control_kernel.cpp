#include "compiler-bridge/gpu/control_kernel.h"

#include "compiler-bridge/gpu/program.h"
#include "compiler-bridge/tensor/stored_values.h"

namespace tilegauge::compiler {
namespace {

constexpr int64_t kMostThreads = 256;

/// One thread needs no barriers, so code that works an element at a time gets no more.
int64_t threadsFor(Operation* outer, const GpuProgram& program) {
  int64_t widest = 1;
  outer->walk([&](Operation* op) {
    if (isControlFlow(op) || op->getNumResults() == 0) return;
    const Value result = op->getResult(0);
    if (!program.stored().contains(result) || isGiven(result)) return;
    widest = std::max(widest, scatters(op) ? tripsOfScatter(op) : sizeOf(result));
  });
  if (widest == 1) return 1;
  return std::min<int64_t>({static_cast<int64_t>(llvm::alignTo(widest, kLanesPerWarp)), kMostThreads,
                            program.spec().maxThreadsPerBlock});
}

}  // namespace

/// The first barrier keeps the writes from overtaking a slower thread's reads.
void BlockWorker::forEach(int64_t count, function_ref<void(const Index&)> body) {
  Builder& b = builder();
  const int64_t threads = kernel_.threads();
  if (threads > 1) kernel_.barrier();
  b.loop(divideCeilSigned(count, threads), 1, {}, [&](const Index& round, ValueRange) {
    const Index number = round * threads + kernel_.thread();
    b.when(Guard().within(number, 0, count), [&] { body(b.narrow(number, count)); });
    return Values();
  });
  if (threads > 1) kernel_.barrier();
}

void launchControlFlow(GpuProgram& program, Operation* op) {
  const int64_t threads = threadsFor(op, program);
  Kernel kernel(program, op->getLoc(), 1, threads, GlobalMemory::Order::Strict);
  BlockWorker worker(kernel);
  runInOrder(op, program.stored(), program.placement(), worker);
  kernel.launch("control");
}

}  // namespace tilegauge::compiler
