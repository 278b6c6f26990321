#include "sim/wait_graph.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "sim/waiters.h"

namespace tilegauge::sim {
namespace {

WaitGraph threeInAChain() {
  WaitGraph graph;
  uint32_t line = 0;
  for (const char* who : {"c", "a", "b"}) graph.add({who, "waiting", {{"f", ++line}}});
  graph.link(1, 2);
  graph.link(2, 0);
  return graph;
}

TEST(WaitGraph, FollowsAChainFromItsHead) {
  EXPECT_EQ(threeInAChain().explain().message,
            "nothing can move: a waiting; that needs b waiting; that needs c waiting");
}

TEST(WaitGraph, PrefersACycleAndStillLocatesTheRest) {
  WaitGraph graph = threeInAChain();
  graph.link(0, 2);
  const Finding finding = graph.explain();
  EXPECT_EQ(finding.message, "nothing can move: c waiting; that needs b waiting; that needs c again");
  ASSERT_EQ(finding.locations.size(), 3U);
  EXPECT_EQ(finding.locations[2].note, "a waiting");
}

TEST(WaitGraph, TellsAVictimTheCauseFirst) {
  WaitGraph graph = threeInAChain();
  graph.link(2, 1);
  for (const char* who : {"d", "e"}) graph.add({who, "idle", {{"f", 9}}});
  const Finding finding = graph.explainFor(1);
  EXPECT_EQ(finding.message, "c waiting; so b waiting; so a waiting");
  ASSERT_EQ(finding.locations.size(), 4U);
  EXPECT_EQ(finding.locations[3].note, "meanwhile d idle, like 1 more");
}

TEST(WaitGraph, BlamesTheCycleThatWaitsForNobodyElse) {
  WaitGraph graph = threeInAChain();
  graph.link(2, 1);
  graph.link(0, graph.add({"d", "waiting", {{"f", 4}}}));
  graph.link(3, 0);
  EXPECT_EQ(graph.explainFor(1).message, "c waiting; it waits for d, which waits for c");
}

using testing::ElementsAre;

/// Whether some waiters are left once all that wait for nobody are taken away, again and again.
bool hasCycle(std::vector<Waiter> waiters) {
  for (size_t round = 0; round < waiters.size(); ++round) {
    for (Waiter& waiter : waiters)
      std::erase_if(waiter.waitsFor, [&](size_t other) {
        return &waiters.at(other) != &waiter && waiters[other].waitsFor.empty();
      });
  }
  return std::ranges::any_of(waiters, [](const Waiter& waiter) { return !waiter.waitsFor.empty(); });
}

TEST(WaitGraph, ListsItsWaitersInTheOrderOfTheMessage) {
  const std::vector<Waiter> waiters = threeInAChain().explainFor(1).waiters;
  ASSERT_EQ(waiters.size(), 3U);
  EXPECT_EQ(waiters[0].who + waiters[1].who + waiters[2].who, "cba");
  EXPECT_THAT(waiters[0].waitsFor, ElementsAre());
  EXPECT_THAT(waiters[2].waitsFor, ElementsAre(1));
}

TEST(WaitGraph, AThousandAlikeShareAWaiterAtTheirSourceLine) {
  WaitGraph graph;
  const size_t holder = graph.add({"holder", "spinning", {{"k.ptx", 9}}});
  for (int i = 0; i < 1000; ++i) {
    const std::vector<Location> places = {{"k.ptx", 40}, {"k.cu", 4}, {"k.ptx", 2, 0, "declared here"}};
    graph.link(graph.add({"warp " + std::to_string(i), "at a barrier", places}), holder);
  }
  const std::vector<Waiter> waiters = graph.explain().waiters;
  ASSERT_EQ(waiters.size(), 3U);
  EXPECT_EQ(waiters[2].who, "warp 1, and 998 more at this place");
  EXPECT_EQ(toString(waiters[2].location), "k.cu:4");
  EXPECT_THAT(waiters[2].waitsFor, ElementsAre(1));
}

TEST(WaitGraph, HasFewWaitersAndACycleOnlyWhereThePartiesDo) {
  EXPECT_TRUE(rc::check([] {
    const auto below = [](uint32_t end) { return *rc::gen::resize(100, rc::gen::inRange(0U, end)); };
    const uint32_t count = 2 + below(60);
    const uint32_t lines = 1 + below(40);
    const bool isRing = below(2) == 0;
    WaitGraph graph;
    for (uint32_t i = 0; i < count; ++i) {
      graph.add({"party", "waiting", {{"f", 1 + below(lines)}}});
      if (i > 0) graph.link(i, isRing ? i - 1 : below(i));
    }
    if (isRing) graph.link(0, count - 1);
    for (const Finding& finding : {graph.explain(), graph.explainFor(count - 1)}) {
      RC_ASSERT(finding.waiters.size() <= kMostWaiters);
      RC_ASSERT(hasCycle(finding.waiters) == isRing);
    }
  }));
}

}  // namespace
}  // namespace tilegauge::sim
