#include "tools/report/html/page.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "models/aie/engine/fabric/unit.h"
#include "models/gpu/engine/timing/reason.h"
#include "tools/report/html/lanes.h"
#include "tools/report/html/reasons.h"
#include "tools/report/markup.h"
#include "tools/report/svg.h"

namespace tilegauge::report {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Tile = sim::TilePlace;

/// 1000 cycles at 1 GHz: a quarter of the arithmetic's peak, at 50 FLOP for each byte.
sim::CallOutcome sampleCall(const std::string& name = "k") {
  return {.entry = name,
          .placement = name,
          .profile = {1000,
                      {{"issue", 600}, {name, 400}},
                      {{"fp32", "FLOP", 25'000, 100}, {"dram", "B", 500, 10}},
                      {{{name, 2}, 900}},
                      {{name, 1}}},
          .memory = {{name, 100, {{name, 0, 120, {name, 1}}}}},
          .assumptions = {name},
          .steps = {{"compute", name, false, 1, 0, 600, 1, 1, {name, 1}}},
          .tiles = {{{0}, "SM", 500, 120, 100}, {{1}, "SM", 0, 0, 100}}};
}

Report reportWith(const std::vector<sim::CallOutcome>& calls) {
  return {.inputs = {"w.json"}, .machine = "h100", .timing = Timing{1000, sumOf(calls), calls}};
}

size_t countIn(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Markup, EscapesAllButNumbersAndMarkup) {
  EXPECT_EQ(markup("<p>{} {} {:.1f}</p>", "<a b='\"'>&", Markup{"<br>"}, 2.0).text,
            "<p>&lt;a b=&#39;&quot;&#39;&gt;&amp; <br> 2.0</p>");
  EXPECT_EQ(escaped("\x1b\xff\xef\xbf\xbf\xef\xbf\xbd"), "\\x1b\\xff\\xef\\xbf\\xbf\xef\xbf\xbd");
}

TEST(LogAxis, HoldsItsValuesAndHasRoundTicks) {
  const LogAxis axis({1, 1e4});
  EXPECT_NEAR(axis.placeOf(100), 0.5, 1e-12);
  EXPECT_GT(axis.placeOf(1), 0);
  EXPECT_THAT(axis.ticks(), testing::ElementsAre(1, 10, 100, 1000, 10'000));
}

TEST(Page, GivesTheFiguresOfItsReport) {
  Sources sources;
  sources.add("k", "first\n\tsecond\n");
  EXPECT_THAT(toHtml(reportWith({sampleCall(), sampleCall()}), sources),
              AllOf(HasSubstr("<h1 class=\"pass\">No errors</h1>"), HasSubstr("<b>2 µs</b>"),
                    HasSubstr("call 2, k: 25 GFLOP/s, 25% of the fp32 peak; 50 FLOP for each byte of dram"),
                    HasSubstr("title=\"SM 0: 50%, 1,000 cycles\""),
                    HasSubstr("class=\"over\" title=\"SM 0: 120%, 120 B\""), HasSubstr("20 B too many"),
                    HasSubstr("<code>    second</code>"), HasSubstr("These hold 90% of the cycles")));
}

TEST(Page, FoldsTheSmallestReasonsIntoOneRow) {
  sim::CallOutcome call = {.profile = {1011, {{"issue", 1000}}}};
  for (char letter = 'a'; letter <= 'k'; ++letter) call.profile.stalls.push_back({{letter}, 1});
  EXPECT_THAT(toHtml(reportWith({call})),
              AllOf(HasSubstr("4 other reasons"), HasSubstr("h 1; i 1; j 1; k 1")));
}

TEST(Page, DoesNotCallAnUnfinishedRunAPass) {
  Report report = reportWith({sampleCall()});
  report.isPartial = true;
  EXPECT_THAT(toHtml(report), AllOf(HasSubstr("<h1 class=\"warning\">Partial"), HasSubstr("Time so far")));
  report = {.isCutShort = true};
  EXPECT_THAT(toHtml(report), HasSubstr("<h1 class=\"warning\">No verdict"));
}

TEST(Page, HasNoNumberThatIsNone) {
  sim::CallOutcome still = sampleCall();
  still.profile.usage.pop_back();
  for (const Report& report :
       {reportWith({}), reportWith({{}}), reportWith({still}), reportWith({still, {}})})
    EXPECT_THAT(toHtml(report), Not(testing::ContainsRegex("[^a-z](nan|inf)[^a-z]")));
}

TEST(Page, NamesStayText) {
  const std::string name = "<x y=\"'&\x01\xff>";
  const Location place = {name, 1, 1, name};
  Report report = reportWith({sampleCall(name)});
  report.inputs = report.settings = {name};
  report.machine = name;
  report.counters = {{name, 1}};
  report.comparisons = {{name, name, 1, 1, 1, 1, name}};
  report.verdict = {{{name, Severity::Error, name, {place}, {{name, name, place, {0}}}}}, {{name, name}}};
  Sources sources;
  sources.add(name, name + "\n" + name);
  Recording recording;
  const Sketch sketch(recording);
  recording.beginRun(1000);
  recording.beginCall(name);
  recording.add(*recording.open({name, name, Tile{0}}), {name, 0, 9, true});

  const std::string page = toHtml(report, sources, &sketch);
  EXPECT_GT(countIn(page, "&lt;x y=&quot;&#39;&amp;\\x01\\xff&gt;"), 40);
  EXPECT_THAT(page, Not(testing::AnyOf(HasSubstr("<x"), HasSubstr("\x01"), HasSubstr("\xff"))));
}

TEST(Page, MarksOnlyTheArrowsOfACycle) {
  const std::vector<Waiter> waiters = {
      {"a", "", {}, {2}}, {"bystander"}, {"b", "", {}, {3}}, {"c", "", {}, {0}}, {"d", "", {}, {0}}};
  const std::string page = toHtml({.verdict = {{{.rule = "deadlock", .waiters = waiters}}}});
  EXPECT_THAT(page, AllOf(HasSubstr(R"(class="straight down tied" title="a waits for b")"),
                          HasSubstr(R"(class="round up tied" title="c waits for a")"),
                          HasSubstr(R"(class="round up" title="d waits for a")")));
  EXPECT_EQ(countIn(page, "in a cycle"), 3);
  EXPECT_GT(page.find("bystander"), page.find("Also blocked"));
}

TEST(Page, KnowsTheReasonsOfTheModels) {
  for (const std::string_view reason : gpu::kReasonNames)
    EXPECT_NE(html::meaningOf(reason).text, "") << reason;
  for (const std::string_view reason : aie::kReasonNames)
    EXPECT_NE(html::meaningOf(reason).text, "") << reason;
}

TEST(Sketch, EachBinHoldsItsOwnCycles) {
  EXPECT_TRUE(rc::check([] {
    const sim::Cycle origin = *rc::gen::inRange(0, 50);
    Recording recording({{}, {origin}});
    const Sketch sketch(recording);
    recording.beginCall("k");
    const Recording::Track track = *recording.open({"tile", "core", Tile{0}});
    std::vector<bool> isWorking(origin);
    for (const int length :
         *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 300)))) {
      recording.add(track, {"kernel", isWorking.size(), isWorking.size() + length});
      isWorking.resize(isWorking.size() + length, true);
      isWorking.resize(isWorking.size() + length % 7, false);
    }
    std::vector<sim::Cycle> expected(Sketch::kBins);
    for (size_t cycle = origin; cycle < isWorking.size(); ++cycle) {
      if (isWorking[cycle]) ++expected.at((cycle - origin) / sketch.binWidth());
    }
    RC_ASSERT(sketch.binsOf(track).at("compute") == expected);
  }));
}

TEST(Sketch, SortsWorkByItsKindAndNotByItsName) {
  Recording recording;
  const Sketch sketch(recording);
  recording.beginCall("k");
  const Recording::Track track = *recording.open({"tile", "core", Tile{0}});
  sim::Cycle at = 0;
  for (const char* name : {"barrier", "matmul", "exchange", "repeat: 9 more trips"}) {
    recording.add(track, {name, at, at + 1});
    ++at;
  }
  recording.add(track, {.name = "load", .begin = 4, .end = 5, .bytes = 8});
  recording.add(track, {"idle", 5, 6, true});
  using testing::Key;
  EXPECT_THAT(sketch.binsOf(track),
              testing::ElementsAre(Key("compute"), Key("exchange"), Key("repeat"), Key("transfer")));
}

TEST(Sketch, KeepsThePageSmallForAnyRun) {
  constexpr sim::Cycle kLong = 1'000'000'000'000;
  Recording recording;
  const Sketch sketch(recording);
  recording.beginRun(1000);
  recording.beginCall("k");
  for (uint32_t tile = 0; tile < 1000; ++tile) {
    const std::string group = "SM " + std::to_string(tile);
    recording.add(*recording.open({group, "blocks", Tile{tile}}), {"8 blocks", 0, 4 * kLong});
    const Recording::Track track = *recording.open({group, "scheduler", Tile{tile}});
    recording.add(track, {"issue", 0, kLong});
    recording.add(track, {"barrier", kLong, 4 * kLong, true});
  }
  const std::vector<html::Lane> lanes = html::lanesOf(sketch);
  ASSERT_EQ(lanes.size(), 250);
  EXPECT_EQ(lanes[1].group, "SM 4 to SM 7");
  const std::string page = toHtml({}, Sources(), &sketch);
  EXPECT_THAT(page,
              AllOf(HasSubstr("mean of 1,000 units"), HasSubstr("SM 4 to SM 7: 75% barrier, 25% issue")));
  EXPECT_LT(page.size(), 150'000);
}

}  // namespace
}  // namespace tilegauge::report
