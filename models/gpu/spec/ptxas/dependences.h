#pragma once

#include <vector>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

struct Dependence {
  uint32_t successor = 0;
  uint32_t latency = 0;
};

/// For each node of a block, the later ones that must follow it.
std::vector<std::vector<Dependence>> findDependences(const Spec& spec, const Nodes& nodes);

}  // namespace tilegauge::gpu::ptxas
