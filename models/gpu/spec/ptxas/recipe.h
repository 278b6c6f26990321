#pragma once

#include <string_view>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

/// The machine instructions of an arithmetic node, a letter for each.
///
/// F, D and H are the f32, f64 and f16 pipes, L is logic, E either integer pipe, M multiply, and S special. T
/// is the taken branch around a rare slow path, and C and B begin and end that stretch. A capital reads the
/// capital before it; the last letter is one. A small letter is off that chain: it reads the node's sources,
/// and the last instruction reads it.
std::string_view recipeOf(const Spec& spec, const Node& node);

Unit unitOf(char letter);

}  // namespace tilegauge::gpu::ptxas
