#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/gpu/engine/execution/code.h"

namespace tilegauge::gpu {

/// The bits of one lane's value that are undefined, and the read that they came from.
struct Undefined {
  uint64_t bits = 0;
  /// An index into the block's origins.
  uint32_t origin = 0;
  /// False while the bits have only been copied.
  bool isComputed = false;

  explicit operator bool() const { return bits != 0; }
};

/// Which bits of a frame's registers hold no defined value. It costs nothing until one does.
class UndefinedRegisters {
 public:
  bool any() const { return count_ != 0; }

  ptx::LaneMask lanes(Operand operand) const {
    return operand.isRegister() && operand.index < lanes_.size() ? lanes_[operand.index] : 0;
  }

  Undefined at(Operand operand, uint32_t lane) const {
    return ptx::hasLane(lanes(operand), lane) ? (*details_[operand.index])[lane] : Undefined{};
  }

  void define(Operand operand, ptx::LaneMask defined) {
    if ((lanes(operand) & defined) == 0) return;
    lanes_[operand.index] &= ~defined;
    if (lanes_[operand.index] == 0) --count_;
  }

  void set(Operand operand, uint32_t lane, Undefined value) {
    if (!value || !operand.isRegister()) {
      define(operand, ptx::laneBit(lane));
      return;
    }
    if (operand.index >= lanes_.size()) lanes_.resize(operand.index + 1);
    if (operand.index >= details_.size()) details_.resize(operand.index + 1);
    if (details_[operand.index] == nullptr) details_[operand.index] = std::make_unique<Detail>();
    if (lanes_[operand.index] == 0) ++count_;
    lanes_[operand.index] |= ptx::laneBit(lane);
    (*details_[operand.index])[lane] = value;
  }

  void clear() {
    lanes_.clear();
    count_ = 0;
  }

 private:
  using Detail = std::array<Undefined, ptx::kWarpSize>;

  uint32_t count_ = 0;
  std::vector<ptx::LaneMask> lanes_;
  std::vector<std::unique_ptr<Detail>> details_;
};

/// 0xFF for each byte of the mask.
constexpr uint64_t bitsOfBytes(uint32_t bytes) {
  uint64_t bits = 0;
  for (uint32_t byte = 0; byte < 8; ++byte) bits |= (bytes >> byte & 1) * (uint64_t{0xFF} << (8 * byte));
  return bits;
}

/// The bytes, of the first `size`, that have any bit set.
constexpr uint32_t bytesOfBits(uint64_t bits, uint32_t size) {
  uint32_t bytes = 0;
  for (uint32_t byte = 0; byte < size; ++byte) bytes |= uint32_t{(bits >> (8 * byte) & 0xFF) != 0} << byte;
  return bytes;
}

constexpr uint64_t lowBits(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

}  // namespace tilegauge::gpu
