#pragma once

#include "models/gpu/engine/execution/warp.h"

// Instructions that lanes of a warp execute together: shuffle, vote, match, redux, elect and the warp
// barrier.
namespace tilegauge::gpu {

/// Executes it if all the live lanes that it names are active. Otherwise they must wait AtCollective.
bool tryCollective(const Issue& issue);

/// Executes the collectives whose lanes have all come, on whatever paths. Returns whether there was one.
bool completeCollectives(Warp& warp);

/// The lanes that a path in the state AtCollective names.
ptx::LaneMask membersOf(const Warp& warp, const Path& path);

}  // namespace tilegauge::gpu
