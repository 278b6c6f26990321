#pragma once

#include "models/gpu/engine/execution/warp.h"

// Each takes a path that has reached the step, with only its active lanes, and places what becomes of it.
namespace tilegauge::gpu {

void call(const Issue& issue, Path path);
void returnToCaller(const Issue& issue, Path path);
void exitThreads(const Issue& issue);

}  // namespace tilegauge::gpu
