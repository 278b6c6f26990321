#include "models/gpu/engine/execution/frame.h"

#include <algorithm>
#include <cstring>

namespace tilegauge::gpu {
namespace {

constexpr uint32_t kOctet = 8;

/// For each mask of eight lanes, a byte of ones for each lane that it has. Were these computed, the compiler
/// would see a select and make it a masked store, which is slow on some hosts.
constexpr auto kOctetMasks = [] {
  std::array<std::array<int8_t, kOctet>, 1 << kOctet> masks = {};
  for (uint32_t lanes = 0; lanes < masks.size(); ++lanes) {
    for (uint32_t lane = 0; lane < kOctet; ++lane) masks[lanes][lane] = ptx::hasLane(lanes, lane) ? -1 : 0;
  }
  return masks;
}();

template <typename T>
void blendLanes(T* __restrict to, const T* __restrict from, ptx::LaneMask active) {
  using Octet = T __attribute__((ext_vector_type(kOctet)));
  using Bytes = int8_t __attribute__((ext_vector_type(kOctet)));
  for (uint32_t lane = 0; lane < ptx::kWarpSize; lane += kOctet) {
    const Octet taken =
        __builtin_convertvector(__builtin_bit_cast(Bytes, kOctetMasks[active >> lane & 0xFF]), Octet);
    Octet kept;
    Octet given;
    std::memcpy(&kept, to + lane, sizeof kept);
    std::memcpy(&given, from + lane, sizeof given);
    kept ^= (kept ^ given) & taken;
    std::memcpy(to + lane, &kept, sizeof kept);
  }
}

}  // namespace

void Frame::enter(Code& code, const CodeRoutine& entered, ptx::LaneMask entering, Frame* caller) {
  routine = &entered;
  parent = caller;
  depth = caller == nullptr ? 0 : caller->depth + 1;
  stackBytes = caller == nullptr ? 0 : caller->stackBytes + caller->routine->frameBytes;
  lanes = entering;
  undefined.clear();
  held.clear();
  locals.reset(uint64_t{entered.frameBytes} * ptx::kWarpSize);
  registers_.resize(std::max(entered.slots, 1U));
  std::memset(registers_.data(), 0, registers_.size() * sizeof(Slot));
  banks_ = {registers_.data(), code.temporaries.data(), code.constants.data(), code.sink.data()};
}

void Frame::blend(Operand operand, const void* values, ptx::LaneMask active) const {
  switch (operand.width) {
    case ptx::Width::Predicate:
      *lanesOf<ptx::LaneMask>(operand) =
          (*static_cast<const ptx::LaneMask*>(values) & active) | (predicate(operand) & ~active);
      break;
    case ptx::Width::Word:
      blendLanes(lanesOf<uint32_t>(operand), static_cast<const uint32_t*>(values), active);
      break;
    case ptx::Width::Double:
      blendLanes(lanesOf<uint64_t>(operand), static_cast<const uint64_t*>(values), active);
      break;
  }
}

}  // namespace tilegauge::gpu
