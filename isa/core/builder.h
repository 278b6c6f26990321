#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "isa/core/program.h"

namespace tilegauge::core {

/// State that lasts as long as the core runs.
struct Variable {
  Value registers;
};

/// Appends to a program, and folds what is constant. Throws Unsupported if the program grows past its limits.
class Builder {
 public:
  using Label = uint32_t;

  Builder();

  /// Where the instructions that follow come from.
  void setLocation(const Location& location);
  const Location& location() const { return program_.locations[location_]; }
  /// While this is set, they take no time. Returns what it was.
  bool setFree(bool isFree);

  Value constant(int64_t bits, Type type = kIndex);
  Value constants(std::span<const uint64_t> bits, Type type);
  /// Empty unless it is a constant with equal lanes.
  std::optional<int64_t> constantOf(Value value) const;

  /// The result has the type of `a`, or is a bool. A scalar among vectors is broadcast, and narrow floats are
  /// computed in f32 and rounded.
  Value compute(Operation operation, Value a, Value b = {}, Value c = {});
  Value convert(Operation operation, Value a, Type to, std::optional<numeric::Rounding> rounding = {});
  Value reduce(Operation operation, Value start, Value lanes);
  Value bitcast(Value a, Type to);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  Value shuffle(std::vector<Register> lanes, Type type);
  Value broadcast(Value a, uint32_t lanes);
  Value concatenate(std::span<const Value> parts);
  /// Part number `index` of `parts`, where each has `lanes` lanes. An index out of range gives no defined
  /// value.
  Value pick(Value index, Value parts, uint32_t lanes = 1);

  Variable variable(int64_t initial, Type type = kIndex);
  /// Registers for `assign`.
  Value allocate(Type type, uint32_t lanes);
  /// What it holds at this point.
  Value read(Variable variable);
  void write(Variable variable, Value value);
  /// All at once.
  void assign(std::span<const Value> to, std::span<const Value> from);

  /// The number of a further memory that the model supplies: 0, 1, ...
  Value addMemory(std::string name);
  /// The number of a further local.
  Value addLocal(Local local);
  void needStack(uint64_t bytes);
  Value load(Access access, Value passThrough = {});
  void store(Access access, Value value);
  void fill(Access access, Value value);
  void copy(Access from, Access to);
  void product(Product product, std::array<Access, 3> operands);
  Value product(Product product, Value a, Value b, Value c);

  /// `opcode` is Acquire, AcquireGreaterEqual or Release.
  void useLock(Opcode opcode, Value lock, Value value);
  void put(Port port, Value value);
  Value get(Port port, Type type, uint32_t lanes);
  /// Externals of one name are one.
  void call(const External& external, std::vector<Call::Argument> arguments);
  void require(Value condition, Fault fault);
  void setRounding(numeric::Rounding rounding);
  void spend(uint64_t cycles);
  void enter();

  Label label();
  /// What follows is reached from what came before, and by jumps to the label.
  void place(Label label);
  void jump(Label label);
  void jumpUnless(Value condition, Label label);
  void ifThen(Value condition, const std::function<void()>& then,
              const std::function<void()>& otherwise = {});
  /// `body` is given the induction variable.
  void loop(Value lower, Value upper, Value step, const std::function<void(Value)>& body,
            bool isUnsigned = false);

  /// Ends the program, and drops what has no effect.
  Program finish() &&;

 private:
  Value emit(Instruction instruction);
  Value emitOrFold(Instruction instruction);
  uint32_t add(Access access);
  bool isConstant(Value value) const;
  std::optional<Value> simplified(Operation operation, Value a, Value b) const;

  Program program_;
  uint32_t location_ = 0;
  bool isFree_ = false;
  size_t instructions_ = 0;
  std::vector<bool> isConstant_;
  std::map<uint64_t, Register> scalars_;
  std::map<std::tuple<std::string, uint32_t, uint32_t>, uint32_t> locations_;
  /// The block of each label.
  std::vector<uint32_t> labels_;
  /// Those that hold the numbers of the locals.
  std::vector<Register> locals_;
};

}  // namespace tilegauge::core
