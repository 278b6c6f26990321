#include "models/aie/engine/simulate.h"

#include <algorithm>
#include <optional>

#include "models/aie/engine/profile.h"

namespace tilegauge::aie {
namespace {

std::optional<Tracer> tracerOf(const sim::Options& options, const Buffers& buffers, HostMemory& host) {
  if (!options.watch || !options.values || !buffers.contains(options.watch->buffer)) return std::nullopt;
  const auto& [name, element] = *options.watch;
  return Tracer(*host.find(name), static_cast<int64_t>(element * bytesOf(buffers.at(name).type.element)));
}

}  // namespace

void Session::add(const Configuration& call, size_t later) {
  if (call.verdict.hasError() || !call.isComplete) {
    sim::Outcome& refusal = calls_.refuse();
    if (std::ranges::count(call.verdict.findings, "out-of-memory", &Finding::rule) != 0)
      refusal.calls.push_back({.entry = call.design.name, .tiles = idleTilesOf(spec_, call.design)});
    return;
  }
  calls_.run(later, call.design.location, [&](const sim::Progress& progress, sim::Outcome& outcome) {
    std::optional<Tracer> tracer = tracerOf(options_, buffers_, host_);
    Array array(spec_, call, host_, options_, outcome.verdict, tracer ? &*tracer : nullptr);
    outcome.finished = array.run(progress);
    outcome.interrupted = array.isInterrupted();
    if (tracer && tracer->hasSeenAWrite()) outcome.lastWrite = tracer->lastWrite(outcome.calls.size());
    outcome.calls.push_back(profileOf(array));
  });
}

sim::Outcome Session::finish() && {
  return std::move(calls_).finish([this] { return std::move(host_).release(); });
}

sim::Outcome simulate(const Spec& spec, std::span<const Configuration> calls, const Buffers& buffers,
                      const sim::Options& options) {
  Session session(spec, buffers, options);
  for (size_t i = 0; i < calls.size(); ++i) session.add(calls[i], calls.size() - 1 - i);
  return std::move(session).finish();
}

}  // namespace tilegauge::aie
