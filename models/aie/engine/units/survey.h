#pragma once

#include <set>
#include <utility>

#include "isa/aie/design.h"
#include "isa/core/program.h"

namespace tilegauge::aie {

/// What a core's program can do to others, as far as its text shows.
struct Survey {
  explicit Survey(const Core& core);

  /// Indices into `Design::locks`. What follows a loop that cannot end does not count.
  std::set<size_t> acquired;
  std::set<size_t> released;
  /// Of the core's locks, those that no instruction names.
  std::set<size_t> unnamed;
  /// Each with whether it is put to.
  std::set<std::pair<core::Port, bool>> ports;
};

}  // namespace tilegauge::aie
