#include <fmt/core.h>

#include "isa/ptx/kernel/decoders.h"
#include "isa/ptx/kernel/modifier_reader.h"

namespace tilegauge::ptx {
namespace {

using Fit = RoutineBuilder::Fit;

constexpr uint32_t kWidestAccess = 32;

/// A cluster is one block, as long as launches name no clusters.
std::optional<Scope> takeScope(ModifierReader& modifiers) {
  const auto index = modifiers.takeOneOf({"cta", "cluster", "gpu", "gl", "sys"});
  if (!index) return std::nullopt;
  return *index < 2 ? Scope::Block : Scope::Device;
}

MemoryOperation takeMemoryModifiers(RoutineBuilder& builder, ModifierReader& modifiers, Semantics byDefault) {
  MemoryOperation memory;
  memory.space = modifiers.takeAs(parseSpace).value_or(Space::Generic);
  if (memory.space == Space::Reg) builder.invalid("registers have no addresses");
  memory.type = modifiers.requireType();
  if (const auto index = modifiers.takeOneOf({"v2", "v4", "v8"})) memory.elements = 2 << *index;
  if (memory.type == Type::Pred) builder.invalid("a predicate cannot be in memory");
  if (memory.bytes() > kWidestAccess)
    builder.invalid(fmt::format("{} bytes where {} is the most", memory.bytes(), kWidestAccess));

  const auto order = modifiers.takeOneOf({"weak", "relaxed", "acquire", "release", "acq_rel"});
  memory.semantics = order ? static_cast<Semantics>(*order) : byDefault;
  if (modifiers.take("volatile")) memory.semantics = Semantics::Relaxed;
  memory.scope = takeScope(modifiers).value_or(Scope::Device);

  memory.bypassesL1 =
      modifiers.takeOneOf({"cg", "cv", "L1::no_allocate"}) || memory.semantics != Semantics::Weak;
  modifiers.takeOneOf({"ca", "cs", "lu", "wb", "wt"});
  modifiers.take("nc");
  modifiers.dropPrefixed("L1::");
  modifiers.dropPrefixed("L2::");
  return memory;
}

/// Also settles the state space, where the address names a variable.
Value decodeAddress(RoutineBuilder& builder, const Operand& operand, MemoryOperation& memory) {
  if (operand.kind != Operand::Kind::Address || !operand.elements.empty())
    builder.invalid("an address in [ ] is needed");
  memory.offset = static_cast<int64_t>(operand.bits);
  const Value base =
      operand.name.empty() ? Value{Value::Kind::Immediate, Width::Double} : builder.lookUp(operand);
  if (!base) builder.invalid(fmt::format("'{}' is not declared", operand.name));
  if (base.width == Width::Predicate) builder.invalid("a predicate is no address");
  bool inFrame = !builder.function().isEntry;
  if (base.kind == Value::Kind::Symbol) {
    const Symbol& symbol = builder.symbol(base);
    if (symbol.variable == nullptr) builder.invalid(fmt::format("'{}' is a function", operand.name));
    if (memory.space != Space::Generic && memory.space != symbol.variable->space) {
      builder.invalid(fmt::format("'{}' is in .{}", operand.name, nameOf(symbol.variable->space)));
    }
    memory.space = symbol.variable->space;
    inFrame = symbol.kind == Symbol::Kind::Frame;
  }
  if (memory.space == Space::Param && inFrame) {
    memory.space = Space::Local;
    memory.isCallParameter = true;
  }
  return base;
}

std::vector<Operand> elementsOf(RoutineBuilder& builder, const Operand& operand,
                                const MemoryOperation& memory) {
  std::vector<Operand> elements = builder.flatten(operand);
  if (elements.size() != memory.elements) {
    builder.invalid(fmt::format("{} elements where it takes {}", elements.size(), memory.elements));
  }
  return elements;
}

/// The cache policy that `.L2::cache_hint` adds as a last operand changes no value.
const std::vector<Operand>& operandsBeforePolicy(RoutineBuilder& builder, size_t count) {
  return builder.operands(count, count + (builder.statement().has("L2::cache_hint") ? 1 : 0));
}

void requireWritable(RoutineBuilder& builder, const MemoryOperation& memory) {
  if (memory.space == Space::Const || memory.space == Space::Param) {
    builder.invalid(fmt::format("a kernel cannot write .{} memory", nameOf(memory.space)));
  }
}

}  // namespace

void decodeLoad(RoutineBuilder& builder) {
  ModifierReader modifiers(builder);
  MemoryOperation memory = takeMemoryModifiers(builder, modifiers, Semantics::Weak);
  modifiers.finish();
  const auto& operands = operandsBeforePolicy(builder, 2);
  const Value address = decodeAddress(builder, operands[1], memory);
  std::vector<Value> results;
  for (const Operand& element : elementsOf(builder, operands[0], memory)) {
    results.push_back(builder.result(element, memory.type, Fit::OrWider));
  }
  builder.emit(Action::Load, std::move(results), {address}).memory = memory;
}

void decodeStore(RoutineBuilder& builder) {
  ModifierReader modifiers(builder);
  MemoryOperation memory = takeMemoryModifiers(builder, modifiers, Semantics::Weak);
  modifiers.finish();
  const auto& operands = operandsBeforePolicy(builder, 2);
  std::vector<Value> sources = {decodeAddress(builder, operands[0], memory)};
  requireWritable(builder, memory);
  for (const Operand& element : elementsOf(builder, operands[1], memory)) {
    if (element.kind == Operand::Kind::Sink) builder.unsupported("a store that skips elements");
    sources.push_back(builder.source(element, memory.type, Fit::OrWider));
  }
  builder.emit(Action::Store, {}, std::move(sources)).memory = memory;
}

void decodeAtomic(RoutineBuilder& builder) {
  ModifierReader modifiers(builder);
  MemoryOperation memory = takeMemoryModifiers(builder, modifiers, Semantics::Relaxed);
  const std::initializer_list<std::string_view> names = {"cas", "exch", "add", "inc", "dec",
                                                         "min", "max",  "and", "or",  "xor"};
  const std::string_view operation = names.begin()[modifiers.requireOneOf(names)];
  modifiers.take("noftz");
  modifiers.finish();
  const AtomicFunction inGlobal = selectAtomic(operation, memory.type, Space::Global);
  if (inGlobal == nullptr)
    builder.invalid(fmt::format("there is no atomic {} of .{}", operation, nameOf(memory.type)));
  memory.isCompareAndSwap = operation == "cas";
  if (memory.isCompareAndSwap && memory.elements != 1) builder.invalid("it takes no vector");

  const size_t first = builder.statement().opcode == "atom" ? 1 : 0;
  const size_t values = memory.isCompareAndSwap ? 2 : 1;
  const auto& operands = operandsBeforePolicy(builder, first + 1 + values);
  std::vector<Value> sources = {decodeAddress(builder, operands[first], memory)};
  requireWritable(builder, memory);
  if (memory.space == Space::Local) builder.invalid("atomics work on global and shared memory only");
  for (size_t i = 1; i <= values; ++i) {
    for (const Operand& element : elementsOf(builder, operands[first + i], memory)) {
      sources.push_back(builder.source(element, memory.type));
    }
  }
  std::vector<Value> results;
  if (first == 1 && operands[0].kind != Operand::Kind::Sink) {
    for (const Operand& element : elementsOf(builder, operands[0], memory))
      results.push_back(builder.result(element, memory.type));
  }
  Instruction& instruction = builder.emit(Action::Atomic, std::move(results), std::move(sources));
  instruction.memory = memory;
  instruction.combine = inGlobal;
  instruction.combineShared = selectAtomic(operation, memory.type, Space::Shared);
}

void decodeFence(RoutineBuilder& builder) {
  ModifierReader modifiers(builder);

  MemoryOperation memory = {.semantics = Semantics::AcquireRelease};
  if (modifiers.take("acquire")) memory.semantics = Semantics::Acquire;
  if (modifiers.take("release")) memory.semantics = Semantics::Release;
  modifiers.takeOneOf({"sc", "acq_rel"});
  const std::optional<Scope> scope = takeScope(modifiers);
  modifiers.finish();
  if (!scope) builder.invalid("it needs a scope");
  memory.scope = *scope;
  builder.operands(0);
  builder.emit(Action::Fence).memory = memory;
}

}  // namespace tilegauge::ptx
