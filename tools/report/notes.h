#pragma once

#include <vector>

#include "isa/base/finding.h"

namespace tilegauge::report {

/// The places that get a `note:` line, each with its text.
std::vector<Location> notesOf(const Finding& finding);

}  // namespace tilegauge::report
