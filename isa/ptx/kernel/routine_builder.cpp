#include "isa/ptx/kernel/routine_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/base/error.h"
#include "isa/ptx/kernel/special_registers.h"

namespace tilegauge::ptx {
namespace {

constexpr std::string_view kComponents = "xyzw";

Width widthOf(Type type) { return widthOfBits(bitsOf(type)); }

std::string_view describe(Width width) {
  if (width == Width::Predicate) return "a predicate";
  return width == Width::Word ? "a register of up to 32 bits" : "a 64-bit register";
}

bool isKernelParameter(const Function& function, const Variable& variable) {
  return function.isEntry &&
         std::ranges::any_of(function.parameters, [&](const Variable& p) { return &p == &variable; });
}

}  // namespace

RoutineBuilder::RoutineBuilder(KernelBuilder& kernel, uint32_t routine)
    : kernel_(kernel),
      routine_(routine),
      function_(*kernel.kernel().routines[routine].function),
      names_(function_) {}

void RoutineBuilder::begin(const Statement& statement) {
  statement_ = &statement;
  guard_ = {};
  if (!statement.guard) return;
  guard_ = lookUp(*statement.guard);
  checkFit(*statement.guard, guard_, Type::Pred, Fit::Exact);
}

void RoutineBuilder::invalid(const std::string& why) const {
  throw InputError(location(), fmt::format("'{}': {}", statement_->mnemonic(), why));
}

void RoutineBuilder::unsupported(const std::string& what) const {
  throw Unsupported(location(), what + " is not modelled");
}

const std::vector<Operand>& RoutineBuilder::operands(size_t least, size_t most) const {
  const size_t count = statement_->operands.size();
  if (count < least || count > most) {
    const std::string needed = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
    invalid(fmt::format("{} operands where it takes {}", count, needed));
  }
  return statement_->operands;
}

std::vector<Operand> RoutineBuilder::flatten(const Operand& operand) const {
  if (operand.kind == Operand::Kind::Vector || operand.kind == Operand::Kind::Pair) return operand.elements;
  const auto match =
      operand.kind == Operand::Kind::Name ? names_.variable(operand.name, statement_->scope) : std::nullopt;
  if (!match || match->variable->space != Space::Reg || match->variable->vector == 1) return {operand};
  std::vector<Operand> parts;
  for (const char component : kComponents.substr(0, match->variable->vector)) {
    parts.push_back({.name = operand.name + '.' + component});
  }
  return parts;
}

Value RoutineBuilder::temporary(Width width) {
  registers_.push_back(width);
  return {Value::Kind::Register, width, static_cast<uint32_t>(registers_.size() - 1)};
}

Value RoutineBuilder::carry() {
  if (!carry_) carry_ = temporary(Width::Predicate);
  return carry_;
}

Value RoutineBuilder::valueOf(const Variable& variable, uint32_t number) {
  if (variable.space == Space::Reg) {
    const auto [found, isNew] = registerIds_.try_emplace({&variable, number});
    if (isNew) found->second = temporary(widthOf(variable.type)).id;
    return {Value::Kind::Register, widthOf(variable.type), found->second};
  }
  auto kind = Symbol::Kind::ModuleVariable;
  if (variable.space == Space::Shared) kind = Symbol::Kind::Shared;
  if (variable.space == Space::Local || variable.space == Space::Param) kind = Symbol::Kind::Frame;
  if (variable.space == Space::Param && isKernelParameter(function_, variable))
    kind = Symbol::Kind::KernelParameter;
  return {Value::Kind::Symbol, Width::Double, kernel_.symbolOf(variable, kind, routine_)};
}

Value RoutineBuilder::lookUp(const Operand& operand) {
  const std::string_view name = operand.name;
  const size_t dot = name.rfind('.');
  if (const auto match = names_.variable(name.substr(0, dot), statement_->scope)) {
    const Variable& variable = *match->variable;
    if (variable.space == Space::Reg && bitsOf(variable.type) > 64) unsupported("a 128-bit register");
    size_t component = 0;
    if (dot != std::string_view::npos) {
      component = std::min(kComponents.find(name.substr(dot + 1)),
                           std::string_view("rgba").find(name.substr(dot + 1)));
      if (component >= variable.vector)
        invalid(fmt::format("'{}' is not a component of a vector register", name));
    }
    return valueOf(variable, match->number * kComponents.size() + component);
  }
  if (const Variable* variable = kernel_.moduleVariable(name)) {
    if (variable->isExtern && variable->space != Space::Shared) {
      unsupported(fmt::format("linking to the external variable '{}'", name));
    }
    return valueOf(*variable);
  }
  if (name == "%reserved_smem_offset_1") return valueOf(reservedShared());
  if (const Function* function = kernel_.function(name)) {
    if (!function->hasBody || function->isEntry) unsupported(fmt::format("the address of '{}'", name));
    return {Value::Kind::Symbol, Width::Double, kernel_.symbolOf(*function)};
  }
  return {};
}

const Label& RoutineBuilder::label(const std::string& name) const {
  const Label* found = names_.label(name, statement_->scope);
  if (found == nullptr) invalid(fmt::format("there is no label '{}' in '{}'", name, function_.name));
  return *found;
}

void RoutineBuilder::checkFit(const Operand& operand, Value value, Type type, Fit fit) const {
  if (!value) invalid(fmt::format("'{}' is not declared", operand.name));
  if (!value.isRegister()) invalid(fmt::format("'{}' is not a register", operand.name));
  const bool isWider = widthOf(type) == Width::Word && value.width == Width::Double;
  if (value.width != widthOf(type) && (!isWider || fit == Fit::Exact)) {
    invalid(fmt::format("'{}' is {} where .{} is needed", operand.name, describe(value.width), nameOf(type)));
  }
}

Value RoutineBuilder::immediate(const Operand& operand, Type type) const {
  uint64_t bits = operand.bits;
  if (operand.kind == Operand::Kind::Integer) {
    if (type == Type::Pred) bits = bits != 0 ? kAllLanes : 0;
    if (type == Type::F32 || type == Type::F64)
      invalid(fmt::format("an integer where .{} is needed", nameOf(type)));
  } else if (bitsOf(type) < 32) {
    invalid(fmt::format("a floating-point literal where .{} is needed", nameOf(type)));
  } else if (operand.kind == Operand::Kind::Float64 && bitsOf(type) == 32) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  } else if (operand.kind == Operand::Kind::Float32 && bitsOf(type) == 64) {
    bits = std::bit_cast<uint64_t>(static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(bits))));
  }
  return {Value::Kind::Immediate, widthOf(type), 0, bits};
}

Value RoutineBuilder::special(const Operand& operand, Type type) {
  const auto which = findSpecialRegister(operand.name);
  if (!which && isUnmodelledSpecialRegister(operand.name))
    unsupported("the special register " + operand.name);
  if (!which) invalid(fmt::format("'{}' is not declared", operand.name));
  const Value value = temporary(widthOf(type));
  Instruction& read = emit(Action::ReadSpecial, {value});
  read.variant = static_cast<uint8_t>(*which);
  read.isImplicit = true;
  return value;
}

Value RoutineBuilder::source(const Operand& operand, Type type, Fit fit) {
  using enum Operand::Kind;
  if (operand.kind == Integer || operand.kind == Float32 || operand.kind == Float64)
    return immediate(operand, type);
  if (operand.kind != Name) invalid("a register or a constant is needed as a source");
  Value value = lookUp(operand);
  if (!value) return special(operand, type);
  if (value.kind == Value::Kind::Symbol) {
    if (bitsOf(type) < 32)
      invalid(fmt::format("the address of '{}' does not fit .{}", operand.name, nameOf(type)));
    value.width = widthOf(type);
    value.bits = operand.bits;
    const Symbol::Kind kind = symbol(value).kind;
    if (kind == Symbol::Kind::Frame) {
      const Value address = temporary(value.width);
      emit(Action::AddressOf, {address}, {value}).isImplicit = true;
      return address;
    }
    if (kind != Symbol::Kind::Shared && value.width == Width::Word)
      unsupported("a 32-bit address of '" + operand.name + "'");
    return value;
  }
  checkFit(operand, value, type, fit);
  if (operand.bits != 0) {
    const Value offset = {Value::Kind::Immediate, value.width, 0, operand.bits};
    value =
        emitAs("add", {value.width == Width::Double ? "u64" : "u32"}, temporary(value.width), {value, offset})
            .results[0];
  }
  if (!operand.negated) return value;
  if (type != Type::Pred) invalid("only a predicate can be negated");
  return emitAs("not", {"pred"}, temporary(Width::Predicate), {value}).results[0];
}

Value RoutineBuilder::result(const Operand& operand, Type type, Fit fit) {
  if (operand.kind == Operand::Kind::Sink) return {.width = widthOf(type)};
  if (operand.kind != Operand::Kind::Name || operand.negated || operand.bits != 0) {
    invalid("a register is needed for the result");
  }
  const Value value = lookUp(operand);
  checkFit(operand, value, type, fit);
  return value;
}

Instruction& RoutineBuilder::emit(Action action, std::vector<Value> results, std::vector<Value> sources) {
  return kernel_.kernel().instructions.emplace_back(
      Instruction{.action = action,
                  .guardNegated = guard_ && statement_->guard->negated,
                  .guard = guard_,
                  .results = std::move(results),
                  .sources = std::move(sources),
                  .statement = statement_});
}

Instruction& RoutineBuilder::emitAs(const std::string& opcode, std::vector<std::string> modifiers,
                                    Value result, std::vector<Value> sources) {
  const Statement model = {.opcode = opcode,
                           .modifiers = std::move(modifiers),
                           .operands = std::vector<Operand>(sources.size() + 1)};
  Instruction& instruction = emit(Action::Compute, {result}, std::move(sources));
  instruction.arithmetic = selectArithmetic(model, location()).value();
  instruction.isImplicit = true;
  return instruction;
}

}  // namespace tilegauge::ptx
