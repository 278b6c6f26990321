#include "sim/kernel.h"

#include <gmock/gmock.h>

#include <stdexcept>
#include <utility>
#include <vector>

#include "isa/base/error.h"

namespace tilegauge::sim {
namespace {

using testing::ElementsAre;
using testing::Pair;

class KernelTest : public testing::Test {
 protected:
  /// An agent that logs its turns, and then does `step`.
  Kernel::Agent add(Kernel::Step step = [](Cycle) { return kNever; }) {
    const uint32_t agent = agents++;
    return kernel.add("agent" + std::to_string(agent), [this, agent, step = std::move(step)](Cycle now) {
      turns.emplace_back(now, agent);
      return step(now);
    });
  }

  Kernel kernel;
  uint32_t agents = 0;
  std::vector<std::pair<Cycle, uint32_t>> turns;
};

TEST_F(KernelTest, AgentsRunByCycleAndThenByNumber) {
  for (int i = 0; i < 3; ++i) add();
  kernel.wake(2, 5);
  kernel.wake(1, 7);
  kernel.wake(0, 5);
  kernel.run();
  EXPECT_THAT(turns, ElementsAre(Pair(5, 0), Pair(5, 2), Pair(7, 1)));
}

TEST_F(KernelTest, TheFirstAgentCanRunInCycleZero) {
  kernel.wake(add([](Cycle now) { return now < 20 ? now + 10 : kNever; }), 0);
  kernel.run();
  EXPECT_THAT(turns, ElementsAre(Pair(0, 0), Pair(10, 0), Pair(20, 0)));
}

TEST_F(KernelTest, TheEarlierOfTwoWakesStands) {
  add();
  for (Cycle at : {9, 4, 6}) kernel.wake(0, at);
  kernel.run();
  EXPECT_THAT(turns, ElementsAre(Pair(4, 0)));
}

TEST_F(KernelTest, ATurnThatHasPassedBecomesTheNext) {
  add();
  add([&](Cycle now) {
    kernel.wake(0, now);
    kernel.wake(2, 0);
    return kNever;
  });
  add();
  kernel.wake(1, 3);
  kernel.run();
  EXPECT_THAT(turns, ElementsAre(Pair(3, 1), Pair(3, 2), Pair(4, 0)));
}

TEST_F(KernelTest, AnExceptionKeepsItsTypeAndTheKernelGoesOn) {
  add([](Cycle) -> Cycle { throw InputError({}, "bad"); });
  add();
  kernel.wake(0, 1);
  kernel.wake(1, 2);
  EXPECT_THROW(kernel.run(), InputError);
  kernel.wake(1, 8);
  kernel.run();
  EXPECT_THAT(turns, ElementsAre(Pair(1, 0), Pair(8, 1)));
}

TEST_F(KernelTest, StopDropsEveryWake) {
  add([&](Cycle now) {
    kernel.stop();
    return now + 1;
  });
  add();
  kernel.wake(0, 1);
  kernel.wake(1, 1);
  kernel.run();
  kernel.run();
  EXPECT_THAT(turns, ElementsAre(Pair(1, 0)));
}

TEST_F(KernelTest, TimeEndsAtTheLastCycle) {
  kernel.wake(add([](Cycle now) { return now + 1; }), Kernel::kLastCycle);
  EXPECT_THROW(kernel.run(), Unsupported);
  EXPECT_THAT(turns, ElementsAre(Pair(Kernel::kLastCycle, 0)));
}

TEST_F(KernelTest, RefusesASecondKernelAtOnce) { EXPECT_THROW(Kernel(), std::logic_error); }

TEST(KernelLifeCycle, ManySimulationsFollowEachOtherInSilence) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  for (Cycle at = 100; at > 0; --at) {
    Kernel kernel;
    kernel.wake(kernel.add("agent", [](Cycle) { return kNever; }), at);
    if (at % 10 == 0) continue;
    kernel.run();
    EXPECT_EQ(kernel.now(), at);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace tilegauge::sim
