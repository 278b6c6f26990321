#include "models/aie/engine/units/kernel_call.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/aie/engine/fabric/stream.h"

namespace tilegauge::aie {

Kernel::Effects KernelCall::effects(bool needsValues) const {
  const core::Program& program = *core.program;
  const Location& location = program.locations[request.location];
  if (needsValues && !kernel().hasValues()) {
    throw Unsupported(
        location,
        fmt::format("nothing says what {} computes: give it a body with the workload's `link`, or name "
                    "the stock kernel that it is `like` in `kernels`; `check` and `estimate` need neither",
                    quote(callee().name)));
  }
  Kernel::Effects effects = kernel().effects(request.arguments);
  for (const core::Touch& touch : effects.touches) {
    const uint64_t size = memories[touch.memory].size;
    if (touch.end <= size) continue;
    const size_t supplied = program.memories.size();
    const std::string& memory = touch.memory < supplied ? program.memories[touch.memory]
                                                        : program.locals[touch.memory - supplied].name;
    throw Fault{
        {.rule = "out-of-bounds",
         .message = fmt::format("{}: {} {} bytes {} to {} of {}, which has {} bytes ({})", caller.name(),
                                quote(callee().name), touch.isWrite ? "writes" : "reads", touch.begin,
                                touch.end - 1, memory, size, kernel().describe()),
         .locations = {location}}};
  }
  return effects;
}

void KernelCall::forgetWrites(const Kernel::Effects& effects) const {
  const auto forget = [&](uint32_t memory, uint64_t begin, uint64_t end) {
    uint8_t* marks = memories[memory].undefined;
    if (marks != nullptr) std::fill(marks + begin, marks + end, core::kComputed);
  };
  for (const core::Touch& touch : effects.touches) {
    if (touch.isWrite) forget(touch.memory, touch.begin, touch.end);
  }
  if (kernel().hasValues()) return;
  for (size_t i = 0; i < request.arguments.size(); ++i) {
    const uint32_t memory = request.arguments[i].memory;
    if (callee().parameters[i].isMemory) forget(memory, 0, memories[memory].size);
  }
}

}  // namespace tilegauge::aie
