#include "isa/ptx/analysis/written_parameters.h"

#include <cstdint>

namespace tilegauge::ptx {
namespace {

/// What a value may come from: a bit for each symbol, which several share in a kernel with many.
using Roots = uint64_t;
constexpr uint32_t kSymbolBits = 63;
constexpr Roots kUnknown = Roots{1} << kSymbolBits;
/// Values nearly always flow down the text, so this is seldom reached.
constexpr int kMostPasses = 8;

Roots rootOfSymbol(const Kernel& kernel, uint32_t id) {
  return kernel.symbols[id].kind == Symbol::Kind::KernelParameter ? Roots{1} << (id % kSymbolBits) : 0;
}

bool writesGlobal(const Instruction& instruction) {
  using enum Action;
  if (instruction.action == BulkCopy || instruction.action == TensorCopy)
    return static_cast<CopyMode>(instruction.variant) == CopyMode::ToGlobal;
  const bool writes =
      instruction.action == Store || instruction.action == Atomic || instruction.action == StoreFragment;
  return writes && (instruction.memory.space == Space::Global || instruction.memory.space == Space::Generic);
}

/// What the routine's writes go through.
Roots findWrittenRoots(const Kernel& kernel, const Routine& routine) {
  if (routine.firstSegment == routine.endSegment) return 0;
  std::vector<Roots> roots(routine.registers.size());
  for (const Value& parameter : routine.parameters) {
    if (parameter.isRegister()) roots[parameter.id] = kUnknown;
  }
  const auto rootsOf = [&](const Value& value) {
    if (value.kind == Value::Kind::Symbol) return rootOfSymbol(kernel, value.id);
    return value.isRegister() ? roots[value.id] : 0;
  };
  for (int pass = 0; pass < kMostPasses; ++pass) {
    Roots written = 0;
    bool hasGrown = false;
    const uint32_t end = kernel.segments[routine.endSegment - 1].end;
    for (uint32_t i = kernel.segments[routine.firstSegment].first; i < end; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      if (writesGlobal(instruction))
        written |= instruction.memory.movesTensorMap ? kUnknown : rootsOf(instruction.sources[0]);
      const bool passesOn = instruction.action == Action::Compute ||
                            instruction.action == Action::AddressOf ||
                            (instruction.action == Action::Load && instruction.memory.space == Space::Param);
      Roots from = passesOn ? 0 : kUnknown;
      for (const Value& source : instruction.sources) from |= rootsOf(source);
      for (const Value& result : instruction.results) {
        // Only these can hold a pointer.
        if (!result.isRegister() || result.width != Width::Double) continue;
        hasGrown = hasGrown || (from & ~roots[result.id]) != 0;
        roots[result.id] |= from;
      }
    }
    if (!hasGrown) return written;
  }
  return kUnknown;
}

}  // namespace

std::optional<std::vector<const Variable*>> findWrittenParameters(const Kernel& kernel) {
  Roots written = 0;
  for (const Routine& routine : kernel.routines) written |= findWrittenRoots(kernel, routine);
  if ((written & kUnknown) != 0) return std::nullopt;
  std::vector<const Variable*> parameters;
  for (uint32_t id = 0; id < kernel.symbols.size(); ++id) {
    if ((written & rootOfSymbol(kernel, id)) != 0) parameters.push_back(kernel.symbols[id].variable);
  }
  return parameters;
}

}  // namespace tilegauge::ptx
