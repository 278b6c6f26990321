#pragma once

#include <cstdint>

// The generic address space. Each allocation has a window of its own, so that an address which has strayed
// far from its buffer still names that buffer, and never lands in another.
namespace tilegauge::ptx {

inline constexpr uint32_t kWindowBits = 40;
inline constexpr uint64_t kSharedWindow = 1;
inline constexpr uint64_t kLocalWindow = 2;
inline constexpr uint64_t kFunctionWindow = 3;
inline constexpr uint64_t kFirstGlobalWindow = 16;

constexpr uint64_t windowOf(uint64_t address) { return address >> kWindowBits; }
constexpr uint64_t startOfWindow(uint64_t window) { return window << kWindowBits; }

}  // namespace tilegauge::ptx
