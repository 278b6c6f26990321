#pragma once

#include <vector>

#include "compiler-bridge/frontend/isolate.h"
#include "compiler-bridge/reference.h"

// How a run on the host comes back from its child process.
namespace tilegauge::compiler {

Reply toReply(const std::vector<ReferenceValue>& values);
Reply toReply(const HostFault& fault);

/// Throws the fault, if that is what it holds.
std::vector<ReferenceValue> fromReply(const Reply& reply);

}  // namespace tilegauge::compiler
