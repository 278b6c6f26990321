#pragma once

#include <chrono>

// Ctrl-C and SIGTERM.
namespace tilegauge::cli {

/// From now on the first of them is only noted, here and in each child, and a later one kills.
void catchInterrupts();

bool isInterrupted();

/// Returns early at an interrupt, or at `wake`.
void doze(std::chrono::milliseconds time);
void wake();

}  // namespace tilegauge::cli
