#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "isa/base/tensor.h"

namespace tilegauge {

/// An array in device memory, and a recipe for what it holds before the first call. No run changes it.
struct Buffer {
  struct Unwritten {};
  struct Fill {
    /// One element, in the low bytes.
    uint64_t bits = 0;
  };
  /// Element i depends on the seed and on i alone. Floats are uniform in [-1, 1), signed integers in
  /// [-8, 8), and unsigned ones in [0, 16).
  struct Random {
    uint64_t seed = 0;
  };
  using Data = std::shared_ptr<const std::vector<std::byte>>;

  TensorType type;
  std::variant<Unwritten, Fill, Random, Data> contents;

  bool isUnwritten() const { return std::holds_alternative<Unwritten>(contents); }
};

using Buffers = std::map<std::string, Buffer>;

/// Fills `out` with the buffer's first contents, from `firstElement` on. `out` holds whole elements, and ends
/// within the buffer. Unwritten bytes become zero.
void materialize(const Buffer& buffer, std::span<std::byte> out, uint64_t firstElement = 0);

/// All of the buffer's first contents.
Tensor toTensor(const Buffer& buffer);

}  // namespace tilegauge
