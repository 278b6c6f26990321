#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "sim/wait_graph.h"

namespace tilegauge::sim {

inline constexpr size_t kMostWaiters = 24;

/// A wait-for graph that is small enough to draw: `kMostWaiters` at most. The `named` parties come first, in
/// their order. Others that are alike share a waiter. It has a cycle only where the parties have one, which
/// is between those with the same `componentOf`.
std::vector<Waiter> condense(std::span<const WaitGraph::Party> parties,
                             std::span<const std::pair<size_t, size_t>> links,
                             std::span<const size_t> componentOf, std::span<const size_t> named);

}  // namespace tilegauge::sim
