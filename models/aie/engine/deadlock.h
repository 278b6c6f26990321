#pragma once

#include <optional>
#include <span>

#include "isa/base/finding.h"
#include "models/aie/engine/fabric/unit.h"

namespace tilegauge::aie {

/// Whether `victim`, and all that it waits for directly or not, are blocked. Others may go on for ever.
bool isStuck(const Unit& victim, const Outlook& outlook);

/// The `deadlock` of a unit that is stuck. Those of `bystanders` that are blocked are named too.
Finding explainDeadlock(const Unit& victim, std::span<const Unit* const> bystanders, const Outlook& outlook);

}  // namespace tilegauge::aie
