#pragma once

#include <cstddef>
#include <vector>

// Hints that the host will soon use some memory. They change no result. A simulated machine has more state
// than the host's cache holds, and misses that are asked for side by side take little longer than one.
namespace tilegauge::sim {

inline constexpr size_t kHostLineBytes = 64;

inline void warm(const void* first, size_t bytes) {
  if (first == nullptr) return;
  for (size_t at = 0; at < bytes; at += kHostLineBytes)
    __builtin_prefetch(static_cast<const char*>(first) + at);
}

/// At most `most` bytes of its elements.
template <typename T>
void warm(const std::vector<T>& elements, size_t most) {
  const size_t bytes = elements.size() * sizeof(T);
  warm(elements.data(), bytes < most ? bytes : most);
}

}  // namespace tilegauge::sim
