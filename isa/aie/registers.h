#pragma once

#include <array>
#include <cstdint>

#include "isa/aie/buffer_descriptor.h"
#include "isa/aie/tile.h"

// The registers of an AIE2 or AIE2P tile, as aie-rt describes them. Offsets are in bytes, within the tile.
namespace tilegauge::aie {

/// A core tile uses the first six.
using DescriptorWords = std::array<uint32_t, 8>;

/// The word that holds a shim's address.
inline constexpr int32_t kShimAddressWord = 1;

int32_t descriptorWordsOf(TileKind kind);

/// The fields are within their limits. The pad value has a register of its own, and a burst of 0 becomes 256.
DescriptorWords toWords(const BufferDescriptor& fields, TileKind kind);
/// A release of 0 is no release.
BufferDescriptor fromWords(const DescriptorWords& words, TileKind kind);

/// What is written to a channel's queue.
struct QueueEntry {
  int64_t descriptor = 0;
  int64_t runs = 1;
  bool issuesToken = false;

  bool operator==(const QueueEntry&) const = default;
};

uint32_t toWord(const QueueEntry& entry);
QueueEntry queueEntryOf(uint32_t word, TileKind kind);

/// Bits of a channel's control register. On a shim, the reset's bit pauses the channel instead.
inline constexpr uint32_t kChannelReset = 0x2;
inline constexpr uint32_t kControllerId = 0xFF00;

struct Register {
  enum class Role : uint8_t {
    Data,
    Descriptor,
    ChannelControl,
    Queue,
    Lock,
    /// Traces, events, timers, performance counters and status.
    Observation,
    CoreControl,
    Program,
    Switch,
    Other,
  };

  Role role = Role::Other;
  /// Of the descriptor, channel or lock.
  int32_t index = 0;
  /// In the descriptor.
  int32_t word = 0;
  Direction direction = Direction::S2MM;

  bool operator==(const Register&) const = default;
};

Register registerAt(TileKind kind, uint32_t offset);
/// For a descriptor's word, a channel's control or queue, or a lock.
uint32_t offsetOf(TileKind kind, const Register& target);

}  // namespace tilegauge::aie
