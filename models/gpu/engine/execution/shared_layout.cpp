#include "models/gpu/engine/execution/shared_layout.h"

#include <algorithm>

#include "models/gpu/spec/arguments.h"

namespace tilegauge::gpu {
namespace {

/// Matrix descriptors hold 18 bits of a shared address.
constexpr uint64_t kAddressRange = 1 << 18;
/// Gaps are multiples of the largest swizzle pattern, which is a multiple of the banks too.
constexpr uint64_t kGapUnit = 1024;

}  // namespace

SharedLayout::SharedLayout(const ptx::Kernel& kernel, uint64_t dynamicBytes) {
  std::vector<const ptx::Variable*> fixed;
  std::vector<const ptx::Variable*> dynamic;
  for (const ptx::Symbol& symbol : kernel.symbols) {
    if (symbol.kind == ptx::Symbol::Kind::Shared)
      (isDynamicShared(*symbol.variable) ? dynamic : fixed).push_back(symbol.variable);
  }
  std::ranges::sort(fixed, {}, [](const ptx::Variable* variable) {
    return std::pair(variable->position.line, variable->position.column);
  });

  const uint64_t used = kernel.staticSharedBytes() + dynamicBytes + kGapUnit;
  const uint64_t spare = kAddressRange - std::min(used, kAddressRange);
  const uint64_t gap = std::max<uint64_t>(spare / (fixed.size() + 1) / kGapUnit, 1) * kGapUnit;
  uint64_t next = kGapUnit;
  const auto place = [&](std::string name, uint64_t bytes, uint64_t alignment) {
    next = (next + alignment - 1) / alignment * alignment;
    if (!arrays.empty()) boundaries.push_back(next - gap / 2);
    arrays.push_back({std::move(name), static_cast<uint32_t>(next), static_cast<uint32_t>(bytes)});
    next += bytes + gap;
    return arrays.back().address;
  };
  for (const ptx::Variable* variable : fixed) {
    addresses[variable] = place(readableName(variable->name), variable->bytes, variable->alignment);
    arrays.back().isZeroed = variable == &ptx::reservedShared();
  }
  if (dynamic.empty()) return;
  uint64_t alignment = 16;
  for (const ptx::Variable* variable : dynamic)
    alignment = std::max<uint64_t>(alignment, variable->alignment);
  const uint32_t start = place(readableName(dynamic.front()->name), dynamicBytes, alignment);
  for (const ptx::Variable* variable : dynamic) addresses[variable] = start;
}

}  // namespace tilegauge::gpu
