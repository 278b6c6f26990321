#include "tools/driver/correlate/correlate.h"

#include <rapidcheck/gtest.h>

#include "tests/tools/driver/programs.h"

namespace tilegauge::driver {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(RankCorrelation, IsSpearmans) {
  // The ranks differ by 1, 1, 0, 1 and 1, and 1 - 6 * 4 / (5 * 24) is 0.8.
  EXPECT_DOUBLE_EQ(*rankCorrelationOf({1, 2, 3, 4, 50}, {7, 6, 8, 100, 9}), 0.8);
  // The ranks 1.5, 1.5 and 3 against 1, 2 and 3.
  EXPECT_DOUBLE_EQ(*rankCorrelationOf({4, 4, 5}, {1, 2, 3}), std::sqrt(3) / 2);
  EXPECT_EQ(rankCorrelationOf({1, 2}, {3, 3}), std::nullopt);
  EXPECT_EQ(rankCorrelationOf({}, {}), std::nullopt);
}

RC_GTEST_PROP(RankCorrelation, SeesOnlyOrder, (const std::vector<int8_t>& some)) {
  std::vector<double> values(some.begin(), some.end());
  values.insert(values.end(), {0, 1});
  std::vector<double> falling = values;
  for (double& value : falling) value = -value * value * value;
  RC_ASSERT(rankCorrelationOf(values, values) == 1.0);
  RC_ASSERT(rankCorrelationOf(values, falling) == -1.0);
}

MeasuredPoint pointOf(const std::string& name, double measured, uint64_t cycles) {
  return {name, "source", {}, true, measured, {.cycles = cycles, .seconds = cycles * 1e-9}};
}

TEST(Suite, HoldsItsFiguresAgainstItsLimits) {
  Suite suite{.name = "s",
              .points = {pointOf("a", 100, 110), pointOf("b", 200, 100), pointOf("c", 300, 300)}};
  const Agreement found = suite.agreement();
  EXPECT_DOUBLE_EQ(found.meanErrorPercent, 20);
  EXPECT_DOUBLE_EQ(found.worstErrorPercent, 50);
  EXPECT_DOUBLE_EQ(found.biasPercent, -40.0 / 3);
  EXPECT_EQ(found.rankCorrelation, 0.5);
  suite.mostMeanError = {20};
  suite.mostWorstError = {50};
  suite.leastRankCorrelation = {0.5};
  EXPECT_TRUE(suite.passes());
  suite.mostMeanError = {19};
  suite.mostWorstError = {49};
  suite.leastRankCorrelation = {0.6};
  ASSERT_EQ(suite.judge().size(), 3);
  EXPECT_EQ(suite.judge()[1].message, "suite 's' has an error of 50.00% at 'b' where at most 49% is allowed");
  suite.points.resize(1);
  EXPECT_THAT(suite.judge().at(0).message, HasSubstr("no rank correlation"));
}

TEST(Suite, UsersTextStaysText) {
  const std::string name = "</svg>&\"\x1b";
  const std::vector<Suite> suites = {{.name = name, .points = {pointOf(name, 100, 110)}}};
  EXPECT_THAT(toSvg(suites), AllOf(HasSubstr("&lt;/svg&gt;&amp;&quot;\\x1b: +10.0%"), Not(HasSubstr(name))));
  EXPECT_THAT(toText(suites), Not(HasSubstr("\x1b")));
  EXPECT_EQ(Json::parse(toJson(suites), "").at("suites").array().at(0).at("name").string(), name);
}

class Correlate : public WithPrograms {
 protected:
  Correlate() {
    putWorkload("scale.ptx", R"("x": {"dtype": "f32", "shape": [64], "init": 1})",
                R"({"grid": [1], "block": ["${n}"], "args": [{"f32": 2}, "x", "x"]})");
  }

  /// `points` are on line 2.
  static Input fileOf(const std::string& points) {
    return {"m.json",
            R"({"suites": {"s": {"source": "me", "workload": "w.json", "variables": {"n": 32}, "points": [)"
            "\n" +
                points + "]}}}"};
  }

  static std::string refusal(const Input& input) {
    return refusalOf([&] { Correlator({input}); });
  }
};

TEST_F(Correlate, APointIsItsSuiteWithItsOwnParts) {
  const std::vector<Suite> suites = Correlator({fileOf(R"({"cycles": 1000, "machine": "v100"},
    {"rate": 8e6, "work": "n / 2", "set": {"clock_mhz": 1000}, "source": "you"},
    {"seconds": 1, "variables": {"n": 2048}}, {"seconds": 1, "workload": "add.mlir", "machine": "host"})")})
                                        .run();
  const std::vector<MeasuredPoint>& points = suites.at(0).points;
  EXPECT_EQ(points.at(0).result.machine, "v100");
  EXPECT_DOUBLE_EQ(points[0].errorPercent(), (*points[0].result.cycles - 1000.0) / 10);
  EXPECT_EQ(points.at(1).name, "clock_mhz=1000");
  EXPECT_EQ(points[1].source, "you");
  EXPECT_EQ(points[1].measured, 2e-6);
  EXPECT_EQ(points[1].estimated(), *points[1].result.cycles / 1e9);
  EXPECT_EQ(points.at(2).result.rule, "gpu.launch-limit");
  EXPECT_FALSE(points.at(3).result.isOk());
  EXPECT_EQ(suites[0].agreement().points, 2);
  EXPECT_FALSE(suites[0].passes());
}

TEST_F(Correlate, ATableIsReadAsSpreadsheetsSaveIt) {
  for (const char* table : {"name,workload,n,set.clock_mhz,seconds\n\"a,\"\"b\",w.json,32,1000,2.5e-6\n",
                            "\xef\xbb\xbfName; Workload; n; SET.CLOCK_MHZ; Seconds; Notes;\r\n;;;\r\n"
                            "a,\"b; w.json; 32; 1000; .0000025; cold;"}) {
    const MeasuredPoint point = Correlator({{"t.csv", table}}).run().at(0).points.at(0);
    EXPECT_EQ(point.name, "a,\"b");
    EXPECT_EQ(point.measured, 2.5e-6);
    EXPECT_EQ(point.estimated(), *point.result.cycles / 1e9);
  }
}

TEST_F(Correlate, WhatIsWrongWithTheFileIsRefusedAtItsLine) {
  EXPECT_THAT(refusal(fileOf("{}")), StartsWith("m.json:2:1: the point has no measurement"));
  EXPECT_THAT(refusal(fileOf(R"({"seconds": 0})")),
              StartsWith("m.json:2:13: 'seconds' is 0 where a number above 0"));
  EXPECT_THAT(refusal(fileOf(R"({"seconds": 1, "cycles": 1})")), HasSubstr("both 'seconds' and 'cycles'"));
  EXPECT_THAT(refusal(fileOf(R"({"rate": 1})")), HasSubstr("needs 'work'"));
  EXPECT_THAT(refusal(fileOf(R"({"cycles": 1, "machine": "h10"})")),
              StartsWith("m.json:2:26: unknown machine"));
  EXPECT_THAT(refusalOf([] { Correlator({fileOf(R"({"cycles": 1})")}, {.suites = {"t"}}); }),
              HasSubstr("unknown suite 't'"));
  EXPECT_THAT(refusal({"t.csv", "workload;n;seconds\n\nw.json;1;1,5\n"}),
              StartsWith("t.csv:3: 'seconds' is the string '1,5'"));
  EXPECT_THAT(refusal({"t.csv", "workload,n,seconds\nw.json,1,1,5\n"}),
              StartsWith("t.csv:2: 4 fields for 3 columns"));
  EXPECT_THAT(refusal({"t.csv", "workload,n,machne,seconds\nw.json,1,a100,1\n"}),
              HasSubstr("nothing uses the variable 'machne'"));
  EXPECT_THAT(refusal({"t.csv", "workload,seconds\n\"w.json,1\n"}),
              StartsWith("t.csv:2: a field opens a quote"));
}

}  // namespace
}  // namespace tilegauge::driver
