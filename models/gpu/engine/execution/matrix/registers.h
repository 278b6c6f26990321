#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/ptx/matrix/fragment.h"
#include "models/gpu/engine/execution/warp.h"

namespace tilegauge::gpu {

/// The places of a fragment's registers, as the matrix functions take them.
class Registers {
 public:
  Registers(const Frame& frame, std::span<const Operand> operands) : count_(operands.size()) {
    for (size_t i = 0; i < operands.size(); ++i) places_[i] = frame.at(operands[i]);
  }
  template <typename T>
  explicit Registers(std::span<LaneArray<T>> arrays) : count_(arrays.size()) {
    for (size_t i = 0; i < arrays.size(); ++i) places_[i] = arrays[i].data();
  }

  ptx::Fragment writable() const { return {places_.data(), count_}; }
  ptx::ConstFragment readable() const { return {places_.data(), count_}; }

 private:
  /// The accumulators of a `wgmma` with 256 columns, which is more than all operands of any other product.
  static constexpr size_t kMost = 128;

  size_t count_;
  std::array<void*, kMost> places_;
};

/// Registers that have all ones in each byte where those of a fragment are undefined.
class Marks {
 public:
  /// All defined.
  explicit Marks(size_t registers) : bits_(registers, LaneArray<uint64_t>{}) {}
  /// Makes `origin` the gravest of its own and theirs.
  Marks(const Issue& issue, std::span<const Operand> operands, uint32_t& origin);

  Registers registers() { return Registers(std::span(bits_)); }
  void applyToResults(const Issue& issue, uint32_t origin) const;

 private:
  std::vector<LaneArray<uint64_t>> bits_;
};

bool hasUndefined(const Frame& frame, std::span<const Operand> operands);
void defineResults(const Issue& issue);

}  // namespace tilegauge::gpu
