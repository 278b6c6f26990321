#pragma once

#include <span>

#include "isa/base/buffer.h"
#include "models/aie/engine/memory/memories.h"
#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"
#include "sim/call_sequence.h"

namespace tilegauge::aie {

/// Loads each configuration onto a fresh array and runs its sequence, one after the other, on the same host
/// buffers. Without values, a host buffer need not be bound.
class Session {
 public:
  /// All three outlive it. Buffers may come and go between calls.
  Session(const Spec& spec, const Buffers& buffers, const sim::Options& options)
      : spec_(spec), buffers_(buffers), options_(options), host_(buffers, options.values), calls_(options) {}

  /// It keeps nothing of the configuration. About `later` calls follow.
  void add(const Configuration& call, size_t later);
  /// For a buffer that goes.
  void forget(const std::string& buffer) { host_.forget(buffer); }
  bool isInterrupted() const { return calls_.isInterrupted(); }

  /// If a configuration has an error or is not complete, the only calls are those that are out of memory, and
  /// they have only `tiles`. The configurations' own verdicts are no part of it.
  sim::Outcome finish() &&;

 private:
  const Spec& spec_;
  const Buffers& buffers_;
  const sim::Options& options_;
  HostMemory host_;
  sim::CallSequence calls_;
};

/// A session of these configurations.
sim::Outcome simulate(const Spec& spec, std::span<const Configuration> calls, const Buffers& buffers,
                      const sim::Options& options);

}  // namespace tilegauge::aie
