#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <cstdint>
#include <string_view>

namespace tilegauge::compiler {

struct Noise {
  uint32_t seed = 0;
  /// Multiplies the noise of sums and functions in f32 and f64.
  double gain = 1;
};

/// `int32_t ()` and `double ()`: the Noise of a run.
inline constexpr std::string_view kSeedFunction = "tilegauge_seed";
inline constexpr std::string_view kGainFunction = "tilegauge_gain";

/// Makes a program of loops round as another legal implementation might, in a way that the seed decides:
/// - Each op rounds up or down at random, the nearer the likelier, so that a bias of the true run shows.
/// - A function such as `exp` is off by up to two units in the last place.
/// - The terms of a sum carry noise that adds up to what any order of summing could lose.
void perturbRounding(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
