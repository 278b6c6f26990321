#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/aie/sequence.h"
#include "isa/base/finding.h"
#include "isa/base/tensor.h"

namespace tilegauge::core {
struct Program;
}

// An array's program in the hardware's own form: no objectfifos, and every tile and channel chosen.
// Addresses, lock ids, descriptor slots and routes may be open. Each location is that of the op that the user
// wrote, and each name is the user's: the parts of an objectfifo are named after it.
namespace tilegauge::aie {

class Kernel;

struct TileBuffer {
  /// "@in[1]", "rtp".
  std::string name;
  TileId tile;
  TensorType type;
  std::optional<int64_t> address;
  std::optional<int64_t> bank;
  /// Empty if it starts unwritten.
  std::vector<std::byte> initial;
  Location location;
};

/// An argument of the runtime sequence, or an external buffer.
struct HostBuffer {
  /// The workload's buffer, or empty where none is bound.
  std::string name;
  /// Where this starts in that buffer.
  int64_t offsetBytes = 0;
  /// As the program declares it.
  TensorType type;
  Location location;
};

struct Lock {
  /// "the free objects of @in", "lock 'done'".
  std::string name;
  TileId tile;
  std::optional<int64_t> id;
  int64_t initial = 0;
  Location location;
};

/// A task that is queued when the design is loaded.
struct StaticTask {
  ChannelId channel;
  /// An index into `Design::descriptors`.
  size_t start = 0;
  int64_t runs = 1;
  Location location;
};

/// A circuit flow has one source. Circuit flows from one port are one broadcast.
struct Flow {
  std::vector<Port> sources;
  std::vector<Port> destinations;
  /// Set for a packet flow.
  std::optional<int64_t> packetId;
  /// The bits of a header's id that must equal `packetId`.
  int64_t packetMask = 31;
  bool keepsHeader = false;
  /// Set where the program has routed it: the output ports that it takes.
  std::optional<std::vector<Port>> route;
  Location location;
};

struct Cascade {
  TileId from;
  TileId to;
  Location location;
};

struct Core {
  TileId tile;
  /// Its memories are numbered as `buffers` lists them. Its locks are indices into `Design::locks`.
  std::shared_ptr<const core::Program> program;
  /// Indices into `Design::buffers`.
  std::vector<size_t> buffers;
  /// The locks that it may use.
  std::vector<size_t> locks;
  /// One for each of the program's external functions.
  std::vector<std::shared_ptr<const Kernel>> kernels;
  int64_t stackBytes = 1024;
  Location location;
};

/// What the user calls a channel, and where it is declared: "@in".
struct ChannelName {
  std::string name;
  Location location;
};

struct Design {
  /// The runtime sequence's.
  std::string name;
  Location location;
  std::map<TileId, Location> tiles;
  std::vector<TileBuffer> buffers;
  std::vector<HostBuffer> hostBuffers;
  std::vector<Lock> locks;
  std::vector<Descriptor> descriptors;
  /// In the order in which they are queued.
  std::vector<StaticTask> tasks;
  std::vector<Flow> flows;
  std::vector<Cascade> cascades;
  std::vector<Core> cores;
  std::map<ChannelId, ChannelName> channelNames;
  /// Empty if the program has none, or if it needs scalars that were not given.
  std::optional<std::vector<sequence::Step>> sequence;
  /// What lowering found. A design with an error is not whole.
  Verdict verdict;
};

}  // namespace tilegauge::aie
