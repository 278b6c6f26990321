#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler-bridge/aie/design/contents.h"
#include "isa/aie/design.h"
#include "models/aie/spec/spec.h"

// Objectfifos as plain data, and their lowering to the hardware's own form. It follows the behaviour of
// mlir-aie's objectFifo-stateful-transform, so that a design needs here what it needs there.
namespace tilegauge::compiler::objectfifo {

struct ExternalBuffer {
  /// An index into `Design::hostBuffers`.
  size_t index = 0;
  Contents contents;
};

/// The producer, or one consumer.
struct End {
  aie::TileId tile;
  Contents object;
  int64_t depth = 0;
  /// The order in which its DMA visits an object. Empty is linear.
  std::vector<pattern::Dimension> dimensions;
  /// The most objects that the tile's core asks for at once.
  int64_t largestAcquire = 0;
  /// The DMA channel that the program asks for.
  std::optional<int32_t> channel;
  /// Set where the core's own stream port stands in for a DMA and buffers.
  std::optional<int32_t> streamPort;
  std::vector<ExternalBuffer> externalBuffers;
};

/// The tile that `objectfifo.allocate` gives the objects to.
struct Delegate {
  aie::TileId tile;
  Location location;
};

struct Fifo {
  /// "@in".
  std::string name;
  /// The producer, then the consumers.
  std::vector<End> ends;
  /// Each end has its own depth, which is then taken as written.
  bool listsDepths = false;
  bool viaDma = false;
  bool isSynchronized = true;
  /// Its end on a shim is in the programmable logic.
  bool usesPlio = false;
  /// Set if it is sent in packets.
  std::optional<aie::PacketHeader> packet;
  /// How often each object is sent.
  std::optional<int64_t> repeats;
  /// How often a memory tile goes through its objects.
  std::optional<int64_t> iterations;
  std::vector<aie::Padding> padding;
  uint32_t padValue = 0;
  /// Empty, or the producer's objects.
  std::vector<std::vector<std::byte>> initial;
  std::optional<Delegate> delegate;
  Location location;

  const End& producer() const { return ends.front(); }
};

/// Several inputs are a join, and several outputs a distribute.
struct Link {
  /// Indices of fifos.
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
  /// Where each branch starts in the large object, in elements.
  std::vector<int64_t> offsets;
  Location location;
};

/// What an end has become.
struct LoweredEnd {
  /// For its core: the objects in order, as indices into `Design::buffers`.
  std::vector<size_t> buffers;
  /// The locks that the core takes from and gives to, and how many units one object is.
  std::optional<size_t> acquire;
  std::optional<size_t> release;
  int64_t unitsPerObject = 1;
  /// Set if a link, and no core, moves its objects.
  std::optional<Location> link;
  std::optional<aie::ChannelId> channel;
};

/// Adds buffers, locks, descriptors, tasks and flows to the design, around those that it has. Returns each
/// end of each fifo. Throws Refusal.
std::vector<std::vector<LoweredEnd>> lower(const std::vector<Fifo>& fifos, const std::vector<Link>& links,
                                           const aie::Spec& spec, aie::Design& design);

}  // namespace tilegauge::compiler::objectfifo
