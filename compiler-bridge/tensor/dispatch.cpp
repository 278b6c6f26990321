#include "compiler-bridge/tensor/dispatch.h"

#include "compiler-bridge/tensor/probe.h"
#include "compiler-bridge/tensor/stored_values.h"
#include "compiler-bridge/tensor/updates.h"

namespace tilegauge::compiler {
namespace {

using Role = Dispatch::Member::Role;

constexpr size_t kMostMembers = 16;
/// How many times longer or shorter than the root's another sweep of a row may be.
constexpr int64_t kRowRatio = 4;

/// Whether part i of `positions` equal parts of the value reads only element i of what is watched.
bool staysInPlace(Value value, int64_t positions, const ValueSet& stored, function_ref<bool(Value)> watched) {
  Probe probe(value.getLoc(), stored);
  const Index position = probe.unknown(positions);
  const int64_t length = sizeOf(value) / positions;
  probe.elements().compute(value, delinearize(position * length + probe.unknown(length), shapeOf(value)));
  return llvm::all_of(probe.accesses(), [&](const Probe::Access& access) {
    return !watched(access.stored) || (access.position == position && sizeOf(access.stored) == positions);
  });
}

int64_t lengthOf(Operation* reduction) { return LoopNest(cast<linalg::LinalgOp>(reduction)).reduced.size(); }

class Partitioner {
 public:
  Partitioner(Partition& partition, const FusionCosts& costs)
      : stored_(partition.stored), dispatches_(partition.dispatches), costs_(costs) {}

  void add(Operation* op, bool inPlace) {
    const Pattern pattern = inPlace && !isControlFlow(op) ? Pattern::Scatter : patternOf(op, costs_);
    const Values inputs = storedSourcesOf(op, stored_);
    for (const size_t host : hostsFor(inputs)) {
      if (const auto role = roleIn(host, op, pattern)) {
        join(host, op, *role, inputs);
        return;
      }
    }
    dispatches_.push_back({pattern, sizeOf(op->getResult(0))});
    join(dispatches_.size() - 1, op, pattern <= Pattern::Loop ? Role::Element : Role::Anchor, inputs);
  }

 private:
  /// The last dispatch that makes one of the inputs, and a later one that reads the same.
  SmallVector<size_t> hostsFor(const Values& inputs) const {
    SmallVector<size_t> hosts;
    for (const Value input : inputs) {
      const auto maker = makers_.find(input);
      if (maker != makers_.end() && (hosts.empty() || hosts[0] < maker->second))
        hosts.assign(1, maker->second);
    }
    const auto isShared = [&](Value input) { return dispatches_.back().inputs.contains(input); };
    if (!dispatches_.empty() && !llvm::is_contained(hosts, dispatches_.size() - 1) &&
        llvm::any_of(inputs, isShared)) {
      hosts.push_back(dispatches_.size() - 1);
    }
    return hosts;
  }

  bool isMadeBy(Value value, size_t dispatch) const {
    const auto maker = makers_.find(value);
    return maker != makers_.end() && maker->second == dispatch;
  }

  bool canSweep(const Dispatch& host, int64_t length) const {
    if (host.pattern != Pattern::Reduction) return false;
    const auto [shorter, longer] = std::minmax({length, lengthOf(host.root())});
    return longer <= costs_.longestRow && longer <= shorter * kRowRatio;
  }

  std::optional<Role> roleBySize(const Dispatch& host, Operation* op, Pattern pattern) const {
    const int64_t size = sizeOf(op->getResult(0));
    const auto byRows = [&](Operation* each) { return reducesRows(cast<linalg::LinalgOp>(each), stored_); };
    if (size == host.positions) {
      const bool joinsAsLoop = costs_.joinsLoops && pattern == Pattern::Loop && host.pattern <= Pattern::Loop;
      if (pattern == Pattern::Pointwise || joinsAsLoop) return Role::Element;
      if (pattern == Pattern::Reduction && canSweep(host, lengthOf(op)) &&
          byRows(op) == byRows(host.root())) {
        return Role::Anchor;
      }
    } else if (pattern == Pattern::Pointwise && size > 0 && size % host.positions == 0 &&
               canSweep(host, size / host.positions) && byRows(host.root())) {
      return Role::Row;
    }
    return std::nullopt;
  }

  std::optional<Role> roleIn(size_t index, Operation* op, Pattern pattern) const {
    const Dispatch& host = dispatches_[index];
    if (host.pattern >= Pattern::Scatter || host.positions == 0 || host.members.size() >= kMostMembers)
      return {};
    const std::optional<Role> role = roleBySize(host, op, pattern);
    const auto fits = [&](Value result) {
      return staysInPlace(result, host.positions, stored_, [&](Value read) { return isMadeBy(read, index); });
    };
    return role && llvm::all_of(op->getResults(), fits) ? role : std::nullopt;
  }

  void join(size_t index, Operation* op, Role role, const Values& inputs) {
    Dispatch& host = dispatches_[index];
    for (const Value input : inputs) {
      if (!isMadeBy(input, index)) host.inputs.insert(input);
    }
    for (const Value result : op->getResults()) {
      host.members.push_back({result, role});
      makers_[result] = index;
    }
  }

  const ValueSet& stored_;
  std::vector<Dispatch>& dispatches_;
  const FusionCosts& costs_;
  llvm::DenseMap<Value, size_t> makers_;
};

/// From the last to the first, so that what feeds only dead work is dead too.
void keepWhatEscapes(std::vector<Dispatch>& dispatches, ValueRange results) {
  ValueSet read(results.begin(), results.end());
  for (Dispatch& dispatch : llvm::reverse(dispatches)) {
    for (Dispatch::Member& member : dispatch.members) {
      member.escapes = read.contains(member.value) && sizeOf(member.value) > 0;
    }
    if (llvm::none_of(dispatch.members, [](const auto& member) { return member.escapes; })) {
      dispatch.members.clear();
    } else {
      read.insert_range(dispatch.inputs);
    }
  }
  std::erase_if(dispatches, [](const Dispatch& dispatch) { return dispatch.members.empty(); });
}

}  // namespace

Partition partition(mlir::func::FuncOp function, ArrayRef<unsigned> written, const FusionCosts& costs) {
  Partition result{chooseStoredValues(function, costs)};
  const ValueRange returned = function.front().getTerminator()->getOperands();
  for (const auto [number, last] : llvm::zip_equal(written, returned.take_back(written.size()))) {
    result.inPlace.insert_range(keepInPlace(function.getArgument(number), last, result.stored));
  }
  Partitioner partitioner(result, costs);
  for (Operation& op : function.front()) {
    if (op.getNumResults() > 0 && result.stored.contains(op.getResult(0)) && !isGiven(op.getResult(0))) {
      partitioner.add(&op, result.inPlace.contains(op.getResult(0)));
    }
  }
  keepWhatEscapes(result.dispatches, returned);
  return result;
}

bool reducesRows(linalg::LinalgOp op, const ValueSet& stored) {
  const auto loop = contiguityOf(op, op.getBlock()->getTerminator()->getOperands(), stored).loop;
  return !loop || LoopNest(op).reduced.contains(*loop);
}

bool readsOnlyInPlace(const Dispatch& dispatch, Value input, const ValueSet& stored) {
  // The threads that share a reduction's position all read there, and only one writes.
  if (dispatch.pattern == Pattern::Reduction || dispatch.pattern >= Pattern::Scatter) return false;
  return llvm::all_of(dispatch.members, [&](const Dispatch::Member& member) {
    return staysInPlace(member.value, dispatch.positions, stored, [&](Value read) { return read == input; });
  });
}

void annotate(const Partition& partition) {
  llvm::MapVector<Operation*, SmallVector<int64_t>> homes;
  for (const auto& [index, dispatch] : llvm::enumerate(partition.dispatches)) {
    llvm::SetVector<Operation*> ops;
    for (const Dispatch::Member& member : dispatch.members) ops.insert(member.value.getDefiningOp());
    for (size_t next = 0; next < ops.size(); ++next) {
      homes[ops[next]].push_back(static_cast<int64_t>(index));
      for (const Value source : sourcesOf(ops[next])) {
        if (isTensor(source) && !partition.stored.contains(source)) ops.insert(source.getDefiningOp());
      }
    }
  }
  for (const auto& [op, indices] : homes) {
    op->setDiscardableAttr("tilegauge.dispatch", mlir::Builder(op).getI64ArrayAttr(indices));
  }
}

}  // namespace tilegauge::compiler
