#include "isa/core/execution/strips/plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "isa/core/execution/strips/body.h"
#include "isa/core/execution/strips/columns.h"
#include "isa/core/execution/strips/update.h"

namespace tilegauge::core {
namespace {

using Column = StripPlan::Column;
using Mask = StripPlan::Mask;
using Shape = StripPlan::Shape;
using Kind = StripPlan::Task::Kind;

/// A register that the loop writes, or an element of memory.
struct Cell {
  struct Write {
    Mask mask;
    Column value = 0;
  };

  /// Those of this trip so far.
  std::vector<Write> writes;
  /// What it holds at the start of a trip, once that is needed.
  std::optional<Column> carried;
};

class Planner {
 public:
  Planner(const Program& program, const ScalarBody& body) : program_(program), body_(body) {}

  std::optional<StripPlan> plan() && {
    edges_[*body_.blocks.begin()].emplace_back();
    addBlocks(*body_.blocks.begin(), *body_.blocks.rbegin() + 1);
    finishTrip();
    for (StripPlan::Access& access : plan_.accesses) findUpdate(access, columns_, body_, plan_);
    const auto hasUniformView = [&](const StripPlan::Access& access) {
      return columns_.isUniform(access.memory) && std::ranges::all_of(access.dimensions, [&](const auto& d) {
               return columns_.isUniform(d.size) && columns_.isUniform(d.stride);
             });
    };
    if (!std::ranges::all_of(plan_.accesses, hasUniformView) || !columns_.schedule(plan_))
      return std::nullopt;
    return std::move(plan_);
  }

 private:
  struct Edge {
    Mask mask;
    /// The cells that every way to here has written in this trip.
    std::set<const Cell*> written;
  };
  struct Group {
    uint32_t number = 0;
    Cell cell;
  };

  void addBlocks(uint32_t begin, uint32_t end) {
    for (uint32_t number = begin; number < end; ++number) {
      if (!enter(number)) continue;
      for (const Instruction& instruction : program_.blocks[number]) add(instruction, number);
    }
  }

  void writeOut(const Instruction& entry) {
    const Loop& loop = program_.loops[entry.detail];
    const Column step = read(entry.operands[2].first);
    Column index = read(entry.operands[0].first);
    for (uint64_t trip = 0; trip < body_.innerTrips.at(entry.detail); ++trip) {
      if (trip > 0) index = columns_.compute(Operation::Add, {}, {index, step, index});
      if (entry.result) write(registers_[entry.result.first], index);
      leave(loop.body);
      addBlocks(loop.body, loop.exit);
    }
    leave(loop.exit);
  }

  /// False if nothing leads there.
  bool enter(uint32_t block) {
    const std::vector<Edge> edges = std::move(edges_[block]);
    edges_.erase(block);
    if (edges.empty()) return false;
    const bool isPassedBy = !edges_.empty();
    here_ = edges[0];
    for (const Edge& edge : std::span(edges).subspan(1)) {
      std::erase_if(here_.written, [&](const Cell* cell) { return !edge.written.contains(cell); });
      if (isPassedBy && here_.mask && edge.mask)
        here_.mask = columns_.combine(Operation::Or, *here_.mask, *edge.mask);
    }
    if (!isPassedBy) here_.mask.reset();
    plan_.blocks.push_back({block, here_.mask});
    return true;
  }

  void leave(uint32_t target, Mask condition = {}) {
    Edge& edge = edges_[target].emplace_back(here_);
    if (!condition) return;
    edge.mask =
        columns_.spread(edge.mask ? columns_.combine(Operation::And, *edge.mask, *condition) : *condition);
  }

  void require(Column condition) {
    if (here_.mask) condition = columns_.combine(Operation::Or, condition, columns_.negate(*here_.mask));
    condition = columns_.spread(condition);
    columns_.add({.kind = Kind::Require, .operands = {condition}}, {condition});
  }

  void branch(Column condition, uint32_t ifTrue, uint32_t ifFalse) {
    const auto stays = [&](uint32_t target) { return target >= ifTrue && body_.blocks.contains(target); };
    if (stays(ifTrue) && stays(ifFalse)) {
      leave(ifTrue, condition);
      leave(ifFalse, columns_.negate(condition));
    } else {
      require(stays(ifTrue) ? condition : columns_.negate(condition));
      leave(stays(ifTrue) ? ifTrue : ifFalse);
    }
  }

  void write(Cell& cell, Column value) {
    cell.writes.push_back({here_.mask, value});
    here_.written.insert(&cell);
  }

  /// `before` gives what it held at the start of the trip.
  template <typename Before>
  Column read(const Cell& cell, Before before) {
    auto next = cell.writes.end();
    while (next != cell.writes.begin() && next[-1].mask && next[-1].mask != here_.mask) --next;
    // Where one of the writes is sure to have happened, the first stands for the trips that had none.
    if (next == cell.writes.begin() && here_.written.contains(&cell)) ++next;
    Column value = next == cell.writes.begin() ? before() : next[-1].value;
    for (const auto& [mask, written] : std::span(next, cell.writes.end()))
      value = mask ? columns_.select(*mask, written, value) : written;
    return value;
  }

  Column carried(Cell& cell, Column first) {
    if (!cell.carried) cell.carried = columns_.carry(first);
    return *cell.carried;
  }

  Column read(Register source) {
    const auto counter = body_.counters.find(source);
    const bool counts = counter != body_.counters.end();
    if (!counts && !body_.writers.contains(source)) return columns_.input(source);
    Cell& cell = registers_[source];
    return read(cell, [&] {
      if (!counts) return carried(cell, columns_.input(source));
      const auto [step, type] = counter->second;
      if (!counts_.contains(source))
        counts_[source] = columns_.count(columns_.input(source), columns_.input(step), type);
      return counts_[source];
    });
  }

  /// Gives the column of its contents, and the cell that it is.
  std::pair<Column, Cell&> locate(uint32_t number) {
    const Access& access = program_.accesses[number];
    StripPlan::Access planned = {number, access.element.bytes(), read(access.memory), read(access.offset)};
    std::vector<Column> needs = {planned.memory, planned.offset};
    for (const auto& [index, size, stride] : access.dimensions) {
      const auto& parts = planned.dimensions.emplace_back(read(index), read(size), read(stride));
      needs.insert(needs.end(), {parts.index, parts.size, parts.stride});
    }
    const auto key = std::tuple(needs, access.element.kind, access.element.bits);
    Group& group = groups_.try_emplace(key, groups_.size()).first->second;
    planned.group = group.number;
    planned.mask = here_.mask;
    const bool isUniform = std::ranges::all_of(needs, [&](Column need) { return columns_.isUniform(need); });
    if (here_.mask && !isUniform) needs.push_back(*here_.mask);
    const Column contents = planned.contents =
        columns_.add({.kind = Kind::Locate,
                      .shape = isUniform ? Shape::Uniform : Shape::Varying,
                      .detail = static_cast<uint32_t>(plan_.accesses.size())},
                     needs);
    plan_.accesses.push_back(std::move(planned));
    return {contents, group.cell};
  }

  Column load(uint32_t number) {
    const auto [contents, cell] = locate(number);
    StripPlan::Access& access = plan_.accesses.back();
    access.isCarried =
        columns_.isUniform(contents) && body_.storedMemories.contains(program_.accesses[number].memory);
    return read(cell, [&] {
      access.needsContents = true;
      return access.isCarried ? carried(cell, contents) : contents;
    });
  }

  Column evaluate(const Instruction& instruction) {
    if (instruction.opcode == Opcode::Load) return load(instruction.detail);
    std::array<Column, 3> in{};
    for (size_t i = 0; i < in.size(); ++i)
      in[i] = instruction.operands[i] ? read(instruction.operands[i].first) : in[0];
    const Form form = formOf(instruction);
    if (instruction.opcode == Opcode::Select) return columns_.select(in[0], in[1], in[2]);
    if (instruction.opcode == Opcode::Move)
      return form.from == form.to ? in[0] : columns_.compute(Operation::Resize, form, in);
    return columns_.compute(instruction.operation, form, in, followsCoreRounding(instruction));
  }

  /// All ones where the register is not zero.
  Column holds(Value condition) {
    const Column value = read(condition.first);
    if (condition.type == kBool) return value;
    return columns_.compute(Operation::NotEqual, {condition.type, kBool}, {value, columns_.input(0), value});
  }

  void add(const Instruction& instruction, uint32_t block) {
    const Value operand = instruction.operands[0];
    if (instruction.opcode == Opcode::Loop) {
      writeOut(instruction);
    } else if (instruction.result) {
      write(registers_[instruction.result.first], evaluate(instruction));
    } else if (instruction.opcode == Opcode::Store) {
      const Column value = read(operand.first);
      write(locate(instruction.detail).second, value);
      plan_.accesses.back().stored = columns_.spread(value);
    } else if (instruction.opcode == Opcode::Assert) {
      require(holds(operand));
    } else if (instruction.opcode == Opcode::Jump && instruction.detail > block) {
      leave(instruction.detail);
    } else if (instruction.opcode == Opcode::Branch) {
      branch(holds(operand), block + 1, instruction.detail);
    }
  }

  void finishTrip() {
    for (auto& [target, cell] : registers_) {
      if (cell.writes.empty()) continue;
      const Instruction& writer = *body_.writers.at(target);
      const bool isMoved = writer.opcode == Opcode::Move;
      // Only moves take a value out of a branch.
      if (!isMoved && !cell.carried && !here_.written.contains(&cell)) continue;
      const Column value = read(target);
      plan_.outputs.push_back({target, value, isMoved ? writer.result.type : kIndex});
      if (cell.carried) columns_.hand(value, *cell.carried);
    }
    for (const auto& [key, group] : groups_) {
      if (const auto before = group.cell.carried)
        columns_.hand(read(group.cell, [&] { return *before; }), *before);
    }
    for (const auto& [target, counter] : body_.counters) {
      if (counter.type.bits >= 32) plan_.steps.push_back(counter.step);
    }
  }

  const Program& program_;
  const ScalarBody& body_;
  StripPlan plan_;
  Columns columns_;
  std::map<Register, Column> counts_;
  std::map<Register, Cell> registers_;
  std::map<std::tuple<std::vector<Column>, Type::Kind, uint8_t>, Group> groups_;
  /// By the block that they lead to, which is yet to come.
  std::map<uint32_t, std::vector<Edge>> edges_;
  Edge here_;
};

}  // namespace

std::optional<StripPlan> planStrips(const Program& program, const Dataflow& flow, uint32_t last) {
  const std::optional<ScalarBody> body = scalarBodyOf(program, flow, last);
  return body ? Planner(program, *body).plan() : std::nullopt;
}

}  // namespace tilegauge::core
