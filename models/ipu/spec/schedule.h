#pragma once

#include <cstdint>
#include <vector>

#include "isa/ipu/graph.h"
#include "isa/ipu/layout.h"
#include "models/ipu/spec/spec.h"
#include "models/ipu/spec/traffic.h"
#include "models/ipu/spec/vertex_cost.h"

namespace tilegauge::ipu {

/// What one tile has of one variable. The parts of all variables are numbered together.
struct PartName {
  uint32_t variable = 0;
  /// An index into its layout's parts.
  uint32_t part = 0;
};

/// What a step does with a part.
struct PartUse {
  /// An index into `Schedule::parts`.
  uint32_t part = 0;
  bool isRead = false;
  bool isWritten = false;
  /// Each of its elements is written.
  bool isOverwritten = false;
};

/// Where a field starts. One without elements lies nowhere.
struct FieldPlace {
  /// An index into `Schedule::parts`.
  uint32_t part = 0;
  /// In bytes, both.
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct PlacedVertex {
  const Vertex* vertex = nullptr;
  /// An index into `ScheduledStep::fields`.
  size_t firstField = 0;
};

struct ScheduledStep {
  const Step* step = nullptr;
  /// The numbers of the steps that it holds, as `forEachBody` lists them. All are below `end`.
  std::vector<std::vector<uint32_t>> bodies;
  uint32_t end = 0;
  std::vector<PartUse> uses;
  /// By tile, and then as they are written.
  std::vector<PlacedVertex> vertices;
  std::vector<FieldPlace> fields;
  /// Of a copy, or of a predicate.
  Traffic traffic;
};

/// All that is fixed before a graph runs: what each step touches and moves, tile by tile.
struct Schedule {
  /// The graph has passed `checkGraph`, its moves are explicit and its tiles exist. It outlives the schedule.
  /// `known` are the layouts of its first variables, if any are at hand.
  Schedule(const Spec& spec, const Graph& graph, Layouts known = {});

  const Layout::Part& partAt(uint32_t part) const {
    return layouts[parts[part].variable].parts()[parts[part].part];
  }
  uint64_t bytesAt(uint32_t part) const {
    return partAt(part).length * layouts[parts[part].variable].width();
  }

  const Spec& spec;
  const Graph& graph;
  Layouts layouts;
  std::vector<PartName> parts;
  /// For each variable, the number of its first part.
  std::vector<uint32_t> firstParts;
  /// For each codelet. A function's cycles are known only when it runs.
  std::vector<VertexCost> costs;
  /// In the order of the program, each before those that it holds.
  std::vector<ScheduledStep> steps;
  /// The numbers of the graph's own steps.
  std::vector<uint32_t> program;
  /// Those that hold data that is used, or run a vertex. In order.
  std::vector<Tile> tiles;
};

}  // namespace tilegauge::ipu
