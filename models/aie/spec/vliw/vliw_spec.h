#pragma once

#include <cstdint>

namespace tilegauge::aie {

/// The slots and latencies of a core, in cycles unless a name says otherwise.
struct VliwSpec {
  int64_t loadSlots = 2;
  /// What one load, and the one store, move in a cycle.
  int64_t loadBytes = 32;
  int64_t storeBytes = 32;
  int64_t vectorBytes = 64;
  /// The accumulators that a tile product keeps in registers.
  int64_t accumulatorBytes = 1024;

  int64_t loadLatency = 7;
  /// From a store to a load that sees it.
  int64_t storeLatency = 3;
  int64_t multiplyLatency = 2;
  int64_t vectorLatency = 2;
  int64_t macLatency = 6;
  /// Of a jump, a call or a return, with its delay slots.
  int64_t branchLatency = 6;
  int64_t lockLatency = 4;

  /// Library routines on scalars.
  int64_t divideCycles = 40;
  int64_t softFloatCycles = 50;
  /// Multiplications of 16-bit parts that stand for one of i32, and for one of f32.
  int64_t i32Passes = 4;
  int64_t f32Passes = 6;
  /// Multiply-adds that a function such as exp takes.
  int64_t functionTerms = 8;
};

}  // namespace tilegauge::aie
