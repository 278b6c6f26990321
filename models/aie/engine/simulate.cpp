#include "models/aie/engine/simulate.h"

#include <algorithm>
#include <new>
#include <optional>

#include "isa/base/error.h"
#include "models/aie/engine/profile.h"
#include "sim/stopped.h"

namespace tilegauge::aie {
namespace {

std::optional<Tracer> tracerOf(const sim::Options& options, const Buffers& buffers, HostMemory& host) {
  if (!options.watch || !options.values || !buffers.contains(options.watch->buffer)) return std::nullopt;
  const auto& [name, element] = *options.watch;
  return Tracer(*host.find(name), static_cast<int64_t>(element * bytesOf(buffers.at(name).type.element)));
}

/// Of the designs that do not fit, there is only their memory to show.
sim::Outcome refusalOf(const Spec& spec, std::span<const Configuration> calls) {
  sim::Outcome outcome = {.finished = false};
  for (const Configuration& call : calls) {
    if (std::ranges::count(call.verdict.findings, "out-of-memory", &Finding::rule) != 0)
      outcome.calls.push_back({.entry = call.design.name, .tiles = idleTilesOf(spec, call.design)});
  }
  return outcome;
}

sim::Outcome runCalls(const Spec& spec, std::span<const Configuration> calls, const Buffers& buffers,
                      const sim::Options& options) {
  sim::Outcome outcome;
  HostMemory host(buffers, options.values);
  for (const Configuration& configuration : calls) {
    std::optional<Tracer> tracer = tracerOf(options, buffers, host);
    Array array(spec, configuration, host, options, outcome.verdict, tracer ? &*tracer : nullptr);
    outcome.finished = array.run(sim::Progress(options, outcome.calls.size(), calls.size()));
    outcome.interrupted = array.isInterrupted();
    if (tracer && tracer->hasSeenAWrite()) outcome.lastWrite = tracer->lastWrite(outcome.calls.size());
    outcome.calls.push_back(profileOf(array));
    if (outcome.finished) continue;
    sim::noteStopped(outcome, calls.size());
    break;
  }
  if (options.values) outcome.buffers = std::move(host).release();
  return outcome;
}

}  // namespace

sim::Outcome simulate(const Spec& spec, std::span<const Configuration> calls, const Buffers& buffers,
                      const sim::Options& options) {
  if (std::ranges::any_of(calls, &Verdict::hasError, &Configuration::verdict)) return refusalOf(spec, calls);
  try {
    return runCalls(spec, calls, buffers, options);
  } catch (const std::bad_alloc&) {
    throw Unsupported(
        calls.empty() ? Location() : calls.front().design.location,
        "this host has too little memory for the buffers and their checks; `estimate` needs far less");
  }
}

}  // namespace tilegauge::aie
