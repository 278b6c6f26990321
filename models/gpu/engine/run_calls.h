#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/base/executable.h"
#include "models/gpu/spec/rules.h"
#include "sim/contested_writes.h"
#include "sim/outcome.h"

namespace tilegauge::gpu {

/// What one run of the calls leaves for the next.
struct Doubts {
  explicit Doubts(size_t calls) : contested(calls) {}

  /// For each call.
  std::vector<sim::ContestedWrites> contested;
  /// A call wrote a buffer whose reads were not kept, so `contested` may lack some.
  bool hasGuessedWrong = false;
};

/// Throws Unsupported for a launch with too many blocks to run them all.
void checkSize(const LaunchPlan& launch, const Call& call, const sim::Options& options);

/// Runs the calls once, in order, on a new device.
sim::Outcome runCalls(const Spec& spec, const Executable& executable, const Plan& plan, sim::Options options,
                      Doubts& doubts, std::optional<uint64_t> sampleBudget = std::nullopt);

}  // namespace tilegauge::gpu
