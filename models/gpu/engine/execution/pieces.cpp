#include "models/gpu/engine/execution/pieces.h"

#include <cstring>

#include "models/gpu/engine/execution/access_checks.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/execution/memory_access.h"

namespace tilegauge::gpu {

using ptx::LaneMask;
using ptx::Lanes;

// The addresses lie where the frame swallows the results that nothing wants.
Pieces::Pieces(const Issue& issue, Record& record, ptx::Action action, uint32_t bytes, bool bypassesL1)
    : warp_(issue.warp),
      frame_(issue.frame),
      record_(record),
      instruction_{.memory = {.bypassesL1 = bypassesL1}},
      step_{.action = action,
            .movesValues = issue.step.movesValues,
            .bytes = static_cast<uint8_t>(bytes),
            .sources = {&address_, 1},
            .instruction = &instruction_,
            .site = issue.step.site} {}

Target Pieces::take(LaneMask& left) {
  const Target target = resolve(issueOf(left), left);
  recordTarget(issueOf(left), target, record_.access, record_.trace.lines);
  left &= ~target.shape.lanes;
  return target;
}

void Pieces::load(LaneMask lanes, Payload& payload, size_t at) {
  const Issue issue = issueOf(lanes);
  const uint32_t size = step_.bytes;
  DoubtfulReads doubtful;
  for (LaneMask left = lanes; left != 0;) {
    const Target target = take(left);
    if (!step_.movesValues) continue;
    const std::byte* first = target.region.storage.data() + target.offset;
    const int32_t* deltas = target.shape.deltas.data();
    std::byte* to = &payload.bytes[at];
    // A constant size spares each lane a call.
    if (size == kChunkBytes && target.shape.lanes == ptx::kAllLanes) {
      for (uint32_t lane = 0; lane < ptx::kWarpSize; ++lane)
        std::memcpy(to + lane * kChunkBytes, first + deltas[lane], kChunkBytes);
    } else if (size == kChunkBytes) {
      for (const uint32_t lane : Lanes(target.shape.lanes))
        std::memcpy(to + lane * kChunkBytes, first + deltas[lane], kChunkBytes);
    } else {
      for (const uint32_t lane : Lanes(target.shape.lanes))
        std::memcpy(to + lane * size, first + deltas[lane], size);
    }
    watchLanes(issue, target, target.shape.lanes);
    if (!warp_.block.launch.checksValues) continue;
    checkReads(issue, target, target.shape.lanes, doubtful);
    noteReads(issue, target, target.shape.lanes);
  }
  for (const uint32_t lane : Lanes(doubtful.lanes))
    payload.mark(warp_.block, at + lane * size, doubtful.reads[lane].bytes, doubtful.reads[lane].origin);
}

void Pieces::store(LaneMask lanes, const Payload& payload, size_t at) {
  const Issue issue = issueOf(lanes);
  const uint32_t size = step_.bytes;
  for (LaneMask left = lanes; left != 0;) {
    const Target target = take(left);
    if (!step_.movesValues) continue;
    std::byte* data = target.region.storage.data();
    ChangedBytes changed = {};
    LaneMask altering = 0;
    for (const uint32_t lane : Lanes(target.shape.lanes)) {
      if (!payload.copyTo(data + target.offsetOf(lane), at + lane * size, size)) continue;
      changed[lane] = lowBits(size);
      altering |= ptx::laneBit(lane);
    }
    announce(issue, target, altering);
    if (!warp_.block.launch.checksValues) continue;
    for (const uint32_t lane : Lanes(target.shape.lanes))
      payload.markMemory(issue, lane, target.region, target.offsetOf(lane), at + lane * size, size);
    checkWrites(issue, target, target.shape.lanes, changed);
  }
}

}  // namespace tilegauge::gpu
