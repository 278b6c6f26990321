#pragma once

#include "isa/core/execution/strips/body.h"
#include "isa/core/execution/strips/columns.h"

namespace tilegauge::core {

/// Makes a store of the plan an update, if it is its memory's only one, and follows from the only load of it
/// by values that nothing else sees.
void findUpdate(StripPlan::Access& store, const Columns& columns, const ScalarBody& body, StripPlan& plan);

}  // namespace tilegauge::core
