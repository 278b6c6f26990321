#include "compiler-bridge/aie/matmul/geometry.h"

#include "compiler-bridge/aie/amdaie/rings.h"
#include "isa/aie/design.h"
#include "isa/aie/limits.h"
#include "isa/pattern/rewrite.h"

namespace tilegauge::compiler {
namespace {

/// Longer objects do nothing for the runs of an operand whose rows go across k.
constexpr int64_t kMostTripsAcrossK = 4;
/// Room is left for every buffer to start at a whole vector.
constexpr int64_t kAlignment = 64;

int64_t aligned(int64_t bytes) { return divideCeilSigned(bytes, kAlignment) * kAlignment; }

}  // namespace

ProductGeometry::ProductGeometry(const ProductProblem& given, const ProductTiling& tiles) : tiling(tiles) {
  problem = padded(given, {block(kM), block(kN), block(kK)});
  for (const size_t side : {kN, kM}) {
    OperandFlow& flow = operands[side];
    flow.isAlongK = problem.matrices[side].strideAlong(kK) == 1;
    flow.elementBytes = problem.matrices[side].elementBytes;
    flow.width = tiling.core[side];
    flow.slice = side == kM ? flow.width / tiling.slices : flow.width;
    flow.group = tiling.group[side];
    flow.fifos = tiling.cores[side] / flow.group;
    flow.repeats = tiling.passes[1 - side];
    flow.panels = side == kN && flow.repeats > 1 ? tiling.passes[kN] : 1;
    // One operand takes the whole depth at once, so that the transfers can be listed in the order of their
    // use.
    const bool isWhole =
        flow.isAlongK || flow.repeats > 1 || (side == kM && operands[kN].held < tiling.depth);
    const int64_t trips = tiling.depth / tiling.core[kK];
    flow.held = tiling.core[kK] * (isWhole ? trips : pattern::largestDivisor(trips, kMostTripsAcrossK));
  }
  for (const MatrixLayout& extra : problem.extras()) parcels.push_back(parcelOf(extra));
}

Parcel ProductGeometry::parcelOf(const MatrixLayout& extra) const {
  const OperandFlow& carrier = operands[kM];
  Parcel parcel{extra.strides[0] != 0, extra.strides[1] != 0};
  parcel.isKept = !parcel.byRow && extra.batchStride == 0;
  const int64_t elements = (parcel.byRow ? carrier.width : 1) * (parcel.byColumn ? tiling.core[kN] : 1);
  parcel.partBytes = std::max(elements * extra.elementBytes, aie::kWordBytes);
  parcel.bytes = parcel.partBytes * (parcel.byColumn ? tiling.cores[kN] : 1);
  parcel.objects = divideCeilSigned(parcel.bytes, carrier.shareBytes());
  parcel.stagingBytes = (divideCeilSigned(parcel.partBytes, carrier.rowBytes()) + 1) * carrier.rowBytes();
  return parcel;
}

int64_t ProductGeometry::block(size_t axis) const {
  return axis == kK ? tiling.depth : tiling.passes[axis] * tiling.cores[axis] * tiling.core[axis];
}

int64_t ProductGeometry::startOfTile(size_t side, int64_t core, int64_t pass) const {
  const OperandFlow& flow = operands[side];
  // The panels of one object are neighbours in memory.
  const int64_t passStride = (flow.panels > 1 ? flow.group : tiling.cores[side]) * flow.width;
  return core / flow.group * flow.span() + pass * passStride + core % flow.group * flow.width;
}

int64_t ProductGeometry::parcelObjects(bool kept) const {
  int64_t objects = 0;
  for (const Parcel& parcel : parcels) objects += parcel.isKept == kept ? parcel.objects : 0;
  return objects;
}

int64_t ProductGeometry::homeOf(size_t side, int64_t fifo) const {
  const OperandFlow& flow = operands[side];
  return side == kM ? fifo * tiling.cores[kN] / flow.fifos : (fifo + 1) * flow.group - 1;
}

int64_t ProductGeometry::coreBytes() const {
  int64_t bytes =
      aie::Core().stackBytes + tiling.resultStages * aligned(tileElements() / resultSlices() * resultBytes());
  if (!problem.sumsInResult) bytes += aligned(tileElements() * aie::kWordBytes);
  for (const OperandFlow& flow : operands) {
    bytes += tiling.stages * aligned(flow.slice * tiling.core[kK] * flow.elementBytes);
  }
  for (const Parcel& parcel : parcels) bytes += aligned(parcel.stagingBytes);
  return bytes;
}

std::optional<Shortage> ProductGeometry::shortageOfMemoryTile(const aie::Spec& spec,
                                                              ArrayRef<size_t> sides) const {
  const int64_t rows = tiling.cores[kM];
  int64_t bytes = resultL2Stages() * aligned(rows * tileElements() * resultBytes());
  SmallVector<ChannelDemand, 16> demands;
  int64_t outgoing = 1;
  for (const size_t side : sides) {
    const OperandFlow& flow = operands[side];
    bytes += kL2Stages * aligned(flow.objectBytes());
    const bool isInterleaved = !flow.isAlongK || flow.panels > 1;
    demands.push_back({aie::Direction::S2MM, kL2Stages * (isInterleaved ? 2 * flow.group - 1 : flow.group)});
    demands.append(flow.group, {aie::Direction::MM2S, kL2Stages * flow.repeats});
    outgoing += flow.group;
  }
  demands.append(rows, {aie::Direction::S2MM, resultL2Stages()});
  demands.push_back({aie::Direction::MM2S, resultL2Stages() * rows});
  if (bytes > spec.memory.memoryBytes)
    return Shortage{"bytes of a memory tile", bytes, spec.memory.memoryBytes};
  const int64_t channels = std::max(outgoing, rows + std::ssize(sides));
  if (channels > spec.memory.channels)
    return Shortage{"channels of a memory tile", channels, spec.memory.channels};
  int64_t descriptors = 0;
  for (const ChannelDemand& demand : demands) descriptors += demand.descriptors;
  const int64_t half = spec.memory.descriptors / 2;
  if (descriptors <= half ||
      (descriptors <= 2 * half && assignChannels(demands, aie::TileKind::Memory, spec))) {
    return std::nullopt;
  }
  return Shortage{"descriptors of a memory tile, in two even halves", descriptors, spec.memory.descriptors};
}

std::optional<Shortage> ProductGeometry::shortageOn(const aie::Spec& spec) const {
  if (coreBytes() > spec.core.memoryBytes)
    return Shortage{"bytes of a core's memory", coreBytes(), spec.core.memoryBytes};
  const OperandFlow& left = operands[kM];
  const OperandFlow& right = operands[kN];
  if (left.fifos > tiling.cores[kN]) return Shortage{"memory tiles", left.fifos, tiling.cores[kN]};
  const int64_t shimChannels = std::ssize(spec.shimColumns) * spec.shim.channels;
  if (left.fifos + right.fifos > shimChannels)
    return Shortage{"channels of shims", left.fifos + right.fifos, shimChannels};

  const int64_t wrap = aie::limitsOf(aie::TileKind::Memory).maxWrap;
  const int64_t trips = tiling.depth / tiling.core[kK];
  if (trips > wrap) return Shortage{"trips of a descriptor's dimension", trips, wrap};
  for (const Parcel& parcel : parcels) {
    // Rows of cores that share a fifo take turns in its stream, and a parcel must come in one turn.
    if (left.repeats == 1 && left.group == 1) break;
    const int64_t room = left.repeats == 1 && left.isAlongK ? left.shareBytes() : 0;
    if (parcel.bytes > room) return Shortage{"bytes in one object for a fused operand", parcel.bytes, room};
  }
  for (int64_t fifo = 0; fifo < left.fifos; ++fifo) {
    if (homeOf(kN, homeOf(kM, fifo) / right.group) == homeOf(kM, fifo))
      return shortageOfMemoryTile(spec, {kM, kN});
  }
  const std::optional<Shortage> ofLeft = shortageOfMemoryTile(spec, kM);
  return ofLeft ? ofLeft : shortageOfMemoryTile(spec, kN);
}

}  // namespace tilegauge::compiler
