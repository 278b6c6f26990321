#include "models/aie/engine/array.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/aie/engine/deadlock.h"
#include "models/aie/engine/memory/host_transfers.h"

namespace tilegauge::aie {
namespace {

/// The sequence ends by its own time, which the latency of a stream can leave behind the scheduler's.
constexpr Cycle kMostLag = 1 << 16;

/// " @in", if the design names the channel.
std::string suffixOf(const Design& design, const ChannelId& channel) {
  const auto named = design.channelNames.find(channel);
  return named == design.channelNames.end() ? "" : " " + named->second.name;
}

}  // namespace

Array::Roster Array::rosterOf(const Spec& spec, const Configuration& configuration, bool hasValues) {
  std::set<ChannelId> channels;
  for (const Route& route : configuration.routes) {
    if (route.source.bundle == Bundle::Dma)
      channels.insert({route.source.tile, Direction::MM2S, route.source.index});
    for (const Port& port : route.destinations) {
      if (port.bundle == Bundle::Dma) channels.insert({port.tile, Direction::S2MM, port.index});
    }
  }
  std::set<TileId> controlled;
  for (const auto* list : {&configuration.startup, &configuration.instructions}) {
    const auto note = [&](const auto& action) {
      if constexpr (requires { action.channel; }) {
        channels.insert(action.channel);
        if (list != &configuration.startup) controlled.insert(action.channel.tile);
      } else if constexpr (requires { action.id; }) {
        controlled.insert(action.tile);
      }
    };
    for (const controller::Instruction& instruction : *list) std::visit(note, instruction.action);
  }

  Roster roster;
  const auto isWatched = [&](const ChannelId& channel) {
    return controlled.contains(channel.tile) || spec.kindOf(channel.tile) == TileKind::Shim;
  };
  std::ranges::copy_if(channels, std::back_inserter(roster.channels), isWatched);
  roster.clockWidth =
      hasValues ? channels.size() + configuration.design.cores.size() : roster.channels.size();
  std::ranges::remove_copy_if(channels, std::back_inserter(roster.channels), isWatched);
  return roster;
}

Unit::Identity Array::identity(std::string name, Reason asSupplier, size_t index) const {
  return {std::move(name), asSupplier, static_cast<uint32_t>(index), roster_.clockWidth,
          setting_.spec.cyclesOf(setting_.spec.launchNs)};
}

Array::Array(const Spec& spec, const Configuration& configuration, HostMemory& host,
             const sim::Options& options, Verdict& verdict, Tracer* tracer)
    : configuration_(configuration),
      roster_(rosterOf(spec, configuration, options.values)),
      scheduler_(options.stepLimit, configuration.design.location),
      network_(spec, configuration, scheduler_),
      tiles_(spec, configuration, options.values),
      checker_(verdict, roster_.clockWidth),
      setting_{spec,           configuration.design,
               options.values, scheduler_,
               network_,       locks_,
               host,           tiles_,
               checker_,       verdict,
               tracer},
      controller_(identity("the sequence", Reason::Sequence,
                           roster_.channels.size() + configuration.design.cores.size()),
                  setting_, configuration, channels_) {
  const Design& design = configuration.design;
  host.prepareFor(configuration);
  for (size_t i = 0; i < design.locks.size(); ++i)
    locks_.emplace_back(design, i, scheduler_, spec.lockCycles);
  for (const ChannelId& id : roster_.channels) {
    const Reason asSupplier = id.direction == Direction::S2MM ? Reason::Input : Reason::Output;
    const auto added =
        channels_.try_emplace(id, identity(toString(id) + suffixOf(design, id), asSupplier, units_.size()),
                              setting_, id, controller_.slotsOf(id.tile), controller_);
    units_.push_back(&added.first->second);
  }
  for (const Core& core : design.cores) {
    processors_.emplace_back(identity("core " + toString(core.tile), Reason::Core, units_.size()), setting_,
                             core, units_);
    units_.push_back(&processors_.back());
  }
  units_.push_back(&controller_);
  if (options.timeline != nullptr) openTracks(*options.timeline);
}

void Array::openTracks(sim::Timeline& timeline) {
  Tracks& tracks = tracks_.emplace(timeline, setting_.design.name);
  tracks.addController(controller_);
  std::multimap<TileId, std::pair<Unit*, std::string>> byTile;
  for (Processor& processor : processors_) byTile.insert({processor.core().tile, {&processor, "core"}});
  for (auto& [id, channel] : channels_) {
    const std::string_view direction = id.direction == Direction::S2MM ? "S2MM" : "MM2S";
    byTile.insert(
        {id.tile, {&channel, fmt::format("{} {}{}", direction, id.index, suffixOf(setting_.design, id))}});
  }
  for (const auto& [tile, named] : byTile) tracks.add(*named.first, tile, named.second);
}

/// The words that have passed the shims stand for the work.
void Array::watch(const sim::Progress& progress) {
  if (!progress.isWatched() && !tracks_) return;
  std::vector<const Channel*> ofShims;
  for (const auto& [id, channel] : channels_) {
    if (setting_.spec.kindOf(id.tile) == TileKind::Shim) ofShims.push_back(&channel);
  }
  scheduler_.setPulse([this, &progress, ofShims, whole = hostWordsOf(configuration_)] {
    const Cycle now = scheduler_.now();
    if (tracks_) tracks_->flush(std::max(controller_.time(), now - std::min(now, kMostLag)));
    double moved = 0;
    for (const Channel* channel : ofShims) moved += static_cast<double>(channel->wordsMoved);
    progress.report(cycles(), moved, whole);
  });
}

Cycle Array::cycles() const {
  return controller_.hasEnded() ? controller_.time() : std::max(controller_.time(), scheduler_.now());
}

std::optional<Finding> Array::runSequence() {
  bool isDeadlocked = false;
  const auto resolve = [&] {
    refuseDoubt();
    isDeadlocked = !controller_.force();
  };
  scheduler_.wake(controller_, 0);
  for (const Processor& processor : processors_) scheduler_.wake(processor, 0);
  try {
    while (!controller_.hasEnded() && !isDeadlocked) {
      scheduler_.run([&] {
        if (isStuck(controller_, controller_)) resolve();
        if (isDeadlocked) scheduler_.stop();
      });
      if (!controller_.hasEnded() && !isDeadlocked) resolve();
    }
  } catch (const Fault& fault) {
    refuseDoubt();
    return fault.finding;
  } catch (const sim::Interrupted&) {
    isInterrupted_ = true;
  }
  if (!isDeadlocked) return std::nullopt;
  return explainDeadlock(controller_, std::span(units_).subspan(channels_.size(), processors_.size()),
                         controller_);
}

std::optional<core::Guess> Array::worstGuess() const {
  std::optional<core::Guess> worst;
  for (const Processor& processor : processors_) {
    for (const core::Guess& guess : processor.guesses()) {
      if (!worst || (guess.decidesRequests && !worst->decidesRequests)) worst = guess;
    }
  }
  return worst;
}

void Array::refuseDoubt() const {
  if (const std::optional<core::Guess> guess = worstGuess(); guess && guess->decidesRequests)
    throw Unsupported(guess->location,
                      "values decide which locks or ports this core uses next; that needs `run`");
  for (const Processor& processor : processors_) {
    const core::External* kernel = processor.hiddenActor();
    if (kernel == nullptr) continue;
    throw Unsupported(
        kernel->location,
        fmt::format("{} has locks or ports that only {} can be using, and nothing says how; give it "
                    "a body with the workload's `link`",
                    processor.name(), quote(kernel->name)));
  }
}

bool Array::run(const sim::Progress& progress) {
  std::vector<Finding>& findings = setting_.verdict.findings;
  const size_t earlier = findings.size();
  watch(progress);
  std::optional<Finding> fault = runSequence();
  const bool isDeadlocked = fault && fault->rule == "deadlock";
  if (tracks_)
    tracks_->close(cycles(), controller_.hasEnded() ? "idle" : isDeadlocked ? "deadlock" : "stopped");
  if (controller_.hasEnded()) controller_.checkTransfers();
  std::ranges::move(controller_.findings(), std::back_inserter(findings));
  for (const Semaphore& lock : locks_) {
    if (std::optional<Finding> overflow = lock.overflow()) findings.push_back(std::move(*overflow));
  }
  checker_.finish(units_);
  if (fault) findings.push_back(std::move(*fault));
  if (const std::optional<core::Guess> guess = worstGuess()) {
    if (guess->decidesRequests) findings.resize(earlier);
    setting_.verdict.notChecked.push_back(
        {guess->decidesRequests ? "deadlocks, and the time for other data" : "the time for other data",
         fmt::format("values decide what a core does at {}; that needs `run`", toString(guess->location))});
  }

  const Spec& spec = setting_.spec;
  const double milliseconds = static_cast<double>(cycles()) / spec.clockMhz / 1000;
  if (controller_.hasEnded() && spec.watchdogMs > 0 && milliseconds > spec.watchdogMs) {
    findings.push_back(
        {"aie.watchdog",
         Severity::Warning,
         fmt::format("the sequence does end, but after {:.6g} ms, and the driver gives up after {:.6g} ms "
                     "(driver.watchdog_ms): on the device it will look like a hang",
                     milliseconds, spec.watchdogMs),
         {setting_.design.location}});
  }
  return controller_.hasEnded();
}

}  // namespace tilegauge::aie
