#include "sim/crew.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <latch>
#include <stdexcept>

namespace tilegauge::sim {
namespace {

RC_GTEST_PROP(Crew, RunsEachItemOnceUpToTheOneThatEndsIt, (uint8_t items, uint8_t last)) {
  Crew crew(*rc::gen::inRange(1, 5));
  for (const uint32_t members : {3, 2}) {
    std::vector<int> runs(items);
    std::vector<uint32_t> runners(items);
    crew.share(items, members, [&](size_t item, uint32_t member) {
      ++runs[item];
      runners[item] = member;
      return item != last;
    });
    for (size_t item = 0; item < items; ++item) {
      RC_ASSERT(runs[item] == 1 || (runs[item] == 0 && item > last));
      RC_ASSERT(runners[item] < std::min(members, crew.threads()));
    }
  }
}

TEST(Crew, WorksAtOnceAndThrowsTheEarliestItemsException) {
  Crew crew(3);
  std::latch allStarted(3);
  const auto job = [&](size_t item, uint32_t) -> bool {
    allStarted.arrive_and_wait();
    throw std::runtime_error(std::to_string(item));
  };
  EXPECT_THAT([&] { crew.share(3, 3, job); }, testing::ThrowsMessage<std::runtime_error>("0"));
}

}  // namespace
}  // namespace tilegauge::sim
