#include "models/gpu/engine/timing/dispatcher.h"

#include <algorithm>

namespace tilegauge::gpu {

void Dispatcher::reset(uint64_t blocks, uint32_t blocksPerSm, Cycle start) {
  vacancies_ = {};
  blocks_ = blocks;
  nextBlock_ = 0;
  freeAt_ = 0;
  const uint64_t places = std::min(blocks, uint64_t{blocksPerSm} * spec_.smCount);
  for (uint64_t place = 0; place < places; ++place) vacate(place % spec_.smCount, start);
}

void Dispatcher::vacate(uint32_t sm, Cycle at) {
  if (hasBlocks()) vacancies_.emplace(at, arrivals_++, sm);
}

Cycle Dispatcher::next() const {
  if (!hasBlocks() || vacancies_.empty()) return kNever;
  return std::max(std::get<0>(vacancies_.top()), static_cast<Cycle>(freeAt_));
}

Dispatcher::Assignment Dispatcher::take() {
  const Cycle now = next();
  const uint32_t sm = std::get<2>(vacancies_.top());
  vacancies_.pop();
  freeAt_ = std::max(freeAt_, static_cast<double>(now)) + spec_.dispatchInterval;
  return {nextBlock_++, sm, now + spec_.dispatchLatency};
}

}  // namespace tilegauge::gpu
