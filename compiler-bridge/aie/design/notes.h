#pragma once

#include <string>
#include <utility>

#include "isa/base/location.h"

namespace tilegauge::compiler {

/// A further party to a finding.
inline Location party(Location location, std::string note = "declared here") {
  location.note = std::move(note);
  return location;
}

}  // namespace tilegauge::compiler
