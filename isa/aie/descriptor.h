#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/aie/buffer_descriptor.h"
#include "isa/base/location.h"
#include "isa/pattern/strided.h"

namespace tilegauge::aie {

/// An index into `Design::buffers` or `Design::hostBuffers`.
struct BufferRef {
  bool isHost = false;
  size_t index = 0;

  bool operator==(const BufferRef&) const = default;
};

enum class LockAction : uint8_t { Acquire, AcquireGreaterEqual, Release };

struct LockUse {
  /// An index into `Design::locks`.
  size_t lock = 0;
  LockAction action = LockAction::Release;
  int64_t value = 0;
  Location location;
};

struct Padding {
  int64_t before = 0;
  int64_t after = 0;
};

/// One transfer as the program states it: in elements, and not yet held against any limit.
struct Descriptor {
  BufferRef buffer;
  int64_t elementBits = 32;
  /// With no dimensions, `length` consecutive elements.
  pattern::Strided access;
  /// With padding.
  int64_t length = 0;
  /// Empty, or one for each dimension.
  std::vector<Padding> padding;
  /// The word that pads.
  uint32_t padValue = 0;
  /// Each run starts one stride further, and the start wraps after `size` runs.
  std::optional<pattern::Dimension> iteration;
  int64_t iterationCurrent = 0;
  /// A contiguous pattern of a runtime sequence is lowered to linear mode, where no wrap limits it.
  bool mayBeLinear = false;
  std::optional<LockUse> acquire;
  std::optional<LockUse> release;
  std::optional<PacketHeader> packet;
  int64_t burstBytes = 0;
  /// The slot that the program asks for.
  std::optional<int64_t> id;
  /// An index into the list that holds this descriptor.
  std::optional<size_t> next;
  Location location;
};

}  // namespace tilegauge::aie
