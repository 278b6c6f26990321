#include <rapidcheck/gtest.h>

#include <set>

#include "models/aie/spec/switches.h"
#include "tests/models/aie/spec/designs.h"

namespace tilegauge::aie::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Port dma(TileId tile, int32_t index = 0) { return {tile, Bundle::Dma, index}; }

/// Whether each route is a tree of wires that exist, from its source to its destinations, and no circuit
/// shares.
bool isSound(const Spec& spec, const std::vector<Route>& routes) {
  std::map<Port, bool> isPacketWire;
  for (const Route& route : routes) {
    std::set<TileId> reached = {route.source.tile};
    for (const Port& port : route.links) {
      const auto [wire, isNew] = isPacketWire.try_emplace(port, route.packetId.has_value());
      if (!isNew && !(wire->second && route.packetId)) return false;
      if (port.bundle == Bundle::Dma) continue;
      const Link link{port.tile, port.bundle};
      if (port.index >= wiresOf(spec, link) || !reached.insert(neighbourOf(link)).second) return false;
    }
    if (!std::ranges::all_of(route.links, [&](const Port& port) { return reached.contains(port.tile); }))
      return false;
  }
  return true;
}

TEST(Flows, FromOnePortAreOneBroadcast) {
  Sketch sketch;
  for (int32_t column = 0; column < 4; ++column) sketch.flow(dma(kMemory), dma({column, 2}));
  const std::vector<Route> routes = sketch.configured().routes;
  ASSERT_EQ(routes.size(), 1);
  EXPECT_EQ(routes[0].links.size(), 4 + 4);
  EXPECT_EQ(routes[0].hops, 5);
}

TEST(Flows, GoRoundAFullLinkOrAreRefused) {
  Sketch sketch;
  for (int32_t i = 0; i < 4; ++i) sketch.flow(dma({0, 2 + i}), dma(kMemory, i));
  EXPECT_THAT(sketch.findings("npu1_1col"), IsEmpty());
  sketch.flow(dma(kCore, 1), dma(kMemory, 4));
  EXPECT_THAT(sketch.findings("npu1_1col"),
              isOnly("5 aie.resource", "5 circuits from tile (0, 2) to tile (0, 1), where there are 4"));
  const Configuration wider = sketch.configured("npu1_2col");
  EXPECT_FALSE(wider.verdict.hasError());
  EXPECT_TRUE(isSound(specOf("npu1_2col"), wider.routes));
}

TEST(Flows, OfPacketsShareWires) {
  Sketch sketch;
  for (int32_t i = 0; i < 3; ++i) sketch.flow(dma({0, 2 + i}), dma(kMemory, i));
  for (int32_t i = 0; i < 4; ++i) sketch.flow(dma({0, 2 + i}, 1), dma(kMemory, 5), i);
  const Configuration configuration = sketch.configured("npu1_1col");
  EXPECT_FALSE(configuration.verdict.hasError());
  for (size_t i = 3; i < 7; ++i)
    EXPECT_THAT(configuration.routes[i].links, Contains(Port{kCore, Bundle::South, 3}));
}

TEST(Flows, LeaveTheWiresThatTheProgramChose) {
  Sketch sketch;
  sketch.flow(dma(kShim, 1), dma(kMemory, 1));
  sketch.flow(dma(kShim), dma(kMemory)).route = {{{kShim, Bundle::North, 0}, dma(kMemory)}};
  const std::vector<Route> routes = sketch.configured().routes;
  EXPECT_THAT(routes[0].links, ElementsAre(Port{kShim, Bundle::North, 1}, dma(kMemory, 1)));
  EXPECT_THAT(routes[1].links, ElementsAre(Port{kShim, Bundle::North, 0}, dma(kMemory)));
}

TEST(Flows, MergeOnlyAsPackets) {
  Sketch sketch;
  sketch.flow(dma(kShim), dma(kCore));
  sketch.flow(dma(kMemory), dma(kCore));
  EXPECT_THAT(sketch.findings(), isOnly("2 aie.resource", "a circuit has one source"));
  sketch.design.flows[1].packetId = 1;
  EXPECT_THAT(sketch.findings(), isOnly("2 aie.resource", "a circuit flow and a packet flow end"));
  sketch.design.flows[0].packetId = 2;
  EXPECT_THAT(sketch.findings(), IsEmpty());
}

TEST(Flows, NeedTheirPorts) {
  Sketch sketch;
  sketch.flow(dma(kShim), dma(kCore));
  EXPECT_THAT(sketch.findings("xcve2302"), isOnly("1 aie.resource", "shims of columns 2, 3, 6, 7, 10, 11"));
  sketch.design.flows[0].destinations = {{kMemory, Bundle::Core, 0}};
  EXPECT_THAT(sketch.findings(), isOnly("1 aie.resource", "has 0 such outputs"));
}

TEST(Switches, JoinOnlySomePorts) {
  using enum Bundle;
  const Spec spec = specOf("npu1");
  const auto problemOf = [&](TileId tile, Bundle from, int32_t input, Bundle to, int32_t output) {
    return problemOfConnection(spec, {tile, from, input}, {tile, to, output});
  };
  EXPECT_EQ(problemOf(kCore, South, 5, North, 0), "");
  EXPECT_EQ(problemOf(kShim, South, 3, South, 2), "");
  EXPECT_EQ(problemOf(kMemory, Trace, 0, Dma, 5), "");
  EXPECT_THAT(problemOf(kMemory, South, 5, North, 0), HasSubstr("passes through a memory tile"));
  EXPECT_THAT(problemOf(kCore, Dma, 0, Dma, 1), HasSubstr("turns back"));
  EXPECT_THAT(problemOf(kCore, Trace, 0, East, 0), HasSubstr("a trace goes south"));
  EXPECT_THAT(problemOf(kCore, North, 4, Dma, 0), HasSubstr("has 4 such inputs"));
  EXPECT_THAT(problemOf(kCore, Dma, 0, West, 0), HasSubstr("has 0 such outputs"));
  EXPECT_THAT(problemOf(kShim, Dma, 0, North, 0), HasSubstr("mux"));
}

TEST(Flows, OfAMatmulOnTheWholeArrayAreRouted) {
  Sketch sketch;
  for (int32_t column = 0; column < 8; ++column) {
    for (int32_t i = 0; i < 2; ++i) sketch.flow(dma({column, 0}, i), dma({column, 1}, i));
    sketch.flow(dma({column, 1}, 2), dma({column, 0}));
    for (int32_t row = 0; row < 4; ++row) {
      sketch.flow(dma({2 * row, 1}, 0), dma({column, 2 + row}, 0));
      sketch.flow(dma({column, 1}, 1), dma({column, 2 + row}, 1));
      sketch.flow(dma({column, 2 + row}), dma({column, 1}, 2 + row));
    }
  }
  const Configuration configuration = sketch.configured("npu2");
  EXPECT_FALSE(configuration.verdict.hasError());
  EXPECT_TRUE(isSound(specOf("npu2"), configuration.routes));
}

RC_GTEST_PROP(AnyFlowsBetweenCores, GetSoundRoutesWithEveryChannelInUse, ()) {
  static const Spec spec = specOf("npu1");
  std::vector<Port> ports(32);
  for (int32_t i = 0; i < 32; ++i) ports[i] = dma({i % 4, 2 + i / 4 % 4}, i / 16);
  std::vector<Port> left = ports;
  Sketch sketch;
  for (const Port& source : ports) {
    const Port sink = *rc::gen::elementOf(left);
    std::erase(left, sink);
    sketch.flow(source, sink,
                *rc::gen::element<std::optional<int64_t>>(std::nullopt, std::nullopt, std::nullopt, 1));
  }
  const Configuration configuration = sketch.configured();
  RC_ASSERT(!configuration.verdict.hasError());
  RC_ASSERT(isSound(spec, configuration.routes));
}

}  // namespace
}  // namespace tilegauge::aie::test
