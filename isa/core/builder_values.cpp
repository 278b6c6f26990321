// The part of Builder that makes values in registers.

#include <fmt/core.h>

#include <algorithm>

#include "isa/base/error.h"
#include "isa/core/builder.h"
#include "isa/core/semantics.h"

namespace tilegauge::core {
namespace {

constexpr size_t kMaxRegisters = size_t{1} << 22;

bool isNarrowFloat(Type type) { return type.isFloat() && type.bits < 32; }

bool isComparison(Operation operation) {
  using enum Operation;
  return (operation >= Equal && operation <= LessEqualU) || (operation >= EqualF && operation <= Unordered);
}

}  // namespace

Value Builder::allocate(Type type, uint32_t lanes) {
  const size_t first = program_.registers.size();
  if (first + lanes > kMaxRegisters) {
    throw Unsupported(location(), fmt::format("a core's values may have {} lanes in all", kMaxRegisters));
  }
  program_.registers.resize(first + lanes);
  program_.owners.resize(first + lanes, first);
  isConstant_.resize(first + lanes);
  return {static_cast<Register>(first), lanes, type};
}

Value Builder::constants(std::span<const uint64_t> bits, Type type) {
  if (bits.size() == 1) {
    const auto [known, isNew] = scalars_.try_emplace(type.wrap(bits[0]), program_.registers.size());
    if (!isNew) return {known->second, 1, type};
  }
  const Value value = allocate(type, bits.size());
  for (uint32_t lane = 0; lane < value.lanes; ++lane) {
    program_.registers[value.first + lane] = type.wrap(bits[lane]);
    isConstant_[value.first + lane] = true;
  }
  return value;
}

Value Builder::constant(int64_t bits, Type type) {
  return constants(std::array{static_cast<uint64_t>(bits)}, type);
}

bool Builder::isConstant(Value value) const { return !value || isConstant_[value.first]; }

std::optional<int64_t> Builder::constantOf(Value value) const {
  if (!value || !isConstant(value)) return std::nullopt;
  const auto lanes = std::span(program_.registers).subspan(value.first, value.lanes);
  if (std::ranges::count(lanes, lanes[0]) != value.lanes) return std::nullopt;
  return lanes[0];
}

Value Builder::emitOrFold(Instruction instruction) {
  const auto [a, b, c] = instruction.operands;
  const Type type = instruction.result.type;
  if (!isConstant(a) || !isConstant(b) || !isConstant(c) || followsCoreRounding(instruction)) {
    instruction.result = allocate(type, a.lanes);
    return emit(instruction);
  }
  std::vector<uint64_t> bits(a.lanes);
  const auto lanesOf = [&](Value value) { return &program_.registers[(value ? value : a).first]; };
  const Form form = formOf(instruction);
  semanticsOf(instruction.operation, form)
      .lanes(bits.data(), lanesOf(a), lanesOf(b), lanesOf(c), a.lanes, form);
  return constants(bits, type);
}

std::optional<Value> Builder::simplified(Operation operation, Value a, Value b) const {
  const auto left = constantOf(a);
  const auto right = constantOf(b);
  if (operation == Operation::Add && left == 0) return b;
  if ((operation == Operation::Add || operation == Operation::Sub) && right == 0) return a;
  if (operation == Operation::Mul && (left == 1 || right == 0)) return b;
  if (operation == Operation::Mul && (left == 0 || right == 1)) return a;
  if (operation == Operation::And && left == -1) return b;
  if (operation == Operation::And && right == -1) return a;
  return std::nullopt;
}

Value Builder::compute(Operation operation, Value a, Value b, Value c) {
  const Type type = a.type;
  const uint32_t lanes = std::max({a.lanes, b.lanes, c.lanes});
  for (Value* operand : {&a, &b, &c}) {
    if (!*operand) continue;
    if (isNarrowFloat(type)) *operand = convert(Operation::ConvertF, *operand, kF32);
    *operand = broadcast(*operand, lanes);
  }
  if (const auto same = simplified(operation, a, b)) return {same->first, lanes, type};
  const Value result = emitOrFold({.opcode = Opcode::Compute,
                                   .operation = operation,
                                   .result = {.type = isComparison(operation) ? kBool : a.type},
                                   .operands = {a, b, c}});
  return result.type.isFloat() ? convert(Operation::ConvertF, result, type) : result;
}

Value Builder::convert(Operation operation, Value a, Type to, std::optional<numeric::Rounding> rounding) {
  // Registers hold integers sign-extended, but a vector's lanes take time to widen.
  if (a.type == to || (operation == Operation::Resize && to.bits >= a.type.bits && a.lanes == 1)) {
    return {a.first, a.lanes, to};
  }
  return emitOrFold({.opcode = Opcode::Compute,
                     .operation = operation,
                     .rounding = rounding,
                     .result = {.type = to},
                     .operands = {a}});
}

Value Builder::reduce(Operation operation, Value start, Value lanes) {
  if (isNarrowFloat(start.type)) {
    const Value wide = convert(Operation::ConvertF, start, kF32);
    return convert(Operation::ConvertF, reduce(operation, wide, convert(Operation::ConvertF, lanes, kF32)),
                   start.type);
  }
  return emit({.opcode = Opcode::Reduce,
               .operation = operation,
               .result = allocate(start.type, 1),
               .operands = {start, lanes}});
}

Value Builder::bitcast(Value a, Type to) {
  if (a.type.bits == to.bits && (isConstant(a) || to.isFloat() || !a.type.isFloat())) {
    return {a.first, a.lanes, to};
  }
  return emit(
      {.opcode = Opcode::Move, .result = allocate(to, a.lanes * a.type.bits / to.bits), .operands = {a}});
}

Value Builder::select(Value condition, Value ifTrue, Value ifFalse) {
  const uint32_t lanes = std::max({condition.lanes, ifTrue.lanes, ifFalse.lanes});
  if (const auto known = constantOf(condition)) return broadcast(*known != 0 ? ifTrue : ifFalse, lanes);
  if (ifTrue == ifFalse) return broadcast(ifTrue, lanes);
  return emit(
      {.opcode = Opcode::Select,
       .result = allocate(ifTrue.type, lanes),
       .operands = {broadcast(condition, lanes), broadcast(ifTrue, lanes), broadcast(ifFalse, lanes)}});
}

Value Builder::shuffle(std::vector<Register> lanes, Type type) {
  if (lanes.empty()) return {};
  const auto breaks = [&](Register a, Register b) {
    return b != a + 1 || program_.owners[a] != program_.owners[b];
  };
  if (std::ranges::adjacent_find(lanes, breaks) == lanes.end()) {
    return {lanes.front(), static_cast<uint32_t>(lanes.size()), type};
  }
  if (std::ranges::all_of(lanes, [&](Register lane) -> bool { return isConstant_[lane]; })) {
    std::vector<uint64_t> bits(lanes.size());
    std::ranges::transform(lanes, bits.begin(), [&](Register lane) { return program_.registers[lane]; });
    return constants(bits, type);
  }
  const Value result = allocate(type, lanes.size());
  program_.shuffles.push_back(std::move(lanes));
  return emit({.opcode = Opcode::Shuffle,
               .result = result,
               .detail = static_cast<uint32_t>(program_.shuffles.size() - 1)});
}

Value Builder::broadcast(Value a, uint32_t lanes) {
  return a.lanes == lanes ? a : shuffle(std::vector(lanes, a.first), a.type);
}

Value Builder::concatenate(std::span<const Value> parts) {
  std::vector<Register> lanes;
  for (const Value& part : parts) {
    for (uint32_t lane = 0; lane < part.lanes; ++lane) lanes.push_back(part.first + lane);
  }
  return shuffle(std::move(lanes), parts.empty() ? kIndex : parts.front().type);
}

Value Builder::pick(Value index, Value parts, uint32_t lanes) {
  if (const auto known = constantOf(index); known && *known >= 0 && *known < parts.lanes / lanes) {
    return parts.slice(*known * lanes, lanes);
  }
  return emit({.opcode = Opcode::Pick, .result = allocate(parts.type, lanes), .operands = {index, parts}});
}

Variable Builder::variable(int64_t initial, Type type) {
  const Value value = allocate(type, 1);
  program_.registers[value.first] = type.wrap(initial);
  return {value};
}

Value Builder::read(Variable variable) {
  const Value from = variable.registers;
  return emit({.opcode = Opcode::Move, .result = allocate(from.type, from.lanes), .operands = {from}});
}

void Builder::write(Variable variable, Value value) { assign({&variable.registers, 1}, {&value, 1}); }

void Builder::assign(std::span<const Value> to, std::span<const Value> from) {
  std::vector<Value> sources(from.begin(), from.end());
  for (size_t i = 0; i < to.size(); ++i) {
    const auto isOverwritten = [&](const Value& earlier) {
      return earlier.first == program_.owners[from[i].first];
    };
    if (std::ranges::any_of(to.first(i), isOverwritten)) sources[i] = read({from[i]});
  }
  for (size_t i = 0; i < to.size(); ++i) {
    if (sources[i].first == to[i].first) continue;
    emit({.opcode = Opcode::Move,
          .result = to[i],
          .operands = {Value{sources[i].first, to[i].lanes, to[i].type}}});
  }
}

}  // namespace tilegauge::core
