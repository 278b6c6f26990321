#include "compiler-bridge/aie/sequence/sequence.h"

#include <fmt/format.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/aie/sequence/run.h"
#include "compiler-bridge/dialects/aie/dialect.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {
namespace {

namespace scf = mlir::scf;

constexpr int64_t kMaxSteps = 1 << 20;
constexpr int64_t kMaxOps = 1 << 24;

/// How many ops one run of the block executes at least. Saturates.
int64_t leastOps(mlir::Block& block) {
  int64_t count = 0;
  for (mlir::Operation& op : block) {
    auto loop = mlir::dyn_cast<scf::ForOp>(op);
    const std::optional<llvm::APInt> trips = loop ? loop.getStaticTripCount() : std::nullopt;
    const int64_t inside =
        trips ? pattern::times(trips->getLimitedValue(kMaxOps), leastOps(*loop.getBody())) : 0;
    count = pattern::plus(count, pattern::plus(inside, 1));
  }
  return count;
}

/// Follows the control flow, and hands every other op on.
class Interpreter {
 public:
  explicit Interpreter(SequenceRun& run) : run_(run), values_(run.values) {}

  /// Returns what the block yields.
  mlir::ValueRange execute(mlir::Block& block) {
    for (mlir::Operation& op : block) {
      if (++ops_ > kMaxOps) refuseLength(&op);
      if (op.hasTrait<mlir::OpTrait::IsTerminator>()) return op.getOperands();
      execute(&op);
    }
    return {};
  }

 private:
  [[noreturn]] static void refuseLength(mlir::Operation* op) {
    unsupported(op,
                fmt::format("the runtime sequence executes more than {} ops, which is the limit", kMaxOps));
  }

  void execute(mlir::Operation* op) {
    if (values_.evaluate(op) || takeTaskOp(op, run_) || takeRegisterOp(op, run_)) return;
    if (auto loop = mlir::dyn_cast<scf::ForOp>(op)) {
      executeFor(loop);
    } else if (auto repeat = mlir::dyn_cast<scf::WhileOp>(op)) {
      executeWhile(repeat);
    } else if (auto branch = mlir::dyn_cast<scf::IfOp>(op)) {
      executeRegion(
          op, values_.integerOf(branch.getCondition(), op) ? branch.getThenRegion() : branch.getElseRegion());
    } else if (auto choice = mlir::dyn_cast<scf::IndexSwitchOp>(op)) {
      const llvm::ArrayRef<int64_t> cases = choice.getCases();
      const size_t taken = llvm::find(cases, values_.integerOf(choice.getArg(), op)) - cases.begin();
      executeRegion(op, taken < cases.size() ? choice.getCaseRegions()[taken] : choice.getDefaultRegion());
    } else if (auto assertion = mlir::dyn_cast<mlir::cf::AssertOp>(op)) {
      if (!values_.integerOf(assertion.getArg(), op)) refuse(op, "assertion", assertion.getMsg().str());
    } else if (!aie_ir::isTraceSetting(op)) {
      unsupported(op, fmt::format("{} is not supported in a runtime sequence", printed(op->getName())));
    }
  }

  void executeRegion(mlir::Operation* op, mlir::Region& region) {
    if (!region.empty()) values_.bind(op->getResults(), execute(region.front()));
  }

  void executeFor(scf::ForOp loop) {
    const mlir::Type type = loop.getInductionVar().getType();
    const unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    const auto bound = [&](mlir::Value value) -> __int128 {
      const int64_t number = values_.integerOf(value, loop);
      if (loop.getUnsignedCmp()) return number & llvm::maskTrailingOnes<uint64_t>(width);
      return number;
    };
    const __int128 lower = bound(loop.getLowerBound());
    const __int128 upper = bound(loop.getUpperBound());
    const __int128 step = bound(loop.getStep());
    if (step <= 0) refuse(loop, "invalid-ir", "the step of this loop is not positive");
    if (upper > lower && (upper - lower) / step > kMaxOps / leastOps(*loop.getBody())) refuseLength(loop);
    values_.bind(loop.getRegionIterArgs(), loop.getInitArgs());
    for (__int128 index = lower; index < upper; index += step) {
      values_.bind(loop.getInductionVar(), llvm::SignExtend64(static_cast<uint64_t>(index), width));
      values_.bind(loop.getRegionIterArgs(), execute(*loop.getBody()));
    }
    values_.bind(loop.getResults(), loop.getRegionIterArgs());
  }

  void executeWhile(scf::WhileOp loop) {
    values_.bind(loop.getBeforeArguments(), loop.getInits());
    while (values_.integerOf(execute(*loop.getBeforeBody()).front(), loop) != 0) {
      values_.bind(loop.getAfterArguments(), loop.getConditionOp().getArgs());
      values_.bind(loop.getBeforeArguments(), execute(*loop.getAfterBody()));
    }
    values_.bind(loop.getResults(), loop.getConditionOp().getArgs());
  }

  SequenceRun& run_;
  SequenceValues& values_;
  int64_t ops_ = 0;
};

SequenceValues::Meaning scalarOf(const Argument& argument, mlir::Type type) {
  const unsigned width = type.isIntOrFloat() ? std::clamp(type.getIntOrFloatBitWidth(), 1U, 64U) : 64;
  if (const auto* integer = std::get_if<Argument::Integer>(&argument.value)) {
    return llvm::SignExtend64(integer->value, width);
  }
  if (const auto* scalar = std::get_if<Argument::Scalar>(&argument.value))
    return llvm::SignExtend64(scalar->bits, width);
  return SequenceValues::Unknown();
}

}  // namespace

void SequenceRun::add(mlir::Operation* op, Action action, int64_t weight) {
  size += weight;
  if (size > kMaxSteps) {
    unsupported(op,
                fmt::format("the runtime sequence takes more than {} steps, which is the limit", kMaxSteps));
  }
  steps.push_back({std::move(action), locationOf(op)});
}

void SequenceRun::leaveUnchecked(const std::string& what, const std::string& why) {
  std::vector<NotChecked>& entries = design.verdict.notChecked;
  if (std::ranges::count(entries, what, &NotChecked::what) == 0) entries.push_back({what, why});
}

void lowerSequence(mlir::Operation* sequence, const std::optional<std::vector<Argument>>& arguments,
                   const DeviceTable& table, const aie::Spec& spec, aie::Design& design) {
  SequenceRun run = {sequence, table, spec, design};
  mlir::Block& body = sequence->getRegion(0).front();
  for (const mlir::BlockArgument value : body.getArguments()) {
    if (mlir::isa<mlir::BaseMemRefType>(value.getType())) continue;
    run.values.bind(value, arguments ? scalarOf(arguments->at(value.getArgNumber()), value.getType())
                                     : SequenceValues::Unknown());
  }
  try {
    Interpreter(run).execute(body);
    design.sequence = std::move(run.steps);
  } catch (const MissingScalar& missing) {
    run.leaveUnchecked("the runtime sequence " + design.name,
                       fmt::format("line {} depends on a scalar argument, which a workload must give",
                                   locationOf(missing.user).line));
  }
}

}  // namespace tilegauge::compiler
