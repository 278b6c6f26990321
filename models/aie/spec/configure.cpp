#include "models/aie/spec/configure.h"

#include <algorithm>
#include <set>

#include "models/aie/spec/configure/draft.h"

namespace tilegauge::aie {
namespace {

bool usesStreams(const Configuration& configuration) {
  return !configuration.startup.empty() ||
         std::ranges::any_of(configuration.instructions, [](const controller::Instruction& instruction) {
           return std::holds_alternative<controller::Push>(instruction.action) ||
                  std::holds_alternative<controller::Sync>(instruction.action);
         });
}

/// Whether there is no core at all, though a core tile's DMA waits for a lock that only a core could give it.
bool lacksCores(const Spec& spec, const Configuration& configuration) {
  const Design& design = configuration.design;
  if (!design.cores.empty()) return false;
  std::set<size_t> awaited;
  for (const Descriptor& descriptor : design.descriptors) {
    if (!descriptor.acquire) continue;
    const Lock& lock = design.locks[descriptor.acquire->lock];
    if (spec.kindOf(lock.tile) == TileKind::Core && lock.initial < descriptor.acquire->value)
      awaited.insert(descriptor.acquire->lock);
  }
  for (const Descriptor& descriptor : design.descriptors) {
    if (descriptor.release) awaited.erase(descriptor.release->lock);
  }
  for (const controller::Instruction& instruction : configuration.instructions) {
    if (const auto* set = std::get_if<controller::SetLock>(&instruction.action)) awaited.erase(set->lock);
    const auto* write = std::get_if<controller::WriteSlot>(&instruction.action);
    if (write != nullptr && write->slot->release) awaited.erase(write->slot->release->lock);
  }
  return !awaited.empty();
}

/// Why the design cannot be run. Empty if it can: with some flow missing, it runs to its deadlock.
std::string_view lackOf(const Spec& spec, const Configuration& configuration) {
  if (!configuration.design.sequence) return "the design has no runtime sequence that can be run";
  if (configuration.design.flows.empty() && usesStreams(configuration))
    return "the design uses DMA channels, and has no flow or objectfifo to join them";
  if (lacksCores(spec, configuration)) return "the design has no core, and its DMAs wait for one";
  return "";
}

}  // namespace

Configuration configure(const Spec& spec, Design design) {
  Draft draft(spec, std::move(design));
  Configuration& result = draft.result;
  if (result.verdict.hasError()) return std::move(result);
  checkTiles(draft);
  const auto exists = [&](const auto& entry) { return spec.contains(entry.first); };
  if (!std::ranges::all_of(draft.design.tiles, exists)) return std::move(result);
  placeBuffers(draft);
  numberLocks(draft);
  routeFlows(draft);
  loadStaticTasks(draft);
  assembleSequence(draft);
  if (result.verdict.hasError()) return std::move(result);

  std::vector<NotChecked>& notChecked = result.verdict.notChecked;
  const std::string_view lack = lackOf(spec, result);
  result.isComplete = lack.empty();
  if (!result.isComplete)
    notChecked.push_back({"deadlocks, races and unfinished transfers", std::string(lack)});
  if (draft.unsupported) {
    if (result.isComplete) throw Unsupported(*draft.unsupported);
    notChecked.push_back({"the write at " + toString(draft.unsupported->where()), draft.unsupported->what()});
  }
  if (!draft.design.cores.empty()) {
    notChecked.push_back({"stack frames against stack_size, and code against the 16 KiB of program memory",
                          "only the cores' compiler knows their sizes"});
  }
  return std::move(result);
}

}  // namespace tilegauge::aie
