#pragma once

#include <cstddef>
#include <cstdint>

#include "isa/base/tensor.h"

namespace tilegauge::core {

/// Bytes that a core can reach: one buffer. The model owns them.
struct Memory {
  std::byte* bytes = nullptr;
  /// One for each byte: 0 if it holds a defined value. Otherwise, a mark that is carried to all that is
  /// computed from it.
  uint8_t* undefined = nullptr;
  uint64_t size = 0;
};

/// A mark's bit for a byte that nothing wrote. Copies keep it.
inline constexpr uint8_t kUnwritten = 1;
/// A mark's bit for a value that was computed from undefined ones.
inline constexpr uint8_t kComputed = 2;

/// A parameter of a function that has no body.
struct ExternalParameter {
  bool isMemory = false;
  /// A scalar has an empty shape.
  TensorType type;
};

/// What such a function is given.
struct ExternalArgument {
  /// For a memory: its number in the program, and where in it the argument starts.
  uint32_t memory = 0;
  uint64_t offsetBytes = 0;
  /// For a scalar: an integer sign-extended, or a float's bits.
  int64_t scalar = 0;
};

/// Bytes of one memory that were read or written.
struct Touch {
  uint32_t memory = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  bool isWrite = false;
};

}  // namespace tilegauge::core
