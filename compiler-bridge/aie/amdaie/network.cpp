#include "compiler-bridge/aie/amdaie/network.h"

#include <fmt/format.h>

#include <set>

#include "compiler-bridge/aie/design/table.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/aie/limits.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {
namespace {

using amdaie::Side;

/// A connection that names no channels has those of its flow.
ValueRange channelsOf(amdaie::ConnectionOp connection, Side side) {
  const ValueRange own =
      side == Side::Target ? connection.getTargetChannels() : connection.getSourceChannels();
  amdaie::FlowOp flow = flowOf(connection);
  if (!own.empty() || !flow) return own;
  return side == Side::Target ? flow.getTargets() : flow.getSources();
}

bool isDma(Value value) {
  auto channel = value.getDefiningOp<amdaie::ChannelOp>();
  return !channel || channel.getPortType() == amdaie::StrmSwPortType::DMA;
}

amdaie::NpuCircularDmaCpyNdOp circularDmaOf(amdaie::ConnectionOp connection) {
  for (Operation* user : connection->getUsers()) {
    if (auto ring = dyn_cast<amdaie::NpuCircularDmaCpyNdOp>(user)) return ring;
  }
  return nullptr;
}

bool isPacket(amdaie::ConnectionOp connection) {
  if (amdaie::FlowOp flow = flowOf(connection)) return flow.getIsPacketFlow();
  return connection.getConnectionType() == amdaie::ConnectionType::Packet;
}

pattern::Strided patternOf(End& end) {
  const amdaie::Access access = end.ring.getAccess(end.side);
  const std::optional<pattern::Strided> strided = amdaie::stridedOf(access);
  if (!strided) unsupported(end.ring, "the pattern of a circular DMA must be constant");
  if (strided->count() == 0) unsupported(end.ring, "a circular DMA that moves nothing is not modelled");
  return orWholeObject(*strided, access, end.pool->fifo, end.ring);
}

/// The ring repeats anyway, so what all the ends of a fifo repeat is taken out of their patterns.
llvm::DenseMap<End*, amdaie::Ring> ringsOf(Pool& pool) {
  llvm::MapVector<End*, pattern::Strided> patterns;
  int64_t common = pattern::kUnbounded;
  for (End* end : llvm::concat<End*>(pool.producers, pool.consumers)) {
    if (end->ring) common = std::min(common, amdaie::repetitionsOf(patterns[end] = patternOf(*end)));
  }
  llvm::DenseMap<End*, amdaie::Ring> rings;
  for (const auto& [end, access] : patterns) {
    if (amdaie::leadingRepetitionsOf(access) % common != 0) {
      unsupported(end->ring,
                  fmt::format("the {} fifo's DMAs all repeat {} times, but this pattern's leading "
                              "sizes of stride 0 make {}, which is no multiple of that",
                              amdaie::nameOf(end->side).str(), common, amdaie::leadingRepetitionsOf(access)));
    }
    rings[end] = amdaie::ringOf(access, common);
  }
  return rings;
}

}  // namespace

bool movesData(amdaie::ConnectionOp connection) {
  return llvm::all_of(amdaie::kSides,
                      [&](Side side) { return llvm::all_of(channelsOf(connection, side), isDma); });
}

amdaie::FlowOp flowOf(amdaie::ConnectionOp connection) {
  return connection.getFlow() ? connection.getFlow().getDefiningOp<amdaie::FlowOp>() : nullptr;
}

aie::TileId tileAt(Value tile, Operation* user) {
  const std::optional<aie::TileId> id = amdaie::tileIdOf(tile);
  if (!id) unsupported(user, "a tile must be an amdaie.tile with a constant column and row");
  return *id;
}

aie::ChannelId channelAt(Value channel, Operation* user) {
  auto op = channel.getDefiningOp<amdaie::ChannelOp>();
  if (!op || !isDma(channel)) unsupported(user, "a channel must be an amdaie.channel of a DMA");
  return {tileAt(op.getTile(), op), static_cast<aie::Direction>(op.getDirection()), op.getValue()};
}

pattern::Strided orWholeObject(const pattern::Strided& access, const amdaie::Access& written,
                               amdaie::Fifo fifo, Operation* user) {
  if (!written.empty()) return access;
  const mlir::MemRefType object = fifo.getType().getElementType();
  if (!object.hasStaticShape()) unsupported(user, "an empty pattern needs an object of a static size");
  return {0, {{object.getNumElements(), 1}}};
}

Network::Network(amdaie::WorkgroupOp workgroup, const aie::Spec& spec) : spec_(spec) {
  for (auto connection : workgroup.getOps<amdaie::ConnectionOp>()) {
    if (!movesData(connection)) continue;
    for (const Side side : {Side::Source, Side::Target}) addEnds(connection, side);
  }
  for (Pool& pool : pools_) layOutRings(pool);
  std::map<aie::TileId, SmallVector<End*>> byTile;
  for (End& end : ends_) byTile[end.channel.tile].push_back(&end);
  for (const auto& [tile, ends] : byTile) chooseChannels(tile, ends);
  choosePacketIds();
}

SmallVector<const End*> Network::endsOf(Value connection, Side side) const {
  SmallVector<const End*> found;
  for (const End* end : connections_.lookup(connection.getDefiningOp())) {
    if (end->side == side) found.push_back(end);
  }
  return found;
}

Pool& Network::poolOf(amdaie::Fifo fifo, aie::TileId tile) {
  // Two ops that name the same memory on a tile are one fifo there.
  Value memory = fifo;
  if (auto op = fifo.getDefiningOp<amdaie::LogicalObjectFifoFromMemrefOp>()) memory = op.getMemref();
  Pool*& pool = poolsByMemory_[{memory.getAsOpaquePointer(), tile}];
  if (!pool) pool = &pools_.emplace_back(Pool{fifo, tile});
  return *pool;
}

void Network::addEnds(amdaie::ConnectionOp connection, Side side) {
  const amdaie::Fifo fifo = amdaie::endOf(connection, side);
  const aie::Direction direction = side == Side::Target ? aie::Direction::S2MM : aie::Direction::MM2S;
  SmallVector<aie::ChannelId> channels;
  for (const Value channel : channelsOf(connection, side)) channels.push_back(channelAt(channel, connection));
  if (channels.empty()) {
    for (const Value tile : fifo.getDefiningOp<amdaie::LogicalObjectFifoOp>().getHolders()) {
      channels.push_back({tileAt(tile, connection), direction, -1});
    }
  }
  const std::optional<aie::TileKind> kind = amdaie::tileKindOf(fifo);
  if (channels.empty()) unsupported(connection, "a connection needs a tile at each end");
  for (const aie::ChannelId& channel : channels) {
    if (!spec_.contains(channel.tile)) {
      refuse(connection, "aie.resource",
             fmt::format("{} has no tile {}", spec_.name, toString(channel.tile)));
    }
    if (kind != spec_.kindOf(channel.tile) || channel.direction != direction) {
      refuse(connection, "invalid-ir",
             fmt::format("the {}, {}, cannot use {} channel of the {} {}", amdaie::nameOf(side).str(),
                         printed(fifo.getType().getElementType()),
                         channel.direction == aie::Direction::S2MM ? "an S2MM" : "an MM2S",
                         nameOf(spec_.kindOf(channel.tile)), toString(channel.tile)));
    }
    End& end = ends_.emplace_back(End{connection, side, channel});
    connections_[connection].push_back(&end);
    if (kind == aie::TileKind::Shim) continue;
    end.ring = circularDmaOf(connection);
    end.pool = &poolOf(fifo, channel.tile);
    (side == Side::Target ? end.pool->producers : end.pool->consumers).push_back(&end);
  }
}

void Network::layOutRings(Pool& pool) const {
  const bool isJoin = pool.producers.size() > pool.consumers.size();
  const auto& many = isJoin ? pool.producers : pool.consumers;
  const auto& few = isJoin ? pool.consumers : pool.producers;
  if (few.size() > 1) {
    unsupported(
        pool.fifo.getDefiningOp(),
        fmt::format("a fifo with {} producers and {} consumers has no lowering: one side must be single",
                    pool.producers.size(), pool.consumers.size()));
  }
  const llvm::DenseMap<End*, amdaie::Ring> rings = ringsOf(pool);
  std::optional<std::vector<RingStep>> cut;
  const bool hasOwnLocks = pool.fifo.getDefiningOp<amdaie::LogicalObjectFifoFromBuffersOp>();
  if (!hasOwnLocks && many.size() > 1 && few.size() == 1 && rings.size() == many.size() + 1) {
    const auto extent = [&](End* end) { return *pattern::extentOf(patternOf(*end)); };
    cut = cutAtParts(rings.at(few.front()), llvm::map_to_vector(many, extent));
  }
  if (cut || (!hasOwnLocks && few.empty())) {
    pool.lockPairs = many.size();
    for (const auto [number, end] : llvm::enumerate(many)) end->locks = number;
  } else {
    pool.fan = std::ssize(many);
  }
  for (End* end : few) end->amount = pool.fan;

  const int64_t most = spec_.of(spec_.kindOf(pool.tile)).descriptors;
  for (End* end : llvm::concat<End* const>(many, few)) {
    if (!end->ring) continue;
    const amdaie::Ring& ring = rings.at(end);
    if (ring.starts.count() > most) {
      refuse(end->ring, "aie.resource",
             fmt::format("the {} pattern unrolls to {} descriptors, and tile {} has {}",
                         amdaie::nameOf(end->side).str(), ring.starts.count(), toString(pool.tile), most));
    }
    end->steps = cut && end == few.front() ? *cut : stepsOf(ring, end->locks);
  }
}

void Network::chooseChannels(aie::TileId tile, ArrayRef<End*> ends) const {
  std::vector<ChannelDemand> demands;
  for (const End* end : ends) {
    const int64_t depth = end->pool ? end->pool->fifo.getType().getDepth() : 0;
    demands.push_back({end->channel.direction, depth * std::ssize(end->steps)});
    if (end->channel.index >= 0) demands.back().channel = end->channel.index;
  }
  assignChannels(demands, spec_.kindOf(tile), spec_);
  // Packets from a shim can take turns on a channel, since each task brings its own header.
  const auto canShare = [](const End* end) {
    return !end->pool && end->side == Side::Source && isPacket(end->connection);
  };
  SmallVector<int32_t> shared;
  size_t turn = 0;
  for (const auto [end, demand] : llvm::zip_equal(ends, demands)) {
    if (demand.channel && canShare(end)) shared.push_back(*demand.channel);
  }
  for (const auto [end, demand] : llvm::zip_equal(ends, demands)) {
    if (!demand.channel && (shared.empty() || !canShare(end))) {
      refuse(end->connection, "aie.resource",
             fmt::format("{} connections {} tile {}, which has {} channels in that direction",
                         std::ranges::count(demands, demand.direction, &ChannelDemand::direction),
                         end->side == Side::Target ? "end at" : "start at", toString(tile),
                         spec_.of(spec_.kindOf(tile)).channels));
    }
    end->channel.index = demand.channel ? *demand.channel : shared[turn++ % shared.size()];
  }
}

void Network::choosePacketIds() {
  std::set<int64_t> taken;
  SmallVector<Operation*> open;
  const auto assign = [&](Operation* connection, int64_t id) {
    taken.insert(id);
    for (End* end : connections_[connection]) end->packetId = id;
  };
  for (Operation* op : connections_.keys()) {
    auto connection = cast<amdaie::ConnectionOp>(op);
    if (!isPacket(connection)) continue;
    amdaie::FlowOp flow = flowOf(connection);
    if (flow && flow.getPacketId()) {
      assign(op, *flow.getPacketId());
    } else {
      open.push_back(op);
    }
  }
  int64_t next = 0;
  for (Operation* connection : open) {
    while (taken.contains(next)) ++next;
    if (next > aie::kMaxPacketId)
      unsupported(connection, "more than 32 packet connections need their ids given");
    assign(connection, next);
  }
}

}  // namespace tilegauge::compiler
