#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "isa/aie/design.h"

// A design with nothing left open, as it is loaded onto the array.
namespace tilegauge::aie {

/// What one descriptor slot holds, with its numbers resolved to the design's buffers and locks.
struct Slot {
  BufferDescriptor fields;
  /// The host buffer that a shim's `fields.address` counts from.
  std::optional<size_t> hostBuffer;
  /// For any other tile: whose memory it moves, and the word there that `fields.address` stands for.
  TileId memory;
  int64_t word = 0;
  /// The buffer that the program named, if it named one: an index into `Design::buffers`.
  std::optional<size_t> buffer;
  std::optional<LockUse> acquire;
  std::optional<LockUse> release;
  Location location;
};

/// What the controller executes. Register writes have been decoded.
namespace controller {

struct WriteSlot {
  TileId tile;
  int32_t id = 0;
  /// Apart, as it is far larger than any other instruction.
  std::shared_ptr<const Slot> slot;
};
/// The program says that the slot may be used again.
struct FreeSlot {
  TileId tile;
  int32_t id = 0;
};
struct Push {
  ChannelId channel;
  int32_t slot = 0;
  int64_t runs = 1;
  bool issuesToken = false;
};
struct Sync {
  ChannelId channel;
};
struct WriteMemory {
  TileId tile;
  /// In bytes.
  int64_t address = 0;
  std::vector<uint32_t> words;
  uint32_t mask = ~uint32_t{0};
};
struct SetLock {
  size_t lock = 0;
  int64_t value = 0;
};
/// Drops the channel's tasks.
struct ResetChannel {
  ChannelId channel;
};
/// A write to a register that moves no data, such as the trace unit's. It takes time all the same.
struct Nothing {};

struct Instruction {
  std::variant<Nothing, WriteSlot, FreeSlot, Push, Sync, WriteMemory, SetLock, ResetChannel> action;
  /// What the controller spends on it, waiting aside.
  uint64_t cycles = 0;
  Location location;
};

}  // namespace controller

/// One source port's way to all that receive from it: by circuit, or for the packets with one id.
struct Route {
  Port source;
  std::vector<Port> destinations;
  /// The output ports of the switches on the way. Packet routes may share one, and then its bandwidth.
  std::vector<Port> links;
  /// To the farthest destination.
  int32_t hops = 0;
  std::optional<int64_t> packetId;
  int64_t packetMask = 31;
  /// One for each destination.
  std::vector<bool> keepsHeader;
  Location location;
};

struct Configuration {
  /// With every address and lock id set, and a lock added for each that only a register names. The steps of
  /// its sequence have become `instructions`.
  Design design;
  std::map<TileId, std::map<int32_t, Slot>> slots;
  /// The tasks that loading queues, in order. They cost the controller nothing.
  std::vector<controller::Instruction> startup;
  std::vector<Route> routes;
  std::vector<controller::Instruction> instructions;
  /// The design's own, and what the rules found. With an error, nothing else is to be relied on.
  Verdict verdict;
  /// False for a fragment, which cannot be run. `verdict.notChecked` says what it lacks.
  bool isComplete = false;
};

}  // namespace tilegauge::aie
