#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "isa/aie/descriptor.h"
#include "isa/aie/tile.h"

// The runtime sequence as the program states it, with its loops unrolled and its scalars known.
namespace tilegauge::aie::sequence {

/// Writes a chain of descriptors. Tasks are numbered from 0, in the order of these steps.
struct ConfigureTask {
  ChannelId channel;
  /// The first is the start.
  std::vector<Descriptor> chain;
  /// 1 is once.
  int64_t runs = 1;
  bool issuesToken = false;
};
struct StartTask {
  size_t task = 0;
};
/// Takes one token from the task's channel, and frees the task.
struct AwaitTask {
  size_t task = 0;
};
struct FreeTask {
  size_t task = 0;
};
/// Takes one token from the channel.
struct Sync {
  ChannelId channel;
};
struct PushQueue {
  ChannelId channel;
  int64_t descriptor = 0;
  int64_t runs = 1;
  bool issuesToken = false;
};
struct WriteDescriptor {
  TileId tile;
  int64_t id = 0;
  BufferDescriptor fields;
};
/// Makes the shim descriptor whose address register this is point into a host buffer.
struct PatchAddress {
  TileId tile;
  uint32_t offset = 0;
  size_t hostBuffer = 0;
  int64_t plusBytes = 0;
};
/// `write32`, `maskwrite32` and `blockwrite`.
struct WriteWords {
  TileId tile;
  /// In bytes: from the start of `buffer` if there is one, and otherwise in the tile's register map.
  uint32_t offset = 0;
  std::optional<size_t> buffer;
  std::vector<uint32_t> words;
  std::optional<uint32_t> mask;
};
struct SetLock {
  size_t lock = 0;
  int64_t value = 0;
};

struct Step {
  std::variant<ConfigureTask, StartTask, AwaitTask, FreeTask, Sync, PushQueue, WriteDescriptor, PatchAddress,
               WriteWords, SetLock>
      action;
  Location location;
};

}  // namespace tilegauge::aie::sequence
