#include "sim/wait_graph.h"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace tilegauge::sim
