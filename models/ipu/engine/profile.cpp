#include "models/ipu/engine/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/ipu/wording.h"
#include "sim/stalls.h"

namespace tilegauge::ipu {
namespace {

Cycle hostCyclesOf(const Spec& spec, uint64_t bytes) {
  return static_cast<Cycle>(std::ceil(static_cast<double>(bytes) * spec.clockMhz / (spec.hostGbps * 1000)));
}

sim::Spread spreadOf(std::string quantity, std::string unit, const std::vector<uint64_t>& byTile) {
  sim::Spread spread{std::move(quantity), std::move(unit)};
  for (uint32_t tile = 0; tile < byTile.size(); ++tile) {
    const uint64_t amount = byTile[tile];
    if (amount == 0) continue;
    spread.least = spread.tiles++ == 0 ? amount : std::min(spread.least, amount);
    spread.mean += static_cast<double>(amount);
    if (amount <= spread.most) continue;
    spread.most = amount;
    spread.tileWithMost = tile;
  }
  if (spread.tiles > 0) spread.mean /= spread.tiles;
  return spread;
}

/// Of one kind of work in a step: its tiles, their balance and the slowest one's cycles.
sim::StepProfile rowOf(std::string kind, const Traffic& traffic, uint64_t Traffic::OfTile::* work) {
  sim::StepProfile row{std::move(kind)};
  double all = 0;
  for (const Traffic::OfTile& tile : traffic.tiles) {
    row.tiles += tile.*work > 0 ? 1 : 0;
    row.cycles = std::max(row.cycles, tile.*work);
    all += static_cast<double>(tile.*work);
  }
  if (row.tiles > 0) row.balance = all / row.tiles / static_cast<double>(row.cycles);
  return row;
}

sim::MemoryMap fullestTileOf(const Schedule& schedule, const MemoryPlan& memory) {
  uint64_t address = memory.tiles[memory.fullest].code;
  sim::MemoryMap map{
      fmt::format("tile {}", memory.fullest), schedule.spec.tileBytes, {{"code and stacks", 0, address}}};
  for (const uint32_t part : memory.fullestParts) {
    const Variable& variable = schedule.graph.variables[schedule.parts[part].variable];
    map.allocations.push_back({variable.name, address, schedule.bytesAt(part), variable.location});
    address += allocatedBytes(schedule, part);
  }
  return map;
}

class Profiler {
 public:
  Profiler(const LoadedGraph& loaded, const Sequencer& sequencer)
      : schedule_(*loaded.schedule),
        spec_(schedule_.spec),
        memory_(loaded.memory),
        sequencer_(sequencer),
        tally_(sequencer.tally()),
        call_(footprintOf(loaded)),
        lines_(tally_.lines),
        transfers_(spec_.tiles) {}

  sim::CallOutcome run() && {
    call_.assumptions.insert(call_.assumptions.end(), tally_.assumptions.begin(), tally_.assumptions.end());
    for (size_t number = 0; number < schedule_.steps.size(); ++number) {
      if (tally_.steps[number].executions > 0) addStep(number);
    }
    addTotals();
    addSpreads();
    return std::move(call_);
  }

 private:
  void addStep(size_t number) {
    const ScheduledStep& step = schedule_.steps[number];
    const uint64_t executions = tally_.steps[number].executions;
    const Location& location = step.step->location;
    if (const auto* set = std::get_if<ComputeSet>(&step.step->action)) return addComputeSet(number, *set);
    if (std::holds_alternative<Sync>(step.step->action)) {
      const auto tiles = static_cast<uint32_t>(schedule_.tiles.size());
      return addRow(
          {"sync", "all tiles", false, executions, 0, executions * spec_.syncCycles, tiles, 1, location});
    }
    const Traffic& traffic = step.traffic;
    sim::StepProfile exchange = rowOf("exchange", traffic, &Traffic::OfTile::transferCycles);
    exchange.cycles = spec_.syncCycles + traffic.exchangeCycles;
    addRows(number, rowOf("copy", traffic, &Traffic::OfTile::copyCycles), &Traffic::Bytes::copied);
    addRows(number, exchange, &Traffic::Bytes::exchanged);
    addRows(number, {.kind = "host", .cycles = hostCyclesOf(spec_, traffic.bytes.host)},
            &Traffic::Bytes::host);
    exchanged_ += executions * traffic.bytes.exchanged;
    shared_ += executions * traffic.sharedBytes;
    call_.hostCycles += executions * hostCyclesOf(spec_, traffic.bytes.host);
    for (const Traffic::OfTile& tile : traffic.tiles)
      transfers_[tile.tile] += executions * tile.transferCycles;
  }

  void addComputeSet(size_t number, const ComputeSet& set) {
    const ScheduledStep& step = schedule_.steps[number];
    const auto [executions, slowest, all, culprit] = tally_.steps[number];
    computeSets_ += executions;
    uint32_t tiles = 0;
    Tile last = kHost;
    for (const PlacedVertex& placed : step.vertices) {
      tiles += std::exchange(last, placed.vertex->tile) != placed.vertex->tile ? 1 : 0;
      const VertexCost& cost = schedule_.costs[placed.vertex->codelet];
      if (cost.ampOperations > 0)
        ampOperations_[cost.ampMode] += static_cast<double>(cost.ampOperations) * executions;
    }
    const double balance = slowest == 0 ? 1 : static_cast<double>(all) / tiles / static_cast<double>(slowest);
    call_.steps.push_back({"compute", describe(schedule_.graph, set), false, executions, 0, slowest, tiles,
                           balance, step.step->location});
  }

  /// One for each reason that has such bytes. They share the cycles of `row` by their bytes.
  void addRows(size_t number, sim::StepProfile row, uint64_t Traffic::Bytes::* kind) {
    const ScheduledStep& step = schedule_.steps[number];
    if (step.traffic.bytes.*kind == 0) return;
    const auto* copy = std::get_if<Copy>(&step.step->action);
    row.executions = tally_.steps[number].executions;
    row.isImplicit = copy == nullptr || !copy->cause.empty();
    row.what = copy == nullptr  ? "the predicate goes to all tiles"
               : row.isImplicit ? copy->cause
                                : whatOf(*copy);
    row.bytes = row.executions * step.traffic.bytes.*kind;
    row.cycles *= row.executions;
    row.location = step.step->location;
    if (copy == nullptr || copy->reasons.empty()) return addRow(row);

    std::vector<uint64_t> bytes;
    bytes.reserve(copy->reasons.size());
    for (const Traffic::Bytes& each : step.traffic.bytesByReason) bytes.push_back(each.*kind);
    const std::vector<Cycle> cycles = sim::apportion(bytes, row.cycles);
    for (size_t r = 0; r < bytes.size(); ++r) {
      row.what = copy->reasons[r].cause;
      row.bytes = row.executions * bytes[r];
      row.cycles = cycles[r];
      row.location = locationAt(schedule_.graph, copy->reasons[r].location);
      if (row.bytes > 0) addRow(row);
    }
  }

  std::string whatOf(const Copy& copy) const {
    const auto sideOf = [&](View Copy::Pair::* side) {
      const uint32_t first = (copy.pairs.front().*side).variable;
      const bool isOne = std::ranges::all_of(
          copy.pairs, [&](const Copy::Pair& pair) { return (pair.*side).variable == first; });
      return schedule_.graph.variables[first].name + (isOne ? "" : " and others");
    };
    return fmt::format("{} to {}", sideOf(&Copy::Pair::from), sideOf(&Copy::Pair::to));
  }

  void addRow(const sim::StepProfile& row) {
    if (row.kind != "host") lines_[{row.location.file, row.location.line}] += row.cycles;
    call_.steps.push_back(row);
  }

  void addTotals() {
    sim::Profile& profile = call_.profile;
    profile.cycles = tally_.cycles;
    profile.stalls = sequencer_.tiles().stalls();
    profile.lines = sim::slowestLines(lines_, tally_.cycles);
    for (const auto& [mode, operations] : ampOperations_)
      profile.usage.push_back(
          {std::string(mode), "FLOP", operations, peakOperationsOf(spec_, mode) * spec_.tiles});
    if (exchanged_ > 0) {
      profile.usage.push_back({"exchange", "B", static_cast<double>(exchanged_ - shared_),
                               spec_.receiveBytesPerCycle * spec_.tiles});
    }
    profile.counters = {{"ipu.exchange_bytes", exchanged_},
                        {"ipu.compute_sets", computeSets_},
                        {"ipu.peak_tile_bytes", memory_.tiles[memory_.fullest].bytes()}};
  }

  void addSpreads() {
    std::vector<uint64_t> compute(spec_.tiles);
    std::vector<uint64_t> memory(spec_.tiles);
    for (const Tile tile : schedule_.tiles) {
      compute[tile] = sequencer_.tiles().spentOn(tile, Tiles::Work::Compute);
      memory[tile] = memory_.tiles[tile].bytes();
      call_.tiles[tile].busy = compute[tile];
    }
    call_.spreads = {spreadOf("compute", "cycles", compute), spreadOf("exchange", "cycles", transfers_),
                     spreadOf("memory", "B", memory)};
    std::erase_if(call_.spreads, [](const sim::Spread& spread) { return spread.tiles == 0; });
  }

  const Schedule& schedule_;
  const Spec& spec_;
  const MemoryPlan& memory_;
  const Sequencer& sequencer_;
  const Tally& tally_;
  sim::CallOutcome call_;
  sim::LineWeights lines_;
  /// For each tile, the cycles in which it sends or receives.
  std::vector<uint64_t> transfers_;
  std::map<std::string_view, double> ampOperations_;
  uint64_t exchanged_ = 0;
  uint64_t shared_ = 0;
  uint64_t computeSets_ = 0;
};

}  // namespace

sim::CallOutcome footprintOf(const LoadedGraph& loaded) {
  const Schedule& schedule = *loaded.schedule;
  const Spec& spec = schedule.spec;
  const Graph& graph = schedule.graph;
  sim::CallOutcome call = {
      .entry = graph.name, .placement = graph.placement, .assumptions = graph.assumptions};
  if (call.placement.empty())
    call.placement = fmt::format("{} of {} tiles", schedule.tiles.size(), spec.tiles);
  if (!schedule.tiles.empty()) call.memory.push_back(fullestTileOf(schedule, loaded.memory));
  call.tiles.reserve(spec.tiles);
  for (uint32_t tile = 0; tile < spec.tiles; ++tile)
    call.tiles.push_back({.place = {tile}, .kind = "tile", .capacity = spec.tileBytes});
  for (const Tile tile : schedule.tiles) call.tiles[tile].bytes = loaded.memory.tiles[tile].bytes();
  return call;
}

sim::CallOutcome profileOf(const LoadedGraph& loaded, const Sequencer& sequencer) {
  return Profiler(loaded, sequencer).run();
}

}  // namespace tilegauge::ipu
