#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "isa/core/execution/strips/plan.h"

namespace tilegauge::core {

/// Gathers the tasks of a StripPlan, in which equal computations are one, and puts them in order.
class Columns {
 public:
  using Column = StripPlan::Column;
  using Task = StripPlan::Task;

  /// It comes after its `needs`.
  Column add(Task task, std::vector<Column> needs = {});
  Column input(Register source);
  Column count(Column first, Column step, Type type);
  Column compute(Operation operation, Form form, std::array<Column, 3> operands,
                 bool followsCoreRounding = false);
  /// On masks.
  Column combine(Operation operation, Column a, Column b);
  Column negate(Column mask);
  Column select(Column mask, Column ifTrue, Column ifFalse);
  /// With all its lanes.
  Column spread(Column column);

  /// What `first` is in the first trip, and later what `hand` says.
  Column carry(Column first);
  void hand(Column value, Column carried);

  const Task& operator[](Column column) const { return tasks_[column]; }
  bool isUniform(Column column) const { return tasks_[column].shape == StripPlan::Shape::Uniform; }
  /// The tasks that need it, however indirectly, in order.
  std::vector<Task> usersOf(Column column) const;

  /// Fills in the plan's tasks and columns. False if there are too many, or a cycle does more than compute.
  bool schedule(StripPlan& plan) const;

 private:
  /// The result is at least as irregular as the operands, and is Varying unless `keepsLinear`.
  Column apply(Task task, bool keepsLinear = false);
  Column findOrAdd(const Task& task);
  /// For a task that is alone on its cycle, if it is a sum of integers.
  void addUpAtOnce(Task& task) const;

  std::vector<Task> tasks_;
  std::vector<std::vector<Column>> needs_;
  std::map<Register, Column> inputs_;
  std::map<std::tuple<const Semantics*, std::array<Column, 3>, std::array<uint8_t, 6>>, Column> known_;
};

}  // namespace tilegauge::core
