#include <fmt/format.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/ipu/compile/contraction.h"
#include "compiler-bridge/ipu/compile/flow.h"
#include "compiler-bridge/ipu/compile/resident.h"
#include "compiler-bridge/ipu/graph_module.h"
#include "compiler-bridge/tensor/bound_function.h"
#include "compiler-bridge/tensor/combiner.h"
#include "compiler-bridge/tensor/nests/gathers.h"
#include "compiler-bridge/tensor/nests/insertions.h"
#include "compiler-bridge/tensor/schedule.h"
#include "compiler-bridge/tensor/stored_values.h"

namespace tilegauge::compiler {
namespace vertices {
namespace {

/// What a computed index may reach, and still have all of it sent to each tile that needs some.
constexpr int64_t kReachedBytes = 16384;
/// From these on, an op inside control flow and a tensor that is updated are worth more than one worker.
constexpr int64_t kLargeOp = 4096;
constexpr int64_t kLargeUpdate = 16384;
/// A product has up to four, and most others one or two.
constexpr int64_t kComputeSetsOfDispatch = 3;
/// The elements that a loop of steps carries, times its trips.
constexpr double kMostCarried = 0x1p32;

FusionCosts costsFor(const Choices& choices) {
  // A compute set has one loop nest.
  return {.leastContraction = choices.tileSizes.empty() ? 2 : 1, .longestRow = 0, .joinsLoops = false};
}

/// Inside control flow only what no tile could hold is swept, for the rest may well run on one.
void sweepGathers(Block& block, int64_t reachedBytes, const ipu::Spec& spec) {
  sweepLargeGathers(block, {reachedBytes, /*mergesPages=*/true});
  for (Operation& op : block) {
    if (!isControlFlow(&op) || onlyInserts(&op)) continue;
    for (mlir::Region& region : op.getRegions()) {
      if (!region.empty()) sweepGathers(region.front(), spec.tileBytes / 4, spec);
    }
  }
}

bool hasLargeOp(Operation* outer) {
  return outer
      ->walk([](linalg::LinalgOp op) {
        return mlir::WalkResult(mlir::failure(ipu::productOf(op.getStaticLoopRanges()) >= kLargeOp));
      })
      .wasInterrupted();
}

/// Each trip of a loop of steps writes all that the loop carries.
double elementsCarriedBy(Operation* op) {
  double carried = 0;
  for (const Value result : op->getResults()) carried += static_cast<double>(sizeOf(result));
  for (Operation* around = op; around != nullptr; around = around->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(around);
    if (const auto trips = loop ? loop.getStaticTripCount() : std::nullopt) carried *= trips->roundToDouble();
  }
  return carried;
}

/// Not all of the workload's, which each call would copy.
Buffers buffersOf(const Invocation& invocation, const Buffers& all) {
  Buffers own;
  const auto take = [&](const std::string& name) {
    if (const auto found = all.find(name); found != all.end()) own.insert(*found);
  };
  for (const Argument& argument : invocation.call.arguments) {
    if (const auto* pointer = std::get_if<Argument::Pointer>(&argument.value)) take(pointer->buffer);
  }
  llvm::for_each(invocation.results, take);
  return own;
}

/// One invocation on its way from linalg to a graph.
class Lowering : DispatchSink {
 public:
  Lowering(const Source& source, const Invocation& invocation, const ipu::Spec& spec, const Choices& choices,
           const Buffers& buffers)
      : spec_(spec),
        choices_(choices),
        costs_(costsFor(choices)),
        where_(invocation.call.location),
        host_(buffersOf(invocation, buffers)),
        buffers_(host_),
        placement_(buffers_) {
    checkChoices(choices, where_);
    bound_ = bindFunction(source, invocation, buffers_, placement_);
    sweepGathers(bound_.function.front(), std::min<int64_t>(kReachedBytes, spec.tileBytes / 16), spec);
    partition_ = partition(bound_.function, bound_.written, costs_);
  }

  std::string printLinalg() {
    annotate(partition_);
    return printed(*bound_.module->getOperation()) + "\n";
  }

  GraphModule build() {
    mlir::func::FuncOp function = bound_.function;
    device_.emplace(function, spec_, partition_.stored, placement_, host_);
    device_->builder().reserveCode(kComputeSetsOfDispatch * std::ssize(partition_.dispatches));
    try {
      findReaders();
      schedule(function, partition_, bound_.results, placement_, *this);
    } catch (const DoesNotFit& error) {
      GraphModule module = device_->finish({}, function.getLoc());
      module.graph.steps.clear();
      module.graph.verdict.findings.push_back(error.finding);
      return module;
    }
    return device_->finish(bound_.results, function.front().getTerminator()->getLoc());
  }

 private:
  void findReaders() {
    for (const Dispatch& dispatch : partition_.dispatches) {
      for (const Value input : dispatch.inputs) {
        if (sizeOf(input) == 0) continue;
        lastReaders_[input] = &dispatch;
        if (!isGiven(input)) continue;
        device_->requireRoom(placement_.of(input), dispatch.root()->getLoc());
        device_->addReader(placement_.of(input));
        if (unread_.insert(input).second) unreadBytes_ += bytesInPlace(input);
      }
    }
  }

  int64_t bytesInPlace(Value value) {
    const Place place = placement_.of(value);
    return place.size * bytesOf(place.element);
  }

  void run(const Dispatch& dispatch) override {
    for (const Value input : dispatch.inputs) {
      if (!unread_.erase(input)) continue;
      unreadBytes_ -= bytesInPlace(input);
      live_.insert(input);
    }
    device_->keepOnly(llvm::map_to_vector(live_, [&](Value value) { return placement_.of(value); }),
                      unreadBytes_);
    compute(dispatch);
    for (const Dispatch::Member& member : dispatch.members) {
      if (member.escapes) live_.insert(member.value);
    }
    live_.remove_if([&](Value value) {
      return lastReaders_.lookup(value) == &dispatch &&
             llvm::none_of(value.getUsers(), llvm::IsaPred<mlir::func::ReturnOp>);
    });
  }

  void copy(const Place& from, const Place& to, mlir::Location location) override {
    device_->copy(from, to, location);
  }

  void compute(Dispatch dispatch) {
    if (dispatch.pattern >= Pattern::Scatter) return update(dispatch.root());
    Members members(*device_, dispatch);
    if (dispatch.pattern == Pattern::Contraction &&
        !runOnAmpUnit(*device_, dispatch, members, choices_, where_) &&
        Combiner::match(cast<linalg::LinalgOp>(dispatch.root()))) {
      dispatch.pattern = Pattern::Reduction;
    }
    members.finish();
  }

  /// An op inside control flow that runs as steps.
  void computeAlone(Operation* op) {
    Dispatch dispatch{patternOf(op, costs_), sizeOf(op->getResult(0))};
    for (const Value result : op->getResults())
      dispatch.members.push_back({result, Dispatch::Member::Role::Anchor, sizeOf(result) > 0});
    compute(std::move(dispatch));
  }

  void update(Operation* op) {
    if (!isControlFlow(op) && !isa<linalg::LinalgOp>(op)) {
      runByElements(*device_, op);
      return;
    }
    const int64_t bytes = residentBytes(*device_, op);
    const int64_t freeBytes = std::max<int64_t>(0, device_->builder().freeBytes());
    const bool wantsTiles = bytes > freeBytes || (isControlFlow(op) && hasLargeOp(op));
    if ((wantsTiles || sizeOf(op->getResult(0)) >= kLargeUpdate) && runByElements(*device_, op)) return;
    if (wantsTiles && isControlFlow(op) && elementsCarriedBy(op) <= kMostCarried)
      return runAsSteps(*device_, op, [&](Operation* inner) { computeAlone(inner); });
    if (bytes <= spec_.tileBytes) return runResident(*device_, op);
    unsupported(op,
                fmt::format("this {} has too many trips to be spread over tiles, and on one its tensors need "
                            "{} bytes where {} are free",
                            printed(op->getName()), bytes, freeBytes));
  }

  const ipu::Spec& spec_;
  const Choices& choices_;
  FusionCosts costs_;
  Location where_;
  const Buffers host_;
  Buffers buffers_;
  Placement placement_;
  BoundFunction bound_;
  Partition partition_;
  std::optional<Device> device_;
  llvm::DenseMap<Value, const Dispatch*> lastReaders_;
  /// The stored values that take room on the tiles.
  llvm::SetVector<Value> live_;
  /// The arguments and constants that will, once a dispatch reads them.
  ValueSet unread_;
  int64_t unreadBytes_ = 0;
};

}  // namespace
}  // namespace vertices

GraphModule compileForIpu(const Source& source, const Invocation& invocation, const ipu::Spec& spec,
                          const Choices& choices, const Buffers& buffers) {
  return vertices::Lowering(source, invocation, spec, choices, buffers).build();
}

std::string printLinalgForIpu(const Source& source, const Invocation& invocation, const ipu::Spec& spec,
                              const Choices& choices, const Buffers& buffers) {
  return vertices::Lowering(source, invocation, spec, choices, buffers).printLinalg();
}

}  // namespace tilegauge::compiler
