#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace tilegauge::aie {

struct PacketHeader {
  int64_t id = 0;
  int64_t type = 0;

  bool operator==(const PacketHeader&) const = default;
};

/// What a DMA engine reads: one buffer descriptor (BD). Everything counts 32-bit words, and holds its real
/// value where the register holds one less. Fields are wide, so that a value past its limit can be reported.
struct BufferDescriptor {
  struct Dimension {
    /// 0 runs until the length is used up.
    int64_t wrap = 0;
    int64_t step = 1;
    int64_t padBefore = 0;
    int64_t padAfter = 0;

    bool operator==(const Dimension&) const = default;
  };
  struct LockField {
    /// As the register numbers locks: a memory tile's own start at 64.
    int64_t id = 0;
    /// To acquire, a negative value waits for at least its magnitude and subtracts it, and any other waits
    /// for equality. A release adds it.
    int64_t value = 0;

    bool operator==(const LockField&) const = default;
  };

  /// In the tile's address space or, on a shim, from the start of a host buffer.
  int64_t address = 0;
  /// With padding.
  int64_t length = 0;
  /// D0, the innermost, first.
  std::array<Dimension, 4> dimensions;
  uint32_t padValue = 0;
  int64_t iterationWrap = 1;
  int64_t iterationStep = 1;
  int64_t iterationCurrent = 0;
  std::optional<LockField> acquire;
  std::optional<LockField> release;
  std::optional<PacketHeader> packet;
  std::optional<int64_t> next;
  /// A shim's, in bytes. 0 is the longest that the chip has.
  int64_t burstBytes = 0;
  bool isValid = true;

  bool operator==(const BufferDescriptor&) const = default;
};

}  // namespace tilegauge::aie
