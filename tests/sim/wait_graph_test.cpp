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

}  // namespace
}  // namespace tilegauge::sim
