#pragma once

#include "isa/ipu/graph.h"
#include "isa/ipu/layout.h"

namespace tilegauge::ipu {

inline constexpr int64_t kMostElements = int64_t{1} << 32;

/// The rules that need no machine: each element that is used has one tile, views are within their variables,
/// nothing writes a constant or an element twice, and the vertices of a compute set do not conflict. Throws
/// Unsupported for a variable or a view of more than `kMostElements`.
Verdict checkGraph(const Graph& graph);
/// Without an error, it leaves the graph's layouts for what follows.
Verdict checkGraph(const Graph& graph, Layouts& layouts);

/// Gives each field that is remote, scattered or misaligned a temporary on its vertex's tile, with copies
/// before and after the compute set. `checkGraph` has found no error. A second call changes nothing.
void makeMovesExplicit(Graph& graph);
/// The layouts stay those of the variables that it had.
void makeMovesExplicit(Graph& graph, const Layouts& layouts);

/// Whether `makeMovesExplicit` would change it.
bool hasImplicitMoves(const Graph& graph, const Layouts& layouts);

}  // namespace tilegauge::ipu
