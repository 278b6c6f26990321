#include "isa/core/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/base/error.h"
#include "isa/core/dataflow.h"

namespace tilegauge::core {
namespace {

/// A core's program memory holds a few thousand.
constexpr size_t kMaxInstructions = 500'000;

template <typename T>
uint32_t append(std::vector<T>& list, T item) {
  list.push_back(std::move(item));
  return list.size() - 1;
}

void dropDeadCode(Program& program) {
  std::vector<bool> isLive(program.registers.size());
  const Dataflow flow(program);
  for (const Dataflow::Node& node : flow.nodes()) {
    if (isPure(program, *node.instruction)) continue;
    for (const Register value : node.reads()) isLive[value] = true;
  }
  flow.close(isLive);
  for (Block& block : program.blocks) {
    std::erase_if(block, [&](const Instruction& i) { return isPure(program, i) && !isLive[i.result.first]; });
    if (block.back().opcode == Opcode::Loop && !isLive[block.back().result.first]) block.back().result = {};
  }
}

}  // namespace

Builder::Builder() {
  program_.blocks.emplace_back();
  setLocation({});
  // Register 0 stands in for the operands that an instruction lacks.
  constant(0);
}

void Builder::setLocation(const Location& location) {
  const auto [known, isNew] =
      locations_.try_emplace({location.file, location.line, location.column}, program_.locations.size());
  if (isNew) program_.locations.push_back(location);
  location_ = known->second;
}

bool Builder::setFree(bool isFree) { return std::exchange(isFree_, isFree); }

Value Builder::emit(Instruction instruction) {
  if (++instructions_ > kMaxInstructions) {
    throw Unsupported(location(),
                      fmt::format("a core's program may have {} instructions once its calls are inlined",
                                  kMaxInstructions));
  }
  instruction.isFree = isFree_;
  instruction.location = location_;
  program_.blocks.back().push_back(instruction);
  if (instruction.opcode >= Opcode::Acquire) program_.blocks.emplace_back();
  return instruction.result;
}

Value Builder::addMemory(std::string name) { return constant(append(program_.memories, std::move(name))); }

Value Builder::addLocal(Local local) {
  program_.locals.push_back(std::move(local));
  const Value number = allocate(kIndex, 1);
  locals_.push_back(number.first);
  return number;
}

void Builder::needStack(uint64_t bytes) { program_.stackBytes = std::max(program_.stackBytes, bytes); }

uint32_t Builder::add(Access access) { return append(program_.accesses, std::move(access)); }

Value Builder::load(Access access, Value passThrough) {
  const Value result = allocate(access.element, access.lanes());
  if (passThrough) passThrough = broadcast(passThrough, result.lanes);
  return emit({.opcode = Opcode::Load,
               .result = result,
               .operands = {passThrough},
               .detail = add(std::move(access))});
}

void Builder::store(Access access, Value value) {
  value = broadcast(value, access.lanes());
  emit({.opcode = Opcode::Store, .operands = {value}, .detail = add(std::move(access))});
}

void Builder::fill(Access access, Value value) {
  emit({.opcode = Opcode::Fill, .operands = {value}, .detail = add(std::move(access))});
}

void Builder::copy(Access from, Access to) {
  emit({.opcode = Opcode::Copy, .detail = add(std::move(from))});
  add(std::move(to));
}

void Builder::product(Product product, std::array<Access, 3> operands) {
  product.accesses = program_.accesses.size();
  for (Access& operand : operands) add(std::move(operand));
  emit({.opcode = Opcode::Product, .detail = append(program_.products, std::move(product))});
}

Value Builder::product(Product product, Value a, Value b, Value c) {
  return emit({.opcode = Opcode::Product,
               .result = allocate(c.type, c.lanes),
               .operands = {a, b, c},
               .detail = append(program_.products, std::move(product))});
}

void Builder::useLock(Opcode opcode, Value lock, Value value) {
  emit({.opcode = opcode, .operands = {lock, value}});
}

void Builder::put(Port port, Value value) {
  emit({.opcode = Opcode::Put, .operands = {value}, .detail = static_cast<uint32_t>(port)});
}

Value Builder::get(Port port, Type type, uint32_t lanes) {
  return emit(
      {.opcode = Opcode::Get, .result = allocate(type, lanes), .detail = static_cast<uint32_t>(port)});
}

void Builder::call(const External& external, std::vector<Call::Argument> arguments) {
  auto& externals = program_.externals;
  const uint32_t number = std::ranges::find(externals, external.name, &External::name) - externals.begin();
  if (number == externals.size()) externals.push_back(external);
  emit({.opcode = Opcode::Call, .detail = append(program_.calls, Call{number, std::move(arguments)})});
}

void Builder::require(Value condition, Fault fault) {
  if (constantOf(condition).value_or(0) != 0) return;
  emit({.opcode = Opcode::Assert,
        .operands = {condition},
        .detail = append(program_.faults, std::move(fault))});
}

void Builder::setRounding(numeric::Rounding rounding) {
  emit({.opcode = Opcode::SetRounding, .rounding = rounding});
}

void Builder::spend(uint64_t cycles) {
  emit({.opcode = Opcode::Spend, .operands = {constant(static_cast<int64_t>(cycles))}});
}

void Builder::enter() { emit({.opcode = Opcode::Enter}); }

Builder::Label Builder::label() { return append(labels_, 0U); }

void Builder::place(Label label) {
  if (!program_.blocks.back().empty()) jump(label);
  labels_[label] = program_.blocks.size() - 1;
}

void Builder::jump(Label label) { emit({.opcode = Opcode::Jump, .detail = label}); }

void Builder::jumpUnless(Value condition, Label label) {
  emit({.opcode = Opcode::Branch, .operands = {condition}, .detail = label});
}

void Builder::ifThen(Value condition, const std::function<void()>& then,
                     const std::function<void()>& otherwise) {
  if (const auto known = constantOf(condition)) {
    if (const auto& taken = *known != 0 ? then : otherwise) taken();
    return;
  }
  const uint32_t where = location_;
  const Label end = label();
  const Label second = otherwise ? label() : end;
  jumpUnless(condition, second);
  then();
  if (otherwise) {
    location_ = where;
    jump(end);
    place(second);
    otherwise();
  }
  location_ = where;
  place(end);
}

void Builder::loop(Value lower, Value upper, Value step, const std::function<void(Value)>& body,
                   bool isUnsigned) {
  const uint32_t where = location_;
  const uint32_t number = append(program_.loops, Loop{.isUnsigned = isUnsigned});
  const Value induction = emit({.opcode = Opcode::Loop,
                                .result = allocate(lower.type, 1),
                                .operands = {lower, upper, step},
                                .detail = number});
  program_.loops[number].body = program_.blocks.size() - 1;
  body(induction);
  location_ = where;
  emit({.opcode = Opcode::Next, .detail = number});
  program_.loops[number].exit = program_.blocks.size() - 1;
}

Program Builder::finish() && {
  emit({.opcode = Opcode::End});
  program_.blocks.pop_back();
  for (Block& block : program_.blocks) {
    Instruction& last = block.back();
    if (last.opcode == Opcode::Jump || last.opcode == Opcode::Branch) last.detail = labels_[last.detail];
  }
  for (size_t i = 0; i < locals_.size(); ++i) program_.registers[locals_[i]] = program_.memories.size() + i;
  dropDeadCode(program_);
  return std::move(program_);
}

}  // namespace tilegauge::core
