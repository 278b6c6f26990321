#include <gmock/gmock.h>

#include <map>
#include <set>

#include "isa/base/error.h"
#include "isa/ipu/explicit_moves.h"
#include "isa/ipu/moves.h"
#include "tests/isa/ipu/test_graph.h"

namespace tilegauge::ipu {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// By the definition: each tile packs its intervals in their order.
std::map<int64_t, std::pair<Tile, int64_t>> addressesOf(const Variable& variable) {
  const int64_t alignment = std::max(1, variable.intervalAlignment / 4);
  std::map<Tile, int64_t> ends;
  std::map<int64_t, std::pair<Tile, int64_t>> addresses;
  for (const auto [tile, begin, end] : variable.mapping) {
    while (ends[tile] % alignment != 0) ++ends[tile];
    for (int64_t element = begin; element < end; ++element) addresses[element] = {tile, ends[tile]++};
  }
  return addresses;
}

Finding onlyFindingOf(const TestGraph& builder) {
  const Verdict verdict = checkGraph(builder.graph);
  EXPECT_EQ(verdict.findings.size(), 1);
  return verdict.findings.at(0);
}

TEST(IpuViews, MoveEachElementToItsCounterpart) {
  EXPECT_TRUE(rc::check([] {
    TestGraph b;
    const int64_t count = between(1, 24);
    const View from = {b.variable(anyMapping()), anyView(count, between(0, 1) == 0)};
    const View to = {b.variable(anyMapping()), anyView(count, true)};
    b.graph.variables[1].intervalAlignment = 1 << between(0, 4);
    const auto sources = addressesOf(b.graph.variables[0]);
    const auto targets = addressesOf(b.graph.variables[1]);

    using Addresses = std::multiset<std::pair<std::pair<Tile, int64_t>, std::pair<Tile, int64_t>>>;
    Addresses expected;
    const std::vector<int64_t> read = enumerate(from.elements);
    const std::vector<int64_t> written = enumerate(to.elements);
    for (int64_t i = 0; i < count; ++i) expected.insert({sources.at(read[i]), targets.at(written[i])});
    Addresses found;
    const Layouts layouts = layoutsOf(b.graph);
    ViewWalker(layouts).forEachMove(from, to, [&](const Move& move) {
      for (int64_t i = 0; i < move.elements(); ++i) {
        const int64_t row = i / move.length;
        found.insert({{move.from.tile, move.from.offset + row * move.fromStride + i % move.length},
                      {move.to.tile, move.to.offset + row * move.toStride + i % move.length}});
      }
    });
    RC_ASSERT(found == expected);

    const auto [tile, start] = sources.at(read[0]);
    bool isDense = true;
    for (int64_t i = 0; i < count; ++i) isDense &= sources.at(read[i]) == std::pair(tile, start + i);
    RC_ASSERT(ViewWalker(layouts).storageOf(from).isDense == isDense);
  }));
}

TEST(IpuViews, TransposeInOneMoveForEachRow) {
  constexpr int64_t kSide = 1024;
  TestGraph b;
  std::vector<Interval> rows(kSide);
  for (Tile row = 0; row < kSide; ++row) rows[row] = {row, row * kSide, (row + 1) * kSide};
  const View columns = {b.variable(rows), {0, {{kSide, 1}, {kSide, kSide}}}};
  const View target = b.all(b.onTile(0, kSide * kSide));
  int64_t moves = 0;
  const Layouts layouts = layoutsOf(b.graph);
  ViewWalker(layouts).forEachMove(columns, target, [&](const Move&) { ++moves; });
  EXPECT_EQ(moves, kSide);
}

TEST(IpuGraphRules, FindAWriteThatRepeatsAnElement) {
  EXPECT_TRUE(rc::check([] {
    TestGraph b;
    const int64_t count = between(1, 24);
    const View to = {b.variable(anyMapping()), anyView(count, false)};
    b.add(b.copy(b.all(b.host("x", count)), to));
    const std::vector<int64_t> written = enumerate(to.elements);
    const bool repeats = std::ssize(std::set(written.begin(), written.end())) < count;
    RC_ASSERT(rulesOf(checkGraph(b.graph)) == std::vector<std::string>(repeats ? 1 : 0, "ipu.aliased-write"));
  }));
}

TEST(IpuGraphRules, FindExactlyTheConflictsOfAStep) {
  EXPECT_TRUE(rc::check([] {
    TestGraph b;
    const uint32_t shared = b.variable(anyMapping());
    const bool isCopy = between(0, 1) == 0;
    ComputeSet set;
    Copy copy;
    std::multimap<int64_t, int64_t> reads;
    std::multimap<int64_t, int64_t> writes;
    for (int64_t owner = between(1, 3); owner > 0; --owner) {
      const int64_t count = between(1, 10);
      const View from = {shared, anyView(count, false)};
      const View to = {shared, anyView(count, true)};
      copy.pairs.push_back({from, to});
      set.vertices.push_back(b.vertex("neg", 0, {from, to}));
      for (const int64_t element : enumerate(from.elements)) reads.emplace(element, owner);
      for (const int64_t element : enumerate(to.elements)) writes.emplace(element, owner);
    }
    b.add(isCopy ? b.step(copy) : b.step(set));
    bool conflicts = false;
    for (const auto& [element, writer] : writes) {
      conflicts |= writes.count(element) > 1;
      for (const auto& [read, reader] : reads) conflicts |= read == element && (isCopy || reader != writer);
    }
    const std::vector<std::string> rules = rulesOf(checkGraph(b.graph));
    RC_ASSERT(rules == std::vector<std::string>(rules.size(), "data-race"));
    RC_ASSERT(rules.empty() == !conflicts);
  }));
}

TEST(IpuGraphRules, NameBothVerticesAndTheirOverlap) {
  TestGraph b;
  const uint32_t in = b.onTile(0, 4);
  const uint32_t out = b.onTile(0, 8);
  const Vertex first = b.vertex("neg", 0, {b.all(in), b.slice(out, 0, 4)});
  const Vertex second = b.vertex("abs", 1, {b.all(in), b.slice(out, 2, 6)});
  b.add(b.step(ComputeSet{{first, second}}));
  const Finding finding = onlyFindingOf(b);
  EXPECT_THAT(finding.message,
              HasSubstr("abs on tile 1 writes elements 2 to 3 of v1, which neg on tile 0 writes"));
  EXPECT_THAT(linesOf(finding), ElementsAre(b.lineOf(second), b.lineOf(first)));
}

TEST(IpuGraphRules, NeedATileOnlyForWhatIsUsed) {
  TestGraph b;
  const uint32_t v = b.variable({{0, 0, 2}, {1, 4, 6}}, ElementType::I32, 8);
  b.add(b.copy(b.all(b.host("x", 4)), {v, {0, {{2, 4}, {2, 1}}}}));
  EXPECT_THAT(checkGraph(b.graph).findings, IsEmpty());
  const uint32_t line = b.add(b.copy(b.slice(v, 4, 7), b.all(b.host("y", 3))));
  const Finding finding = onlyFindingOf(b);
  EXPECT_EQ(finding.rule, "ipu.tile-mapping");
  EXPECT_THAT(finding.message, HasSubstr("no tile for [2, 4), [6, 8), and a copy reads element 6 of v0"));
  EXPECT_THAT(linesOf(finding), ElementsAre(b.lineOf(v), line));
}

TEST(IpuGraphRules, RefuseWrongMappings) {
  for (const auto& [interval, message] : std::vector<std::pair<Interval, std::string>>{
           {{1, 3, 8}, "both tile 0 and tile 1 are given element 3 of v0"},
           {{-1, 4, 8}, "mapped to tile -1"},
           {{1, 4, 9}, "[4, 9) is no interval"},
           {{1, 8, 4}, "[8, 4) is no interval"}}) {
    TestGraph b;
    b.variable({{0, 0, 4}}, ElementType::I32, 8);
    b.graph.variables[0].mapping.push_back(interval);
    const Finding finding = onlyFindingOf(b);
    EXPECT_EQ(finding.rule, "ipu.tile-mapping");
    EXPECT_THAT(finding.message, HasSubstr(message));
  }
}

TEST(IpuGraphRules, RefuseWrongViews) {
  const auto ruleOf = [](const View& from, const View& to) {
    TestGraph b;
    b.onTile(0, 4);
    b.constant(0, {1, 2, 3, 4});
    b.add(b.copy(from, to));
    return onlyFindingOf(b).rule;
  };
  EXPECT_EQ(ruleOf(TestGraph::slice(1, 1, 5), TestGraph::slice(0, 0, 4)), "out-of-bounds");
  EXPECT_EQ(ruleOf({1, {2, {{4, -1}}}}, TestGraph::slice(0, 0, 4)), "out-of-bounds");
  EXPECT_EQ(ruleOf(TestGraph::slice(0, 0, 4), TestGraph::slice(1, 0, 4)), "ipu.aliased-write");
  EXPECT_EQ(ruleOf(TestGraph::slice(1, 0, 3), TestGraph::slice(0, 0, 4)), "invalid-ir");
  EXPECT_THROW(ruleOf({1, {0, {{kMostElements + 1, 0}}}}, TestGraph::slice(0, 0, 4)), Unsupported);
}

TEST(IpuGraphRules, RefuseAnAlignmentThatNoTileOffers) {
  TestGraph b;
  b.add(b.fill(b.onTile(0, 4)));
  b.graph.codelets[0].fields[0].alignment = 12;
  EXPECT_EQ(onlyFindingOf(b).rule, "misaligned");
}

std::vector<std::string> causesOf(Graph graph) {
  makeMovesExplicit(graph);
  EXPECT_FALSE(hasImplicitMoves(graph, layoutsOf(graph)));
  EXPECT_THAT(checkGraph(graph).findings, IsEmpty());
  std::vector<std::string> causes;
  for (const Step& step : graph.steps) {
    if (const auto* copy = std::get_if<Copy>(&step.action)) causes.push_back(copy->cause);
  }
  return causes;
}

TEST(IpuExplicitMoves, SayWhyAFieldMoves) {
  const auto causesFor = [](const View& input, const std::string& name = "copy") {
    TestGraph b;
    b.variable({{0, 0, 2}, {0, 8, 10}, {0, 2, 8}, {1, 10, 12}});
    b.host("x", 4);
    b.add(b.compute(b.vertex(name, 0, {input, b.all(b.onTile(0, 4))})));
    return causesOf(b.graph);
  };
  EXPECT_THAT(causesFor({0, {0, {{2, 8}, {2, 1}}}}), IsEmpty());
  EXPECT_THAT(causesFor(TestGraph::slice(0, 8, 12)), ElementsAre("input 1 of copy is on another tile"));
  EXPECT_THAT(causesFor(TestGraph::slice(0, 0, 4)), ElementsAre("input 1 of copy is not contiguous"));
  EXPECT_THAT(causesFor(TestGraph::slice(0, 3, 7)), ElementsAre("input 1 of copy is not aligned"));
  EXPECT_THAT(causesFor({0, {0, {{4, 0}}}}), ElementsAre("input 1 of copy is a broadcast"));
  EXPECT_THAT(causesFor(TestGraph::slice(1, 0, 4)), ElementsAre("input 1 of copy is on the host"));
  EXPECT_THAT(causesFor(TestGraph::slice(2, 0, 4), "neg"), IsEmpty());
  EXPECT_THAT(causesFor(TestGraph::slice(2, 0, 4), "cumsum"),
              ElementsAre("input 1 of cumsum overlaps an output"));
}

TEST(IpuExplicitMoves, FetchAViewOnceForEachTile) {
  TestGraph b;
  const uint32_t remote = b.onTile(3, 4);
  ComputeSet set;
  for (const Tile tile : {0, 0, 1})
    set.vertices.push_back(b.vertex("neg", tile, {b.all(remote), b.all(b.onTile(tile, 4))}));
  b.add(b.step(set));
  makeMovesExplicit(b.graph);
  ASSERT_EQ(b.graph.steps.size(), 2);
  const Copy& copy = std::get<Copy>(b.graph.steps[0].action);
  EXPECT_EQ(copy.pairs.size(), 2);
  EXPECT_THAT(copy.reasons, Contains(testing::Field(&Copy::Reason::location, set.vertices[2].location)));
}

}  // namespace
}  // namespace tilegauge::ipu
