#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/ptx/kernel/kernel.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// What an operation occupies in its sub-core. Integer multiplies use Fp32 where that pipe is no wider.
enum class Pipe : uint8_t { None, Fp32, Fp64, Fp16, Integer, Multiply, Special, Memory };
inline constexpr uint32_t kPipes = 8;

/// One machine instruction, as far as time is concerned.
///
/// As in the hardware, a result of fixed latency is covered by the `stall` counts that the assembler wrote,
/// and any other by a scoreboard that the producer sets and the consumer waits for.
struct Op {
  enum class Kind : uint8_t {
    Fixed,
    /// Sets its scoreboard after `operand` cycles.
    Delayed,
    Shuffle,
    /// `operand` is its place among the accesses of its segment.
    Load,
    Store,
    Atomic,
    Fence,
    Branch,
    Barrier,
    Sleep,
    /// No instruction: the point at which a warp asks for more of its trace.
    Fetch,
  };

  Kind kind = Kind::Fixed;
  Pipe pipe = Pipe::None;
  /// Scoreboard 0 stands for none.
  uint8_t sets = 0;
  /// Its segment, counted from the first of its block.
  uint8_t part = 0;
  std::array<uint8_t, 4> waits = {};
  /// Cycles until the pipe takes another operation, and until the warp may issue its next.
  uint16_t busy = 0;
  uint16_t stall = 1;
  uint32_t operand = 0;
  /// For each lane.
  uint8_t bytes = 0;
  /// Made of several narrow accesses, of which the trace describes the first.
  bool isWidened : 1 = false;
  bool bypassesL1 : 1 = false;
  /// An atomic that shared memory lacks, so that there it is a loop around a compare-and-swap.
  bool loopsInShared : 1 = false;
  /// An atomic that one lane makes for the whole warp.
  bool isAggregated : 1 = false;
  bool hasDeviceScope : 1 = false;
};

/// Operations [first, end).
struct OpRange {
  uint32_t first = 0;
  uint32_t end = 0;
};

/// What one lane computes in a segment.
struct Work {
  uint32_t fp32Flop = 0;
  uint32_t fp64Flop = 0;
  uint32_t fp16Flop = 0;
  uint32_t integer = 0;
  uint32_t special = 0;
};

inline constexpr uint32_t kMaxRegionParts = 64;

struct SegmentCode {
  OpRange alone;
  /// Above 1 if this segment and the next ones are one predicated block, `region`, with no branch inside.
  uint32_t regionParts = 1;
  OpRange region;
  Work work;
};

/// A kernel as ptxas would roughly compile it.
struct MachineCode {
  std::vector<Op> ops;
  /// For each operation, its index in `Kernel::instructions`.
  std::vector<uint32_t> origins;
  std::vector<SegmentCode> segments;
  uint32_t scoreboards = 1;
  /// For each thread. It can exceed the limit: spills are not modelled.
  uint32_t registers = 0;
};

struct RegisterTarget {
  uint32_t limit = 255;
  /// Whether there is nothing to gain by using fewer.
  bool isExact = false;
};

MachineCode assemble(const Spec& spec, const ptx::Kernel& kernel, RegisterTarget target);

}  // namespace tilegauge::gpu
