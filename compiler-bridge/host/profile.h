#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>

// Facts about a program that has been lowered to loops.
namespace tilegauge::compiler {

/// Whether the op gives a float that it had to round.
bool rounds(mlir::Operation* op);

/// Whether it is a function such as `exp`, whose last bits differ from library to library.
bool isApproximated(mlir::Operation* op);

/// An addition or a product that loops repeat on one running value.
struct Accumulation {
  /// 1 for an op that is none.
  double terms = 1;
  /// The operand that is not the running value.
  unsigned termOperand = 0;
};

Accumulation accumulationOf(mlir::Operation* op);

/// From this many terms in all, the sums of one op are worth more time in compiling them.
inline constexpr double kTripsOfLargeSum = 1 << 22;

/// An estimate of the trips of all loops around the op.
double tripsAround(mlir::Operation* op);

/// An estimate of the ops that one execution of this op executes. A `while` counts one round.
double stepsOf(mlir::Operation* op);

struct Profile {
  double steps = 0;
  size_t ops = 0;
  size_t roundingOps = 0;
  bool approximates = false;
  /// Whether a float decides something, as in a comparison or `floor`.
  bool jumps = false;
  double longestSum = 1;
  /// Of the types that ops round to. Null if none rounds.
  mlir::FloatType narrowest;
};

Profile profileOf(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
