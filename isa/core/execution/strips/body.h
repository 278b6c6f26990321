#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "isa/core/dataflow.h"

namespace tilegauge::core {

/// A loop that has nothing but scalar arithmetic, loads, stores, assertions, forward branches, and inner
/// loops of a few trips.
struct ScalarBody {
  /// A register that each trip moves by the same amount.
  struct Counter {
    Register step = 0;
    Type type;
  };

  /// Those that lead to the end of a trip, in order. A branch to any other leaves the loop.
  std::set<uint32_t> blocks;
  /// The last instruction that writes each register.
  std::map<Register, const Instruction*> writers;
  /// With the induction variable, if there is one.
  std::map<Register, Counter> counters;
  /// The registers that hold the numbers of the memories that it stores to.
  std::set<Register> storedMemories;
  /// The trips of each inner loop, by its number. They are written out.
  std::map<uint32_t, uint64_t> innerTrips;
};

/// Of the loop whose trips end in that block, with Next or a jump back. Empty if it is no such loop.
std::optional<ScalarBody> scalarBodyOf(const Program& program, const Dataflow& flow, uint32_t last);

/// The instruction that enters a counted loop.
inline const Instruction& entryOf(const Program& program, uint32_t loop) {
  return program.blocks[program.loops[loop].body - 1].back();
}

}  // namespace tilegauge::core
