#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "isa/ptx/kernel/kernel_builder.h"
#include "isa/ptx/kernel/names.h"

namespace tilegauge::ptx {

/// Turns the operands of one function's statements into values, and collects its instructions.
class RoutineBuilder {
 public:
  /// `ld`, `st` and `cvt` take a register that is wider than their type.
  enum class Fit : uint8_t { Exact, OrWider };

  RoutineBuilder(KernelBuilder& kernel, uint32_t routine);

  KernelBuilder& kernel() { return kernel_; }
  const Function& function() const { return function_; }
  const Statement& statement() const { return *statement_; }
  Location location() const { return kernel_.module().locate(statement_->position); }
  const std::vector<Width>& registers() const { return registers_; }

  /// All that follows is about this statement.
  void begin(const Statement& statement);

  [[noreturn]] void invalid(const std::string& why) const;
  [[noreturn]] void unsupported(const std::string& what) const;
  [[noreturn]] void unsupported() const { unsupported("'" + statement_->mnemonic() + "'"); }

  /// The statement's operands, which must number from `least` to `most`.
  const std::vector<Operand>& operands(size_t least, size_t most) const;
  const std::vector<Operand>& operands(size_t count) const { return operands(count, count); }
  /// The parts of `{a, b}`, of `p|q` or of a vector register; any other operand alone.
  std::vector<Operand> flatten(const Operand& operand) const;

  Value source(const Operand& operand, Type type, Fit fit = Fit::Exact);
  Value result(const Operand& operand, Type type, Fit fit = Fit::Exact);
  /// The register or the symbol of that name, or None.
  Value lookUp(const Operand& operand);
  Value valueOf(const Variable& variable, uint32_t number = 0);
  const Symbol& symbol(const Value& value) const { return kernel_.kernel().symbols[value.id]; }
  const Label& label(const std::string& name) const;
  Value temporary(Width width);
  Value carry();

  /// Appends an instruction under the statement's guard. The reference lasts until the next one.
  Instruction& emit(Action action, std::vector<Value> results = {}, std::vector<Value> sources = {});
  /// Appends the arithmetic of another mnemonic, as an implicit step.
  Instruction& emitAs(const std::string& opcode, std::vector<std::string> modifiers, Value result,
                      std::vector<Value> sources);

 private:
  Value immediate(const Operand& operand, Type type) const;
  Value special(const Operand& operand, Type type);
  void checkFit(const Operand& operand, Value value, Type type, Fit fit) const;

  KernelBuilder& kernel_;
  uint32_t routine_;
  const Function& function_;
  Names names_;
  const Statement* statement_ = nullptr;
  Value guard_;
  Value carry_;
  std::vector<Width> registers_;
  std::map<std::pair<const Variable*, uint64_t>, uint32_t> registerIds_;
};

}  // namespace tilegauge::ptx
