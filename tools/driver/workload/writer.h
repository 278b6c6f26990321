#pragma once

#include <string>

#include "tools/driver/workload/workload.h"

namespace tilegauge::driver {

/// The text that `readWorkload` reads back, with a line for each buffer and call. Paths stay as they are.
std::string toJson(const Workload& workload, const std::string& generator = "");

/// The spelling of an element that reads back as the same value.
Literal literalOf(ElementType type, uint64_t bits);

}  // namespace tilegauge::driver
