#include "isa/ptx/analysis/slices.h"

#include <algorithm>

#include "isa/ptx/analysis/live_ranges.h"

namespace tilegauge::ptx {
namespace {

/// Follows registers back to the instructions that write them, whatever the order of those.
class Slicer {
 public:
  Slicer(const Kernel& kernel, const Routine& routine)
      : kernel_(kernel), writers_(routine.registers.size()), needed_(routine.registers.size()) {}

  /// Makes the segment part of the slice's world, and calls `visit` with each of its instructions' indices.
  template <typename Visit>
  void add(uint32_t segment, Visit visit) {
    for (uint32_t i = kernel_.segments[segment].first; i < kernel_.segments[segment].end; ++i) {
      forEachWritten(kernel_.instructions[i], [&](uint32_t id) { writers_[id].push_back(i); });
      visit(i);
    }
  }

  void need(const Value& value) {
    if (value.isRegister()) need(value.id);
  }

  void needReads(const Instruction& instruction) {
    forEachRead(instruction, [&](uint32_t id) { need(id); });
  }

  /// Calls `visit` with each writer of a needed register. It may need more.
  template <typename Visit>
  void follow(Visit visit) {
    while (!pending_.empty()) {
      const uint32_t id = pending_.back();
      pending_.pop_back();
      for (const uint32_t writer : writers_[id]) visit(writer);
    }
  }

  const std::vector<bool>& needed() const { return needed_; }

 private:
  void need(uint32_t id) {
    if (!needed_[id]) pending_.push_back(id);
    needed_[id] = true;
  }

  const Kernel& kernel_;
  std::vector<std::vector<uint32_t>> writers_;
  std::vector<bool> needed_;
  std::vector<uint32_t> pending_;
};

/// The state spaces whose contents matter, as bits.
using Spaces = uint32_t;

constexpr Spaces spacesOf(Space space) {
  const auto bit = [](Space one) { return Spaces{1} << static_cast<uint32_t>(one); };
  return space == Space::Generic ? bit(Space::Global) | bit(Space::Shared) | bit(Space::Local) : bit(space);
}

bool isPure(Action action) {
  return action == Action::Compute || action == Action::ReadSpecial || action == Action::AddressOf;
}

bool exchangesValues(Action action) { return action >= Action::Shuffle && action <= Action::Redux; }

void slicePathOf(const Kernel& kernel, const Routine& routine, std::vector<bool>& kept, Spaces& spaces) {
  Slicer slicer(kernel, routine);
  const auto keep = [&](uint32_t i) {
    const Instruction& instruction = kernel.instructions[i];
    kept[i] = true;
    slicer.needReads(instruction);
    if (instruction.action == Action::Load || instruction.action == Action::Atomic)
      spaces |= spacesOf(instruction.memory.space);
  };
  for (const Value& result : routine.results) slicer.need(result);
  for (uint32_t segment = routine.firstSegment; segment < routine.endSegment; ++segment) {
    slicer.add(segment, [&](uint32_t i) {
      const Instruction& instruction = kernel.instructions[i];
      if (instruction.accessesMemory() || exchangesValues(instruction.action)) {
        slicer.need(instruction.guard);
        slicer.need(instruction.sources.front());
        const bool writes = instruction.action == Action::Store || instruction.action == Action::Atomic;
        if (writes && (spaces & spacesOf(instruction.memory.space)) != 0) keep(i);
      } else if (!isPure(instruction.action)) {
        keep(i);
      }
    });
  }
  slicer.follow(keep);
}

}  // namespace

PathSlice slicePath(const Kernel& kernel, bool globalIsRead) {
  PathSlice slice = {std::vector<bool>(kernel.instructions.size())};
  Spaces spaces = globalIsRead ? spacesOf(Space::Global) : 0;
  // The arguments of `malloc` and of an assertion travel through the frame.
  if (std::ranges::any_of(kernel.calls,
                          [](const CallSite& site) { return site.kind > CallSite::Kind::Printf; })) {
    spaces |= spacesOf(Space::Local);
  }
  for (Spaces before = ~spaces; before != spaces;) {
    before = spaces;
    for (const Routine& routine : kernel.routines) slicePathOf(kernel, routine, slice.instructions, spaces);
  }
  slice.readsGlobal = (spaces & spacesOf(Space::Global)) != 0;
  return slice;
}

std::vector<bool> sliceLoop(const Kernel& kernel, const std::vector<FlowPlace>& flow, uint32_t header) {
  const Routine& routine = kernel.routines[kernel.segments[header].routine];
  Slicer slicer(kernel, routine);
  for (uint32_t segment = routine.firstSegment; segment < routine.endSegment; ++segment) {
    if (!flow[header].loopHolds(flow[segment])) continue;
    slicer.add(segment, [&](uint32_t i) {
      const Instruction& instruction = kernel.instructions[i];
      if (!isPure(instruction.action) && instruction.action != Action::Sleep) slicer.needReads(instruction);
    });
  }
  slicer.follow([&](uint32_t i) { slicer.needReads(kernel.instructions[i]); });
  return slicer.needed();
}

std::vector<bool> findGuesses(const Kernel& kernel) {
  std::vector<bool> guesses(kernel.instructions.size());
  for (const Routine& routine : kernel.routines) {
    Slicer slicer(kernel, routine);
    for (uint32_t segment = routine.firstSegment; segment < routine.endSegment; ++segment) {
      slicer.add(segment, [&](uint32_t i) {
        if (kernel.instructions[i].memory.isCompareAndSwap) slicer.need(kernel.instructions[i].sources[1]);
      });
    }
    slicer.follow([&](uint32_t i) {
      const Instruction& instruction = kernel.instructions[i];
      guesses[i] = instruction.action == Action::Load;
      if (instruction.action == Action::Compute && instruction.arithmetic.operation == Operation::Move)
        slicer.needReads(instruction);
    });
  }
  return guesses;
}

}  // namespace tilegauge::ptx
