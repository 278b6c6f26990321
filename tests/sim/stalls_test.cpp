#include "sim/stalls.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <numeric>

namespace tilegauge::sim {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Apportion, TheLargestRemaindersGetTheCyclesLeftOver) {
  EXPECT_THAT(apportion(std::vector<uint64_t>{1, 2, 4}, 10), ElementsAre(1, 3, 6));
  EXPECT_THAT(apportion(std::vector<uint64_t>{1, 1, 1}, 4), ElementsAre(2, 1, 1));
  EXPECT_THAT(apportion(std::vector<uint64_t>{0, 0}, 4), ElementsAre(0, 0));
}

RC_GTEST_PROP(Apportion, SharesSumToTheTotal, (std::vector<uint64_t> weights, uint64_t total)) {
  weights.push_back(1);
  weights.push_back(0);
  const std::vector<Cycle> shares = apportion(weights, total);
  RC_ASSERT(std::accumulate(shares.begin(), shares.end(), Cycle{0}) == total);
  RC_ASSERT(shares.back() == 0U);
}

constexpr std::array<std::string_view, 3> kReasons = {"issue", "barrier", "memory"};

TEST(AverageStalls, WhatNoUnitWasChargedForIsTheRest) {
  EXPECT_THAT(averageStalls(kReasons, std::vector<uint64_t>{40, 0, 200}, "idle", 4, 100),
              ElementsAre(FieldsAre("memory", 50), FieldsAre("idle", 40), FieldsAre("issue", 10)));
}

TEST(AverageStalls, ACycleChargedTwiceIsAFault) {
  EXPECT_THAT(averageStalls(kReasons, std::vector<uint64_t>{400, 0, 0}, "idle", 4, 100), testing::SizeIs(1));
  EXPECT_THROW(averageStalls(kReasons, std::vector<uint64_t>{400, 1, 0}, "idle", 4, 100), std::logic_error);
}

}  // namespace
}  // namespace tilegauge::sim
