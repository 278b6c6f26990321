#include "isa/core/execution/repetition.h"

#include "isa/core/execution/execution.h"

namespace tilegauge::core {
namespace {

std::vector<uint64_t> countersOf(const Execution& execution) {
  std::vector<uint64_t> counters{static_cast<uint64_t>(execution.rounding)};
  for (const LoopState& loop : execution.loops) counters.push_back(loop.isEndless ? 0 : loop.remaining);
  return counters;
}

/// The bytes and the marks of each memory that was written, in turn.
std::vector<std::span<const std::byte>> writtenBy(const Execution& execution) {
  std::vector<std::span<const std::byte>> parts;
  for (const uint32_t number : execution.log.writtenMemories()) {
    const Memory& memory = execution.memories[number];
    if (memory.bytes == nullptr) continue;
    parts.emplace_back(memory.bytes, memory.size);
    parts.push_back(std::as_bytes(std::span(memory.undefined, memory.size)));
  }
  return parts;
}

}  // namespace

bool Repetition::repeatsAt(const Step* edge, const Execution& execution) {
  if (edge == edge_ && values_[witness_] == execution.values[witness_]) {
    const auto differing = std::ranges::mismatch(values_, execution.values).in1;
    if (differing != values_.end()) {
      witness_ = differing - values_.begin();
    } else if (marks_ == execution.marks && counters_ == countersOf(execution) &&
               std::ranges::equal(written_, writtenBy(execution), std::ranges::equal)) {
      return true;
    }
  }
  if (++trips_ == nextMemory_) {
    nextMemory_ *= 4;
    edge_ = edge;
    values_ = execution.values;
    marks_ = execution.marks;
    counters_ = countersOf(execution);
    written_.clear();
    for (const auto part : writtenBy(execution)) written_.emplace_back(part.begin(), part.end());
  }
  return false;
}

}  // namespace tilegauge::core
