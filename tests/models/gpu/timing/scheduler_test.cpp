#include "models/gpu/engine/timing/scheduler.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <optional>

namespace tilegauge::gpu {
namespace {

TEST(Scheduler, StaysWithAWarpAndThenTakesTheOldest) {
  Scheduler scheduler;
  scheduler.reset(100);
  EXPECT_EQ(scheduler.next(), kNever);
  for (uint32_t slot : {7, 2, 5}) scheduler.admit(slot);
  scheduler.offer(7, 101, Pipe::None);
  scheduler.offer(2, 101, Pipe::None);
  scheduler.offer(5, 0, Pipe::None);

  std::vector<std::pair<Cycle, uint32_t>> issues;
  for (Cycle readyAt : {101, 200, 200, 200}) {
    issues.emplace_back(scheduler.next(), scheduler.choice());
    scheduler.issue(Pipe::None, 0);
    scheduler.offer(issues.back().second, readyAt, Pipe::None);
  }
  using testing::Pair;
  EXPECT_THAT(issues, testing::ElementsAre(Pair(100, 5), Pair(101, 5), Pair(102, 7), Pair(103, 2)));
}

// The vector arithmetic against a plain scan, with waits on both sides of the range that it holds exactly.
RC_GTEST_PROP(Scheduler, IssuesAtTheFirstCycleThatAnyWarpCan, ()) {
  struct Warp {
    Cycle readyAt;
    Pipe pipe;
  };
  const auto delay = rc::gen::element<Cycle>(0, 1, 2, 5, 300, 700, 2046, 2047, 3'000'000, 9'000'000'000);
  std::array<std::optional<Warp>, kMaxWarpsPerScheduler> warps;
  std::array<Cycle, kPipes> pipeFreeAt = {};
  Cycle freeAt = 0;
  Scheduler scheduler;
  scheduler.reset(0);
  const auto earliest = [&](const std::optional<Warp>& warp) {
    return warp ? std::max({freeAt, warp->readyAt, pipeFreeAt[static_cast<size_t>(warp->pipe)]}) : kNever;
  };

  for (int step = 0; step < 20; ++step) {
    for (int offers = 0; offers < 2; ++offers) {
      const uint32_t slot = *rc::gen::inRange(0U, kMaxWarpsPerScheduler);
      warps[slot] = Warp{freeAt + *delay, *rc::gen::element(Pipe::Fp32, Pipe::Integer, Pipe::Memory)};
      scheduler.offer(slot, warps[slot]->readyAt, warps[slot]->pipe);
    }
    const Cycle now = scheduler.next();
    const uint32_t slot = scheduler.choice();
    RC_ASSERT(now == earliest(warps[slot]));
    RC_ASSERT(now == earliest(std::ranges::min(warps, {}, earliest)));
    const Pipe pipe = warps[slot]->pipe;
    freeAt = now + 1;
    pipeFreeAt[static_cast<size_t>(pipe)] = now + *delay;
    scheduler.issue(pipe, pipeFreeAt[static_cast<size_t>(pipe)]);
    warps[slot].reset();
    scheduler.withdraw(slot);
  }
}

}  // namespace
}  // namespace tilegauge::gpu
