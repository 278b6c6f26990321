#pragma once

#include <llvm/ADT/MapVector.h>

#include <deque>
#include <map>

#include "compiler-bridge/aie/amdaie/rings.h"
#include "compiler-bridge/dialects/amdaie/ops.h"
#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

struct Pool;

/// One side of a connection, on one tile.
struct End {
  mutable amdaie::ConnectionOp connection;
  amdaie::Side side = amdaie::Side::Target;
  aie::ChannelId channel;
  /// Null on a shim.
  Pool* pool = nullptr;
  /// Null if the control code starts each task.
  mutable amdaie::NpuCircularDmaCpyNdOp ring;
  /// For one object.
  std::vector<RingStep> steps;
  /// What a step takes from a lock, and gives.
  int64_t amount = 1;
  /// The pair of locks that guards this end's part of an object.
  size_t locks = 0;
  std::optional<int64_t> packetId;
};

/// A fifo's objects on one tile.
struct Pool {
  amdaie::Fifo fifo;
  aie::TileId tile;
  SmallVector<End*> producers;
  SmallVector<End*> consumers;
  /// A join or a split has a pair of locks for each part where it can. With one pair for all, a part that
  /// runs ahead takes another's turn.
  size_t lockPairs = 1;
  /// What a free object adds to the first lock of a pair.
  int64_t fan = 1;
};

/// The fifos and connections of a workgroup, with every channel chosen and every ring laid out.
class Network {
 public:
  /// The workgroup is no fragment. Throws Refusal and Unsupported.
  Network(amdaie::WorkgroupOp workgroup, const aie::Spec& spec);

  const std::deque<End>& ends() const { return ends_; }
  /// The connections that move data by DMA, in order.
  const llvm::MapVector<Operation*, SmallVector<End*>>& connections() const { return connections_; }
  SmallVector<const End*> endsOf(Value connection, amdaie::Side side) const;
  Pool& poolOf(amdaie::Fifo fifo, aie::TileId tile);

 private:
  void addEnds(amdaie::ConnectionOp connection, amdaie::Side side);
  void layOutRings(Pool& pool) const;
  void chooseChannels(aie::TileId tile, ArrayRef<End*> ends) const;
  void choosePacketIds();

  const aie::Spec& spec_;
  std::deque<End> ends_;
  std::deque<Pool> pools_;
  llvm::MapVector<Operation*, SmallVector<End*>> connections_;
  std::map<std::pair<void*, aie::TileId>, Pool*> poolsByMemory_;
};

/// Whether all its channels are DMAs. Others carry the tokens and the control packets of iree-amd-aie's
/// overlay.
bool movesData(amdaie::ConnectionOp connection);

/// Null if it has none.
amdaie::FlowOp flowOf(amdaie::ConnectionOp connection);

/// Throw Unsupported if the value is not such an op, on a tile with constant coordinates.
aie::TileId tileAt(Value tile, Operation* user);
aie::ChannelId channelAt(Value channel, Operation* user);

/// An empty pattern is the whole object.
pattern::Strided orWholeObject(const pattern::Strided& access, const amdaie::Access& written,
                               amdaie::Fifo fifo, Operation* user);

}  // namespace tilegauge::compiler
