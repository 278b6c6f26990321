#pragma once

#include <cstddef>

// The memory of the code that the JIT has compiled.
namespace tilegauge::compiler {

/// Aligned to a cache line, and zeroed, so that a program that reads what it never wrote at least repeats
/// itself.
void* allocateOnHeap(size_t bytes);
void releaseFromHeap(void* memory);
/// Releases what a run has left, such as its results.
void clearHeap();

}  // namespace tilegauge::compiler
