#pragma once

#include <memory>
#include <vector>

#include "isa/base/executable.h"
#include "isa/base/finding.h"
#include "models/gpu/spec/launch_plan.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// An executable, read and held against the machine's rules.
struct Plan {
  /// One for each program. Those of one name and text count as one.
  std::vector<std::unique_ptr<const ptx::Module>> modules;
  /// One for each call.
  std::vector<LaunchPlan> launches;
  Verdict verdict;
};

/// All that can be known without running: each call's kernel decodes, its arguments fit, its launch is within
/// the machine's limits, and the buffers fit its memory. With no calls, every entry of each program is
/// decoded. Throws InputError if a call does not fit its kernel, and Unsupported for what is not modelled.
Plan planExecutable(const Spec& spec, const Executable& executable);

inline Verdict checkRules(const Spec& spec, const Executable& executable) {
  return planExecutable(spec, executable).verdict;
}

}  // namespace tilegauge::gpu
