#include "compiler-bridge/aie/amdaie/transfers.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>

#include <deque>

#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/aie/limits.h"
#include "isa/base/error.h"
#include "isa/pattern/addresses.h"
#include "isa/pattern/rewrite.h"

namespace tilegauge::compiler {
namespace {

constexpr size_t kMostTransfers = 1 << 21;
constexpr size_t kMostTasks = 1 << 18;

bool fits(const pattern::Strided& access, Type element) {
  return aie::legalTask(access, 8 * bytesOf(element), aie::TileKind::Shim).has_value();
}

/// Joins each task with those after it on its connection that one more dimension, or a longer one, can hold.
std::vector<TransferQueue::Task> joinNeighbours(std::vector<TransferQueue::Task> tasks) {
  std::vector<TransferQueue::Task> joined;
  llvm::DenseMap<Value, size_t> latest;
  for (TransferQueue::Task& task : tasks) {
    if (task.followsBarrier) latest.clear();
    if (const auto found = latest.find(task.connection); found != latest.end()) {
      TransferQueue::Task& last = joined[found->second];
      const bool isAlike = last.binding == task.binding && last.element == task.element;
      const auto both = isAlike ? pattern::combine(last.access, task.access) : std::nullopt;
      if (both && fits(*both, task.element)) {
        last.access = *both;
        continue;
      }
    }
    latest[task.connection] = joined.size();
    joined.push_back(std::move(task));
  }
  return joined;
}

}  // namespace

void TransferQueue::requireAtMost(size_t most, const char* what) const {
  if (tasks_.size() <= most) return;
  throw Unsupported(toLocation(location_), fmt::format("the design needs more than {} {}", most, what));
}

void TransferQueue::add(Task task) {
  if (task.access.count() == 0) return;
  task.access = pattern::canonical(task.access);
  // What is left of a pattern that is no whole words goes on, for the array's rules to report.
  if (fits(task.access, task.element) || task.access.dimensions.empty() ||
      pattern::isContiguous(task.access)) {
    task.followsBarrier = std::exchange(isAfterBarrier_, false);
    tasks_.push_back(std::move(task));
    requireAtMost(kMostTransfers, "transfers");
    return;
  }
  const pattern::Dimension outer = task.access.dimensions.front();
  int64_t& size = task.access.dimensions.front().size;
  for (const int64_t most : {aie::kMaxRuns, aie::kMaxIterationWrap, int64_t{1}}) {
    size = std::min(outer.size, most);
    if (fits(task.access, task.element)) break;
  }
  const int64_t piece = size;
  for (int64_t done = 0; done < outer.size; done += piece, task.access.offset += piece * outer.stride) {
    size = std::min(piece, outer.size - done);
    add(task);
  }
}

TransferQueue::Schedule TransferQueue::schedule() {
  for (size_t before = 0; before != tasks_.size();) {
    before = tasks_.size();
    tasks_ = joinNeighbours(std::move(tasks_));
  }
  requireAtMost(kMostTasks, "tasks of its shims");

  // The channels of a shim share its descriptors.
  const size_t room = std::clamp(spec_.shim.descriptors / (2 * spec_.shim.channels), 1, spec_.dma.queueDepth);
  llvm::MapVector<Value, std::deque<size_t>> queues;
  const auto drainOutputs = [&](llvm::SmallVectorImpl<size_t>& awaited) {
    for (auto& [connection, queue] : queues) {
      if (queue.empty() || !tasks_[queue.back()].isOutput) continue;
      awaited.push_back(queue.back());
      tasks_[queue.back()].isAwaited = true;
      queue.clear();
    }
  };
  for (const auto [number, task] : llvm::enumerate(tasks_)) {
    if (const auto legal = aie::legalTask(task.access, 8 * bytesOf(task.element), aie::TileKind::Shim)) {
      task.access = legal->access;
      if (legal->outer.size > 1) task.access.dimensions.insert(task.access.dimensions.begin(), legal->outer);
    }
    if (task.followsBarrier) drainOutputs(task.after);
    std::deque<size_t>& queue = queues[task.connection];
    if (queue.size() == room) {
      task.after.push_back(queue.front());
      tasks_[queue.front()].isAwaited = true;
      queue.pop_front();
    }
    queue.push_back(number);
  }
  Schedule schedule;
  drainOutputs(schedule.last);
  schedule.tasks = std::move(tasks_);
  return schedule;
}

}  // namespace tilegauge::compiler
