#pragma once

#include <cstdint>
#include <queue>
#include <tuple>
#include <vector>

#include "models/gpu/engine/timing/reason.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// Hands a grid's blocks, in order and at a limited rate, to the SM that has had room the longest.
class Dispatcher {
 public:
  struct Assignment {
    uint64_t block = 0;
    uint32_t sm = 0;
    /// Of its first instruction.
    Cycle start = 0;
  };

  explicit Dispatcher(const Spec& spec) : spec_(spec) {}

  /// Every SM has room for `blocksPerSm` from `start` on.
  void reset(uint64_t blocks, uint32_t blocksPerSm, Cycle start);
  void vacate(uint32_t sm, Cycle at);

  bool hasBlocks() const { return nextBlock_ < blocks_; }
  /// The cycle of the next assignment, or kNever.
  Cycle next() const;
  /// Makes that assignment.
  Assignment take();

 private:
  /// Since when, its place in the order of arrival, and where.
  using Vacancy = std::tuple<Cycle, uint64_t, uint32_t>;

  const Spec& spec_;
  std::priority_queue<Vacancy, std::vector<Vacancy>, std::greater<>> vacancies_;
  uint64_t arrivals_ = 0;
  uint64_t blocks_ = 0;
  uint64_t nextBlock_ = 0;
  double freeAt_ = 0;
};

}  // namespace tilegauge::gpu
