#include "isa/core/execution/strips/columns.h"

#include <algorithm>
#include <bitset>

namespace tilegauge::core {
namespace {

using Column = Columns::Column;
using Kind = StripPlan::Task::Kind;
using Shape = StripPlan::Shape;
using U = uint64_t;

constexpr size_t kMostTasks = 512;
/// Before each column there is room for what the trip before the strip left. It keeps the lanes aligned.
constexpr size_t kMargin = 4;

constexpr auto kSelect = kSemantics<[](U a, U b, U c, Form) { return (b & a) | (c & ~a); }>;
constexpr auto kNegate = kSemantics<[](U a, U, U, Form) { return ~a; }>;
constexpr auto kCopy = kSemantics<[](U a, U, U, Form) { return a; }>;
constexpr Semantics kSpread = {.lanes = [](U* result, const U* a, const U*, const U*, size_t count, Form) {
  const U step = a[1] - a[0];
  U value = a[0];
  for (size_t i = 0; i < count; ++i, value += step) result[i] = value;
}};

/// Of `b`, from the first lane of `a`. No lane waits for the last one to be wrapped and stored.
constexpr Semantics kRunningSum = {
    .lanes = [](U* result, const U* a, const U* b, const U*, size_t count, Form form) {
      U sum = *a;
      for (size_t i = 0; i < count; ++i) result[i] = form.to.wrap(sum += b[i]);
    }};

using Set = std::bitset<kMostTasks>;

/// For each task, itself and all that it needs, however indirectly.
std::vector<Set> closureOf(const std::vector<std::vector<Column>>& needs) {
  std::vector<Set> sets(needs.size());
  for (size_t i = 0; i < sets.size(); ++i) {
    sets[i].set(i);
    for (const Column need : needs[i]) sets[i].set(need);
  }
  for (size_t via = 0; via < sets.size(); ++via) {
    for (Set& set : sets) {
      if (set[via]) set |= sets[via];
    }
  }
  return sets;
}

}  // namespace

Column Columns::add(Task task, std::vector<Column> needs) {
  task.result = tasks_.size();
  tasks_.push_back(task);
  needs_.push_back(std::move(needs));
  return task.result;
}

Column Columns::input(Register source) {
  if (!inputs_.contains(source))
    inputs_[source] = add({.kind = Kind::Input, .shape = Shape::Uniform, .detail = source});
  return inputs_[source];
}

Column Columns::count(Column first, Column step, Type type) {
  const Column count =
      add({.kind = Kind::Count, .shape = Shape::Linear, .operands = {first, step}}, {first, step});
  return type.bits == 64 ? count : compute(Operation::Resize, {kIndex, type}, {count, count, count});
}

std::vector<StripPlan::Task> Columns::usersOf(Column column) const {
  std::vector<bool> isReached(tasks_.size());
  isReached[column] = true;
  std::vector<Task> users;
  // Only a carry needs a later task.
  for (const bool carries : {false, true}) {
    for (const Task& task : tasks_) {
      if ((task.kind == Kind::Carry) != carries) continue;
      if (std::ranges::none_of(needs_[task.result], [&](Column need) -> bool { return isReached[need]; }))
        continue;
      isReached[task.result] = true;
      users.push_back(task);
    }
  }
  return users;
}

Column Columns::apply(Task task, bool keepsLinear) {
  task.shape = Shape::Uniform;
  for (const Column operand : task.operands) task.shape = std::max(task.shape, tasks_[operand].shape);
  if (task.shape == Shape::Linear && !keepsLinear) task.shape = Shape::Varying;
  for (Column& operand : task.operands) operand = task.shape == Shape::Varying ? spread(operand) : operand;
  return findOrAdd(task);
}

Column Columns::findOrAdd(const Task& task) {
  const auto [from, to, rounding] = task.form;
  const std::array<uint8_t, 6> form = {
      static_cast<uint8_t>(from.kind), from.bits,
      static_cast<uint8_t>(to.kind),   to.bits,
      static_cast<uint8_t>(rounding),  static_cast<uint8_t>(task.followsCoreRounding)};
  const auto [known, isNew] = known_.try_emplace({task.semantics, task.operands, form}, tasks_.size());
  if (isNew) add(task, {task.operands.begin(), task.operands.end()});
  return known->second;
}

Column Columns::compute(Operation operation, Form form, std::array<Column, 3> operands,
                        bool followsCoreRounding) {
  using enum Operation;
  const bool scales = (operation == Mul && isUniform(operands[0])) ||
                      ((operation == Mul || operation == Shl) && isUniform(operands[1]));
  return apply({.followsCoreRounding = followsCoreRounding,
                .form = form,
                .semantics = &semanticsOf(operation, form),
                .operands = operands},
               form.to.bits == 64 && (operation == Add || operation == Sub || scales));
}

Column Columns::combine(Operation operation, Column a, Column b) { return compute(operation, {}, {a, b, a}); }

Column Columns::negate(Column mask) { return apply({.semantics = &kNegate, .operands = {mask, mask, mask}}); }

Column Columns::select(Column mask, Column ifTrue, Column ifFalse) {
  return apply({.semantics = &kSelect, .operands = {mask, ifTrue, ifFalse}});
}

Column Columns::spread(Column column) {
  if (tasks_[column].shape == Shape::Varying) return column;
  return findOrAdd({.semantics = &kSpread, .operands = {column, column, column}});
}

Column Columns::carry(Column first) {
  return add({.kind = Kind::Carry, .operands = {first, first}}, {first});
}

void Columns::hand(Column value, Column carried) {
  value = spread(value);
  // The lane before a column holds the first value of only one carry.
  const auto holdsIt = [&](const Task& task) {
    return task.kind == Kind::Carry && task.operands[1] == value;
  };
  if (tasks_[value].kind == Kind::Carry || std::ranges::any_of(tasks_, holdsIt))
    value = add({.semantics = &kCopy, .operands = {value, value, value}}, {value});
  tasks_[carried].operands[1] = value;
  needs_[carried].push_back(value);
}

void Columns::addUpAtOnce(Task& task) const {
  if (task.semantics != &semanticsOf(Operation::Add, task.form)) return;
  const auto isTotal = [&](Column column) {
    return tasks_[column].kind == Kind::Carry && tasks_[column].operands[1] == task.result;
  };
  if (isTotal(task.operands[0]) == isTotal(task.operands[1])) return;
  if (isTotal(task.operands[1])) std::swap(task.operands[0], task.operands[1]);
  task.semantics = &kRunningSum;
}

bool Columns::schedule(StripPlan& plan) const {
  if (tasks_.size() > kMostTasks) return false;
  const std::vector<Set> needed = closureOf(needs_);
  // The tasks of a cycle need the same ones, and fewer than whatever needs them.
  std::vector<std::pair<size_t, size_t>> cycles;
  cycles.reserve(needed.size());
  for (const Set& set : needed)
    cycles.emplace_back(set.count(), std::ranges::find(needed, set) - needed.begin());
  Set decidesLength;
  for (const Task& task : tasks_) {
    (task.kind == Kind::Input ? plan.inputs : plan.tasks).push_back(task);
    if (task.kind == Kind::Require) decidesLength |= needed[task.result];
  }
  std::ranges::sort(plan.tasks, {}, [&](const Task& task) {
    return std::tuple(!decidesLength[task.result], cycles[task.result], task.kind != Kind::Carry,
                      task.result);
  });
  for (auto task = plan.tasks.begin(); task != plan.tasks.end(); ++task) {
    const auto isOnCycle = [&](const Task& other) { return cycles[other.result] == cycles[task->result]; };
    if (task->kind == Kind::Compute) task->cycle = std::find_if_not(task, plan.tasks.end(), isOnCycle) - task;
    if (task->cycle > StripPlan::kLongestCycle) return false;
    if (task->cycle == 1 && std::ranges::count_if(plan.tasks, isOnCycle) == 2) addUpAtOnce(*task);
    if (task->kind == Kind::Locate && std::ranges::count_if(plan.tasks, isOnCycle) > 1) return false;
  }

  for (const Task& task : tasks_) {
    plan.layouts.push_back({static_cast<uint32_t>(plan.lanes + kMargin), task.shape});
    plan.lanes +=
        kMargin + (task.shape != Shape::Varying || task.kind == Kind::Carry ? kMargin : StripPlan::kTrips);
  }
  for (const Task& task : tasks_) {
    if (task.kind == Kind::Carry) plan.layouts[task.result].start = plan.layouts[task.operands[1]].start - 1;
  }
  return true;
}

}  // namespace tilegauge::core
