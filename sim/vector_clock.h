#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace tilegauge::sim {

/// A dense vector clock, for machines with few agents. Agents from its width on have no time of their own,
/// but pass on that of others. Clocks that meet have one width.
class VectorClock {
 public:
  VectorClock() = default;
  explicit VectorClock(size_t width) : blocks_((width + kBlock - 1) / kBlock) {}

  uint32_t operator[](size_t agent) const {
    return agent / kBlock < blocks_.size() ? blocks_[agent / kBlock][agent % kBlock] : 0;
  }

  void tick(size_t agent) {
    if (agent / kBlock < blocks_.size()) ++blocks_[agent / kBlock][agent % kBlock];
  }

  /// The later time for each agent.
  VectorClock& operator|=(const VectorClock& other) {
    for (size_t b = 0; b < other.blocks_.size(); ++b) {
      Block later = other.blocks_[b];
      for (size_t i = 0; i < kBlock; ++i) later[i] = std::max(later[i], blocks_[b][i]);
      blocks_[b] = later;
    }
    return *this;
  }

 private:
  /// One vector register.
  static constexpr size_t kBlock = 8;
  using Block = std::array<uint32_t, kBlock>;

  std::vector<Block> blocks_;
};

}  // namespace tilegauge::sim
