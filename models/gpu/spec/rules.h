#pragma once

#include "isa/base/executable.h"
#include "isa/base/finding.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// All that can be known without running: each call's kernel decodes, its arguments fit, its launch is within
/// the machine's limits, and the buffers fit its memory. With no calls, every entry of each program is
/// decoded. Throws as `simulate` does.
Verdict checkRules(const Spec& spec, const Executable& executable);

}  // namespace tilegauge::gpu
