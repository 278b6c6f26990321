#include <fmt/format.h>

#include "isa/aie/encode.h"
#include "models/aie/spec/configure/draft.h"

namespace tilegauge::aie {
namespace {

/// `part` is a buffer or a lock.
void checkReach(Draft& draft, const Core& core, const auto& part) {
  if (draft.spec.coreReaches(core.tile, part.tile)) return;
  draft.report(
      kResourceRule,
      fmt::format("the core of tile {} uses {} on {}, where it reaches only its own tile and the core "
                  "tiles to its west, north and south",
                  toString(core.tile), part.name, draft.nameOf(part.tile)),
      {part.location, noted(core.location, "the core")});
}

void checkCores(Draft& draft) {
  std::map<TileId, const Core*> cores;
  for (const Core& core : draft.design.cores) {
    if (draft.spec.kindOf(core.tile) != TileKind::Core) {
      draft.report(kResourceRule,
                   fmt::format("a core on {}, where {} has cores in rows {} to {}", draft.nameOf(core.tile),
                               draft.spec.name, draft.spec.memoryRows + 1,
                               draft.spec.memoryRows + draft.spec.coreRows),
                   {core.location});
      continue;
    }
    if (const auto [first, isNew] = cores.try_emplace(core.tile, &core); !isNew) {
      draft.report(kResourceRule,
                   fmt::format("a second program for the one core of tile {}", toString(core.tile)),
                   {core.location, noted(first->second->location, "the first")});
    }
    if (core.stackBytes < 0) {
      draft.report(kInvalidRule,
                   fmt::format("a stack of {} bytes where at least 0 is needed", core.stackBytes),
                   {core.location});
    }
    for (const size_t buffer : core.buffers) checkReach(draft, core, draft.design.buffers[buffer]);
    for (const size_t lock : core.locks) checkReach(draft, core, draft.design.locks[lock]);
  }
}

void checkCascades(Draft& draft) {
  std::map<TileId, const Cascade*> outputs;
  std::map<TileId, const Cascade*> inputs;
  for (const Cascade& cascade : draft.design.cascades) {
    const auto [from, to] = std::pair(cascade.from, cascade.to);
    const bool joinsCores =
        draft.spec.kindOf(from) == TileKind::Core && draft.spec.kindOf(to) == TileKind::Core;
    if (!joinsCores || (to != TileId{from.column + 1, from.row} && to != TileId{from.column, from.row - 1})) {
      draft.report(
          kResourceRule,
          fmt::format("a cascade from {} to {}, where one goes from a core tile to the next core tile "
                      "to its east or south",
                      draft.nameOf(from), draft.nameOf(to)),
          {cascade.location});
      continue;
    }
    const auto claim = [&](std::map<TileId, const Cascade*>& ports, TileId tile, std::string_view port) {
      const Cascade& first = *ports.try_emplace(tile, &cascade).first->second;
      if (first.from == cascade.from && first.to == cascade.to) return;
      draft.report(kResourceRule,
                   fmt::format("a second cascade at the one cascade {} of tile {}", port, toString(tile)),
                   {cascade.location, noted(first.location, "the first")});
    };
    claim(outputs, from, "output");
    claim(inputs, to, "input");
  }
}

}  // namespace

void checkTiles(Draft& draft) {
  Design& design = draft.design;
  for (const TileBuffer& buffer : design.buffers) design.tiles.try_emplace(buffer.tile, buffer.location);
  for (const Lock& lock : design.locks) design.tiles.try_emplace(lock.tile, lock.location);
  for (const Core& core : design.cores) design.tiles.try_emplace(core.tile, core.location);
  for (const Cascade& cascade : design.cascades) {
    design.tiles.try_emplace(cascade.from, cascade.location);
    design.tiles.try_emplace(cascade.to, cascade.location);
  }
  bool allExist = true;
  for (const auto& [tile, location] : design.tiles) allExist &= draft.hasTile(tile, location);
  if (!allExist) return;
  checkCores(draft);
  checkCascades(draft);
}

}  // namespace tilegauge::aie
