#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/finding.h"
#include "isa/base/tensor.h"

namespace tilegauge::sim {

using Cycle = uint64_t;

/// One element of a buffer, counted in C order.
struct Watch {
  std::string buffer;
  uint64_t element = 0;
};

/// Who gave a watched element its final value.
struct LastWrite {
  /// "thread (3, 0, 0) of block (1, 0, 0)", "tile 7".
  std::string agent;
  /// The statement, and then what it was compiled from or passed through.
  std::vector<Location> locations;
  /// An index into `Outcome::calls`.
  size_t call = 0;
  /// From that call's start.
  Cycle cycle = 0;
};

class Timeline;

/// How far a run has come.
struct Advance {
  /// From 0.
  size_t call = 0;
  size_t calls = 0;
  /// Of this call.
  Cycle cycles = 0;
  /// Of this call's work, from 0 to 1. Empty where that cannot be known.
  std::optional<double> share;
};

struct Options {
  /// False for an estimate: only values that decide an address or a branch are computed.
  bool values = true;
  /// Instructions that one call may execute before the run ends without a verdict.
  uint64_t stepLimit = 2'000'000'000;
  /// Receives what the program prints.
  std::function<void(std::string_view)> print;
  /// Asks for `Outcome::lastWrite`.
  std::optional<Watch> watch;
  /// May be null. See timeline.h.
  Timeline* timeline = nullptr;
  /// Is asked many times a second, on the caller's thread. False ends the run: see `Outcome::interrupted`.
  std::function<bool(const Advance&)> proceed;
  /// The threads that a run may use. No result depends on it.
  uint32_t threads = 1;
};

struct Stall {
  std::string reason;
  Cycle cycles = 0;
};

/// How much of one resource was used, in the resource's own unit.
struct Usage {
  /// "fp32", "dram".
  std::string resource;
  /// "FLOP", "B".
  std::string unit;
  double used = 0;
  double peakPerCycle = 0;
};

struct LineCycles {
  Location location;
  Cycle cycles = 0;
};

/// The time of one call, or of all of them.
struct Profile {
  Cycle cycles = 0;
  /// Every cycle has one reason: these sum to `cycles`.
  std::vector<Stall> stalls;
  std::vector<Usage> usage;
  /// The lines that took longest, the longest first.
  std::vector<LineCycles> lines;
  std::map<std::string, uint64_t> counters;
};

/// One core, channel or controller.
struct UnitProfile {
  /// "core", "dma" or "controller".
  std::string kind;
  /// "core (0, 2)", "MM2S 0 of tile (0, 0) @in".
  std::string name;
  /// The cycles in which it worked. With `stalls`, they sum to the call's.
  Cycle busy = 0;
  std::vector<Stall> stalls;
};

struct Allocation {
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
  Location location;
};

/// What lies in one tile's memory, by address.
struct MemoryMap {
  /// "core tile (0, 2)".
  std::string tile;
  uint64_t capacity = 0;
  std::vector<Allocation> allocations;
};

/// One step of a program whose tiles alternate between computing and exchanging.
struct StepProfile {
  /// "compute", "exchange", "copy", "host" or "sync".
  std::string kind;
  /// "4 vertices of add", "input 1 of @twice is on another tile".
  std::string what;
  /// Nothing in the program asks for it.
  bool isImplicit = false;
  uint64_t executions = 0;
  /// These two are summed over its executions.
  uint64_t bytes = 0;
  Cycle cycles = 0;
  /// The tiles that take part.
  uint32_t tiles = 0;
  /// Their mean time, over the slowest one's.
  double balance = 1;
  Location location;
};

/// How evenly the tiles share some quantity.
struct Spread {
  /// "compute", "memory".
  std::string quantity;
  /// "cycles", "B".
  std::string unit;
  /// The tiles that have any. `least` and `mean` are over these.
  uint32_t tiles = 0;
  uint64_t least = 0;
  double mean = 0;
  uint64_t most = 0;
  uint32_t tileWithMost = 0;
};

/// An SM, a tile of an IPU, or a tile of an array.
struct TilePlace {
  /// In an array, its column.
  uint32_t index = 0;
  /// Only in an array.
  std::optional<uint32_t> row;

  auto operator<=>(const TilePlace&) const = default;
};

/// How much of one tile a call used.
struct TileLoad {
  TilePlace place;
  /// "SM", "tile", "core tile", "memory tile" or "shim tile".
  std::string kind;
  /// The cycles in which it worked.
  Cycle busy = 0;
  /// Of its own memory, at the peak.
  uint64_t bytes = 0;
  uint64_t capacity = 0;
};

struct CallOutcome {
  std::string entry;
  /// How it was placed on the machine: "32x32 blocks of 16x16 threads, 32 registers, 8 blocks an SM".
  std::string placement;
  Profile profile;
  std::vector<UnitProfile> units;
  std::vector<MemoryMap> memory;
  /// What the model had to assume, such as the layout of a stock kernel's operands.
  std::vector<std::string> assumptions;
  /// What loading the program onto the machine takes. It is no part of `profile`.
  Cycle loadCycles = 0;
  /// What copies between the host and the device take. It is no part of `profile` either.
  Cycle hostCycles = 0;
  std::vector<StepProfile> steps;
  std::vector<Spread> spreads;
  /// Every tile of the machine, the idle ones too. Where an estimate samples, only those that it timed.
  std::vector<TileLoad> tiles;
};

struct FinalBuffer {
  Tensor tensor;
  /// Whether each element has a byte that nothing wrote. Empty if none has.
  std::vector<bool> unwritten;
};

/// What a run on any family of machine gives.
struct Outcome {
  Verdict verdict;
  /// False if a fault or a deadlock ended the run before its last call did.
  bool finished = true;
  std::vector<CallOutcome> calls;
  /// Empty for an estimate.
  std::map<std::string, FinalBuffer> buffers;
  /// Empty if nothing wrote the watched element.
  std::optional<LastWrite> lastWrite;
  /// `Options::proceed` ended the run. It is not `finished`, and its last call has the profile so far.
  bool interrupted = false;
};

}  // namespace tilegauge::sim
