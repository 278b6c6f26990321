#pragma once

#include <span>

#include "isa/ipu/graph.h"
#include "models/ipu/engine/host_memory.h"
#include "models/ipu/spec/spec.h"
#include "sim/call_sequence.h"

namespace tilegauge::ipu {

/// All that can be known without values, the graphs' own verdicts included.
Verdict check(const Spec& spec, std::span<const Graph> calls, const Buffers& buffers);

/// Applies the same rules, and runs graphs one after the other while they pass. Host variables are `buffers`.
class Session {
 public:
  /// All three outlive it.
  Session(const Spec& spec, const Buffers& buffers, const sim::Options& options)
      : spec_(spec), buffers_(buffers), options_(options), host_(buffers), calls_(options) {}

  /// It keeps nothing of the graph. `later` calls follow.
  void add(const Graph& graph, size_t later);
  bool isInterrupted() const { return calls_.isInterrupted(); }

  /// If a graph did not pass, the only calls are those that overflow a tile, and they have no time. Without a
  /// timeline, only the first 16 calls and the last have `tiles`. Throws Unsupported past a limit.
  sim::Outcome finish() &&;

 private:
  const Spec& spec_;
  const Buffers& buffers_;
  const sim::Options& options_;
  HostMemory host_;
  sim::CallSequence calls_;
  /// Of the rules that need no run.
  Verdict rules_;
};

/// A session of these graphs.
sim::Outcome simulate(const Spec& spec, std::span<const Graph> calls, const Buffers& buffers,
                      const sim::Options& options);

}  // namespace tilegauge::ipu
