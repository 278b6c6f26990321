// List scheduling of blocks, and software pipelining of innermost loops.

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "models/aie/spec/vliw/demand.h"
#include "models/aie/spec/vliw/timing.h"

namespace tilegauge::aie {
namespace vliw {
namespace {

using core::Opcode;
using Node = core::Dataflow::Node;

/// Compilers give up on longer loops too.
constexpr size_t kMaxPipelined = 1024;
/// How many earlier accesses one is held against.
constexpr size_t kAliasWindow = 64;

struct Task {
  const Node* node = nullptr;
  Demand demand;
  /// The tasks whose results it needs, and the accesses that it has to follow.
  std::vector<size_t> sources;
  std::vector<size_t> conflicts;
  int64_t start = 0;
  /// When the last part of its result is there.
  int64_t finish = 0;

  bool isAccess() const { return node->uses.size() == 1 && !demand.isRoutine; }
  bool isStore() const { return node->uses[0].isWrite; }
};

/// A run of instructions without a jump.
class Sequence {
 public:
  Sequence(const VliwSpec& vliw, const core::Program& program, const core::Dataflow& flow,
           const Selector& selector, std::span<const Node> nodes)
      : vliw_(vliw), program_(program), flow_(flow) {
    std::map<core::Register, size_t> writers;
    std::vector<size_t> accesses;
    for (const Node& node : nodes) {
      Task& task = tasks.emplace_back(Task{&node, selector.demandOf(node)});
      for (const core::Register value : node.reads()) {
        if (const auto writer = writers.find(value); writer != writers.end())
          task.sources.push_back(writer->second);
      }
      if (node.instruction->result) writers[node.instruction->result.first] = tasks.size() - 1;
      if (!task.isAccess() || node.instruction->isFree) continue;
      for (const size_t earlier : std::span(accesses).last(std::min(accesses.size(), kAliasWindow))) {
        if (mayConflict(tasks[earlier], task)) task.conflicts.push_back(earlier);
      }
      forward(task);
      accesses.push_back(tasks.size() - 1);
    }
  }

  /// Places each task as early as its operands and its slots allow. Returns the length.
  int64_t schedule() {
    // The order of a machine with no limit on its slots, which keeps that of every dependence.
    std::vector<std::pair<int64_t, size_t>> order;
    int64_t barrier = 0;
    int64_t length = 0;
    for (Task& task : tasks) {
      task.start = task.demand.isRoutine ? length : std::max(barrier, earliest(task));
      task.finish = task.start + task.demand.latency;
      length = std::max(length, task.finish);
      if (task.demand.isRoutine) barrier = length;
      order.emplace_back(task.start, order.size());
    }
    std::ranges::sort(order);

    std::array<int64_t, kSlots> taken{};
    barrier = length = 0;
    for (const auto& [unlimited, number] : order) {
      Task& task = tasks[number];
      task.start = task.demand.isRoutine ? length : std::max(barrier, earliest(task));
      int64_t lastIssue = task.start;
      for (size_t slot = 0; slot < kSlots; ++slot) {
        if (task.demand.issues[slot] == 0) continue;
        task.start = std::max(task.start, taken[slot] / widthOf(slot));
        taken[slot] = std::max(taken[slot], task.start * widthOf(slot)) + task.demand.issues[slot];
        lastIssue = std::max(lastIssue, (taken[slot] - 1) / widthOf(slot));
      }
      for (const size_t source : task.sources) lastIssue = std::max(lastIssue, tasks[source].finish);
      task.finish = lastIssue + task.demand.latency;
      length = std::max(length, task.finish);
      if (task.demand.isRoutine) barrier = length;
    }
    return length;
  }

  /// For a loop's body: takes out what all trips share, and returns the cycles that it takes once.
  int64_t hoist() {
    std::set<core::Register> varying;
    const core::Loop& loop = program_.loops[tasks.back().node->instruction->detail];
    if (const core::Value induction = program_.blocks[loop.body - 1].back().result)
      varying.insert(induction.first);
    for (const Task& task : tasks) {
      if (task.node->instruction->opcode == Opcode::Move)
        varying.insert(task.node->instruction->result.first);
    }
    const auto varies = [&](const std::vector<core::Register>& values) {
      return std::ranges::any_of(values, [&](core::Register value) { return varying.contains(value); });
    };
    int64_t once = 0;
    isFixed_.resize(tasks.size());
    for (size_t i = 0; i < tasks.size(); ++i) {
      Task& task = tasks[i];
      const core::Instruction& instruction = *task.node->instruction;
      bool isHoisted = core::isPure(program_, instruction) && !varies(task.node->inputs);
      bool isShared = isHoisted;
      if (task.isAccess() && !varies(task.node->addresses)) {
        // An element that only its own load and store touch stays in a register.
        const auto conflicts = [&](const Task& other) {
          return &other != &task && other.isAccess() && mayConflict(task, other);
        };
        isFixed_[i] = true;
        isShared = std::ranges::none_of(tasks, conflicts);
        isHoisted = std::ranges::all_of(
            tasks, [&](const Task& other) { return !conflicts(other) || isSamePlace(task, other); });
      }
      if (instruction.result && !isShared) varying.insert(instruction.result.first);
      if (!isHoisted) continue;
      once = task.demand.isRoutine ? once + task.demand.latency : std::max(once, task.demand.latency);
      task.demand = {};
    }
    return once;
  }

  /// The fewest cycles from one trip's start to the next one's, once the body is scheduled.
  int64_t initiationInterval() const {
    int64_t interval = 1;
    for (size_t slot = 0; slot < kSlots; ++slot) {
      int64_t issues = 0;
      for (const Task& task : tasks) issues += task.demand.issues[slot];
      interval = std::max(interval, divideUp(issues, widthOf(slot)));
    }
    for (size_t last = 0; last < tasks.size(); ++last) {
      const Task& writer = tasks[last];
      if (writer.node->instruction->opcode == Opcode::Move) {
        const core::Register carried = writer.node->instruction->result.first;
        interval = std::max(interval, longestPath(last, [&](const Task& t) {
                              return std::ranges::count(t.node->reads(), carried) != 0;
                            }));
      }
      if (!writer.isAccess() || !writer.isStore()) continue;
      for (const Task& load : std::span(tasks).first(last)) {
        if (!load.isAccess() || load.isStore() || !mayConflict(load, writer)) continue;
        const bool isSame = isSamePlace(load, writer);
        if (isSame && isFixed_[last]) {
          interval = std::max(interval, longestPath(last, [&](const Task& t) { return &t == &load; }));
        } else if (!isSame && !(accessOf(load).isParallel && accessOf(writer).isParallel)) {
          interval = std::max(interval, writer.finish - 1 + vliw_.storeLatency - load.start);
        }
      }
    }
    return interval;
  }

  std::vector<Task> tasks;

 private:
  int64_t widthOf(size_t slot) const { return slot == kLoad ? vliw_.loadSlots : 1; }
  const core::Access& accessOf(const Task& task) const {
    return program_.accesses[task.node->uses[0].access];
  }

  bool isSamePlace(const Task& x, const Task& y) const {
    const core::Access& a = accessOf(x);
    const core::Access& b = accessOf(y);
    const auto index = &core::Access::Dimension::index;
    return a.memory == b.memory && a.offset == b.offset && a.offsets == b.offsets &&
           std::ranges::equal(a.dimensions, b.dimensions, {}, index, index);
  }

  bool mayConflict(const Task& x, const Task& y) const {
    if (!x.isStore() && !y.isStore()) return false;
    const core::Access& a = accessOf(x);
    const core::Access& b = accessOf(y);
    if (a.memory != b.memory) {
      const auto& memories = x.node->uses[0].memories;
      return (a.mayAlias && b.mayAlias && !(a.isParallel && b.isParallel)) ||
             std::ranges::find_first_of(memories, y.node->uses[0].memories) != memories.end();
    }
    // Indices that are different constants tell two accesses of one view apart.
    const auto areApart = [&](const core::Access::Dimension& p, const core::Access::Dimension& q) {
      return p.index != q.index && flow_.writersOf(p.index).empty() && flow_.writersOf(q.index).empty();
    };
    return a.offset != b.offset || a.dimensions.size() != b.dimensions.size() ||
           std::ranges::equal(a.dimensions, b.dimensions, std::not_fn(areApart));
  }

  /// What was just stored is still in a register.
  void forward(Task& load) const {
    if (load.isStore() || load.conflicts.empty()) return;
    const Task& store = tasks[load.conflicts.back()];
    if (!isSamePlace(load, store) || accessOf(load).lanes() != accessOf(store).lanes()) return;
    load.demand = {};
    load.sources = store.sources;
    load.conflicts.clear();
  }

  int64_t earliest(const Task& task) const {
    int64_t start = 0;
    for (const size_t source : task.sources)
      start = std::max(start, tasks[source].start + tasks[source].demand.latency);
    for (const size_t number : task.conflicts) {
      const Task& other = tasks[number];
      const bool waits = other.isStore() && !task.isStore() && other.demand.latency != 0;
      start = std::max(start, waits ? other.finish - 1 + vliw_.storeLatency : other.start);
    }
    return start;
  }

  /// The latencies from a task that `isFirst` holds for to the start of the last.
  template <typename IsFirst>
  int64_t longestPath(size_t last, const IsFirst& isFirst) const {
    std::vector<int64_t> starts(last + 1, -1);
    for (size_t i = 0; i <= last; ++i) {
      if (isFirst(tasks[i])) starts[i] = 0;
      for (const size_t source : tasks[i].sources) {
        if (starts[source] >= 0)
          starts[i] = std::max(starts[i], starts[source] + tasks[source].demand.latency);
      }
    }
    return starts[last];
  }

  const VliwSpec& vliw_;
  const core::Program& program_;
  const core::Dataflow& flow_;
  /// The accesses whose address is the same in every trip.
  std::vector<bool> isFixed_;
};

uint64_t shareOf(const Demand& demand) {
  return demand.isRoutine ? demand.latency : std::ranges::max(demand.issues);
}

/// Its body runs straight through, and at most waits for a port.
bool isInnermost(const core::Program& program, const core::Loop& loop) {
  return std::ranges::all_of(
      std::span(program.blocks).subspan(loop.body, loop.exit - loop.body - 1), [](const core::Block& block) {
        return block.back().opcode == Opcode::Put || block.back().opcode == Opcode::Get;
      });
}

}  // namespace
}  // namespace vliw

core::Costs costsOf(const Spec& spec, const core::Program& program) {
  using namespace vliw;
  const core::Dataflow flow(program);
  const Selector selector(spec, program, flow);
  const size_t blocks = program.blocks.size();
  core::Costs costs{std::vector<uint64_t>(blocks), std::vector<uint64_t>(program.loops.size()),
                    std::vector<std::vector<uint64_t>>(blocks)};
  for (uint32_t block = 0; block < blocks;) {
    const core::Instruction* entry = block > 0 ? &program.blocks[block - 1].back() : nullptr;
    const core::Loop* loop =
        entry != nullptr && entry->opcode == core::Opcode::Loop ? &program.loops[entry->detail] : nullptr;
    const bool isPipelined = loop != nullptr && !entry->isFree && isInnermost(program, *loop) &&
                             flow.nodes(block, loop->exit).size() <= kMaxPipelined;
    const uint32_t end = isPipelined ? loop->exit : block + 1;
    Sequence sequence(spec.vliw, program, flow, selector, flow.nodes(block, end));
    int64_t cycles = 0;
    if (isPipelined) {
      const int64_t once = sequence.hoist();
      // The hardware counts the trips of a loop that calls nothing.
      const bool calls =
          std::ranges::any_of(sequence.tasks, [](const Task& task) { return task.demand.isRoutine; });
      if (!calls) sequence.tasks.back().demand = {};
      const int64_t length = std::max<int64_t>(sequence.schedule(), 1);
      cycles = calls ? length : sequence.initiationInterval();
      costs.loops[entry->detail] = once + std::max<int64_t>(length - cycles, 0);
    } else {
      cycles = sequence.schedule();
    }
    for (const Task& task : sequence.tasks) costs.shares[task.node->block].push_back(shareOf(task.demand));
    // Each access of a port takes a cycle of its trip.
    for (; block < end; ++block) {
      costs.blocks[block] = block + 1 < end ? std::min<int64_t>(cycles, 1) : cycles;
      cycles -= costs.blocks[block];
    }
  }
  return costs;
}

}  // namespace tilegauge::aie
