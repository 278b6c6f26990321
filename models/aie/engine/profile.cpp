#include "models/aie/engine/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "isa/aie/kernel.h"
#include "isa/base/text.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::aie {
namespace {

sim::UnitProfile unitProfileOf(const Unit& unit, std::string kind, Cycle cycles) {
  ReasonCycles charged = unit.cyclesUntil(cycles);
  const Cycle busy = std::exchange(charged[static_cast<size_t>(Reason::Busy)], 0);
  return {std::move(kind), unit.name(), busy,
          sim::averageStalls(kReasonNames, charged, "", 1, cycles - busy)};
}

/// The mean over the cores that worked or, if none did, over the channels.
std::vector<sim::Stall> stallsOf(const Array& array) {
  std::vector<const Unit*> units;
  for (const Processor& processor : array.processors()) {
    if (processor.hasWorked()) units.push_back(&processor);
  }
  auto reasons = kReasonNames;
  reasons[static_cast<size_t>(Reason::Busy)] = units.empty() ? "transfer" : "compute";
  if (units.empty()) {
    for (const auto& [id, channel] : array.channels()) {
      if (channel.wordsMoved > 0) units.push_back(&channel);
    }
  }
  if (units.empty()) units.push_back(&array.controller());
  ReasonCycles sum{};
  for (const Unit* unit : units)
    std::ranges::transform(sum, unit->cyclesUntil(array.cycles()), sum.begin(), std::plus());
  return sim::averageStalls(reasons, sum, "", units.size(), array.cycles());
}

void addArithmetic(const Array& array, sim::Profile& profile) {
  const Spec& spec = array.setting().spec;
  std::map<ElementType, uint64_t> macs;
  for (const Processor& processor : array.processors()) processor.addMacs(macs);
  uint64_t& total = profile.counters["aie.macs"];
  for (const auto& [type, count] : macs) {
    total += count;
    if (const std::optional<MatrixSpec> matrix = spec.matrixOf(type)) {
      profile.usage.push_back({std::string(nameOf(type)), isFloat(type) ? "FLOP" : "OP",
                               2 * static_cast<double>(count),
                               2 * matrix->macsPerCycle * spec.columns * spec.coreRows});
    }
  }
}

void addTraffic(const Array& array, sim::Profile& profile) {
  const Spec& spec = array.setting().spec;
  std::map<std::string, uint64_t>& counters = profile.counters;
  std::array<uint64_t, 2> dramBytes{};
  uint64_t busiest = 0;
  for (const auto& [id, channel] : array.channels()) {
    const uint64_t bytes = channel.wordsMoved * kWordBytes;
    if (spec.kindOf(id.tile) == TileKind::Shim) dramBytes[static_cast<size_t>(id.direction)] += bytes;
    busiest = std::max(busiest, bytes);
    counters["aie.circular_dmas"] += channel.hasRunARing() ? 1 : 0;
    counters["aie.descriptors"] += channel.descriptorsRun();
    counters["aie.tasks"] += channel.tasks().size();
  }
  const auto [written, read] = dramBytes;
  counters.insert(
      {{"aie.circular_dmas", 0}, {"aie.dram_read_bytes", read}, {"aie.dram_write_bytes", written}});
  const double dramCycles = std::min<double>(array.setting().network.dram().busyCycles(), profile.cycles);
  profile.usage.push_back({"dram", "B", static_cast<double>(read + written), spec.dramBytesPerCycle()});
  profile.usage.push_back({"dram-time", "cycle", std::round(dramCycles), 1});
  profile.usage.push_back({"busiest-stream", "B", static_cast<double>(busiest), spec.stream.bytesPerCycle});
}

bool mayRoundToBf16(const core::Program& program) {
  const auto rounds = [](const core::Instruction& instruction) {
    const bool computes =
        instruction.opcode == core::Opcode::Compute || instruction.opcode == core::Opcode::Reduce;
    return computes && !instruction.rounding && instruction.result.type.kind == core::Type::Kind::BF16;
  };
  const auto givesBf16 = [](const core::External& external) {
    // A kernel's result is its last memory.
    const auto backwards = std::views::reverse(external.parameters);
    const auto last = std::ranges::find_if(backwards, &core::ExternalParameter::isMemory);
    return last != backwards.end() && last->type.element == ElementType::BF16;
  };
  return std::ranges::any_of(program.blocks,
                             [&](const core::Block& block) { return std::ranges::any_of(block, rounds); }) ||
         std::ranges::count(program.products, ElementType::BF16, &core::Product::resultType) != 0 ||
         std::ranges::any_of(program.externals, givesBf16);
}

std::vector<std::string> assumptionsOf(const Array& array) {
  constexpr std::array kModes = {"to the nearest, ties to even", "towards zero", "down (floor)", "up",
                                 "to the nearest, ties away from zero"};
  std::set<std::string> assumptions;
  for (const Processor& processor : array.processors()) {
    const Core& core = processor.core();
    for (const auto& kernel : core.kernels) assumptions.insert(kernel->describe());
    const bool setsMode = std::ranges::any_of(core.program->blocks, [](const core::Block& block) {
      return std::ranges::count(block, core::Opcode::SetRounding, &core::Instruction::opcode) != 0;
    });
    if (!setsMode && mayRoundToBf16(*core.program)) {
      assumptions.insert(
          fmt::format("cores round to bf16 {}, unless a kernel sets another mode (core.rounding)",
                      kModes.at(static_cast<size_t>(array.setting().spec.rounding))));
    }
  }
  return {assumptions.begin(), assumptions.end()};
}

std::vector<sim::MemoryMap> memoryOf(const Spec& spec, const Design& design) {
  std::vector<sim::MemoryMap> maps;
  for (const auto& [tile, placements] : memoryMapOf(design)) {
    const TileKind kind = spec.kindOf(tile);
    maps.push_back({fmt::format("{} {}", nameOf(kind), toString(tile)),
                    static_cast<uint64_t>(spec.of(kind).memoryBytes)});
    for (const Placement& placed : placements) {
      maps.back().allocations.push_back({placed.name, static_cast<uint64_t>(placed.address),
                                         static_cast<uint64_t>(placed.bytes), placed.location});
    }
  }
  return maps;
}

int32_t rowsOf(const Spec& spec) { return 1 + spec.memoryRows + spec.coreRows; }

/// A tile works while its core does. One without a core is as busy as its busiest channel.
std::vector<sim::TileLoad> tilesOf(const Array& array) {
  const Spec& spec = array.setting().spec;
  std::vector<sim::TileLoad> tiles = idleTilesOf(spec, array.setting().design);
  const auto busyAt = [&](TileId id) -> Cycle& { return tiles.at(id.column * rowsOf(spec) + id.row).busy; };
  const auto busyOf = [&](const Unit& unit) {
    return unit.cyclesUntil(array.cycles())[static_cast<size_t>(Reason::Busy)];
  };
  for (const auto& [id, channel] : array.channels()) {
    if (spec.contains(id.tile)) busyAt(id.tile) = std::max(busyAt(id.tile), busyOf(channel));
  }
  for (const Processor& processor : array.processors()) busyAt(processor.core().tile) = busyOf(processor);
  return tiles;
}

}  // namespace

std::vector<sim::TileLoad> idleTilesOf(const Spec& spec, const Design& design) {
  std::map<TileId, uint64_t> bytes;
  for (const Core& core : design.cores) bytes[core.tile] = std::max<int64_t>(0, core.stackBytes);
  for (const TileBuffer& buffer : design.buffers)
    bytes[buffer.tile] = pattern::plus(bytes[buffer.tile], buffer.type.bytes());
  std::vector<sim::TileLoad> tiles;
  for (int32_t column = 0; column < spec.columns; ++column) {
    for (int32_t row = 0; row < rowsOf(spec); ++row) {
      const TileKind kind = spec.kindOf({column, row});
      tiles.push_back({.place = {static_cast<uint32_t>(column), static_cast<uint32_t>(row)},
                       .kind = std::string(nameOf(kind)),
                       .bytes = bytes[{column, row}],
                       .capacity = static_cast<uint64_t>(spec.of(kind).memoryBytes)});
    }
  }
  return tiles;
}

sim::CallOutcome profileOf(const Array& array) {
  const Spec& spec = array.setting().spec;
  const Design& design = array.setting().design;
  const Cycle cycles = array.cycles();
  sim::CallOutcome call = {.entry = design.name,
                           .profile = {.cycles = cycles, .stalls = stallsOf(array)},
                           .memory = memoryOf(spec, design),
                           .assumptions = assumptionsOf(array),
                           .loadCycles = spec.cyclesOf(spec.loadNs),
                           .tiles = tilesOf(array)};
  addArithmetic(array, call.profile);
  addTraffic(array, call.profile);

  sim::LineWeights lines;
  std::set<int32_t> columns;
  size_t cores = 0;
  for (const Processor& processor : array.processors()) {
    call.units.push_back(unitProfileOf(processor, "core", cycles));
    if (!processor.hasWorked()) continue;
    ++cores;
    columns.insert(processor.core().tile.column);
    processor.addLines(lines);
  }
  if (cores == 0) array.controller().addLines(lines);
  size_t channels = 0;
  for (const auto& [id, channel] : array.channels()) {
    if (channel.tasks().empty()) continue;
    ++channels;
    columns.insert(id.tile.column);
    call.units.push_back(unitProfileOf(channel, "dma", cycles));
  }
  call.units.push_back(unitProfileOf(array.controller(), "controller", cycles));

  call.profile.lines = sim::slowestLines(lines, cycles - std::min(cycles, array.controller().launchEnd()));
  call.profile.counters["aie.cores_used"] = cores;
  call.placement = fmt::format("{} in {}, {}", counted(cores, "core"), counted(columns.size(), "column"),
                               counted(channels, "DMA channel"));
  return call;
}

}  // namespace tilegauge::aie
