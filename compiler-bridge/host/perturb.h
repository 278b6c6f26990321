#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string_view>

namespace tilegauge::compiler {

/// `int32_t ()`.
inline constexpr std::string_view kSeedFunction = "tilegauge_seed";

/// Makes a program of loops round as another legal implementation might, in a way that the seed decides:
/// - Each op rounds up or down at random, the nearer the likelier, so that a bias of the true run shows.
/// - A function such as `exp` is off by up to two units in the last place.
/// - The terms of a sum carry noise that adds up to what any order of summing could lose.
void perturbRounding(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
