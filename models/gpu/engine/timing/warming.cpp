// The part of an SM that tells the host what it is about to use. All SMs take turns, so each finds its state
// out of the host's cache. Each stage asks for what the next one needs to find its addresses.
#include <array>
#include <span>

#include "models/gpu/engine/timing/multiprocessor.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

void Multiprocessor::warm(Cycle until) {
  std::array<uint8_t, kSchedulersPerSm * kMaxWarpsPerScheduler> indices;
  size_t count = 0;
  const size_t scoreboards = launch_.plan->code->scoreboards;
  for (uint32_t unit = 0; unit < kSchedulersPerSm; ++unit) {
    for (const uint32_t slot : ptx::Lanes(schedulers_[unit].slotsBefore(until))) {
      const uint32_t index = indices[count++] = slot * kSchedulersPerSm + unit;
      sim::warm(&warps_[index], sizeof(Warp));
      __builtin_prefetch(&scoreboards_[index * scoreboards]);
    }
  }
  constexpr size_t kMostBlockBytes = 512;
  sim::warm(blocks_, kMostBlockBytes);
  loadStore_.warm();

  const std::span due(indices.data(), count);
  for (const uint32_t index : due) {
    warps_[index].cursor.warm();
    __builtin_prefetch(blockOf(index).source);
  }
  for (const uint32_t index : due) blockOf(index).source->warm(index - blockOf(index).firstWarp);
  for (const uint32_t index : due) warmTags(warps_[index]);
}

void Multiprocessor::warmTags(const Warp& warp) const {
  // More would be gone again before their turn.
  constexpr size_t kMostLines = 6;
  if (warp.cursor.allLines().size() <= kMostLines) loadStore_.warmBuckets(warp.cursor.allLines());
}

}  // namespace tilegauge::gpu
