#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "isa/base/json.h"
#include "tests/support/scratch.h"
#include "tools/report/trace/trace_writer.h"

namespace tilegauge::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Tile = sim::TilePlace;

class Traced {
 public:
  explicit Traced(Selection selection = {}, double clockMhz = 1000, uint64_t mostBytes = kMostTraceBytes)
      : recording(std::move(selection)),
        writer(recording, [this](std::string_view piece) { text += piece; }, mostBytes) {
    recording.beginRun(clockMhz);
    recording.beginCall("first");
  }

  Recording::Track open(uint32_t tile) {
    return *recording.open({"SM " + std::to_string(tile), "core", Tile{tile}});
  }

  std::vector<Json> eventsOf(const std::string& key, const std::string& value, const Report& report = {}) {
    if (!json) {
      writer.finish(report);
      json = Json::parse(text, "trace");
    }
    std::vector<Json> events;
    for (const Json& event : json->at("traceEvents").array()) {
      if (event.find(key) && event.at(key).string() == value) events.push_back(event);
    }
    return events;
  }

  /// "name first+cycles".
  std::vector<std::string> slicesOf(const std::string& category) {
    std::vector<std::string> slices;
    for (const Json& event : eventsOf("cat", category)) {
      const auto countOf = [&](const char* key) {
        return std::to_string(std::llround(event.at("args").at(key).number()));
      };
      slices.push_back(event.at("name").string() + " " + countOf("cycle") + "+" + countOf("cycles"));
    }
    return slices;
  }

  std::string text;
  Recording recording;
  TraceWriter writer;
  std::optional<Json> json;
};

TEST(Selection, TakesNumbersRangesAndPlacesInAnArray) {
  const auto holds = [](const char* list, Tile tile) {
    return std::ranges::any_of(parseTiles(list), [&](const TileRange& range) { return range.holds(tile); });
  };
  EXPECT_TRUE(holds("0, 4-7", {7}));
  EXPECT_FALSE(holds("0, 4-7", {3}));
  EXPECT_TRUE(holds("1", {1, 5}));
  EXPECT_TRUE(holds("9,0-1:2-3", {1, 3}));
  EXPECT_FALSE(holds("0-1:2-3", {1, 4}));
  EXPECT_FALSE(holds("0:0", {0}));
  EXPECT_TRUE(holds("(0, 2), (1,3)", {1, 3}));
  EXPECT_FALSE(holds("(0, 2)", {2, 0}));
  EXPECT_EQ(describe({parseTiles("0,4-7"), parseCycles("1,000:")}),
            "tiles 0, 4-7 and cycles 1,000 to the end");
  EXPECT_EQ(describe({{}, parseCycles(":50")}), "cycles 0 to 50");
}

TEST(Selection, RefusesWhatItCannotRead) {
  for (const char* list : {"", "1,", "a", "-1", "1-", "1:2:3", "(1,2", "1.5", "4294967296"})
    EXPECT_THAT(refusalOf([&] { parseTiles(list); }), HasSubstr("where a tile is needed")) << list;
  EXPECT_THAT(refusalOf([] { parseTiles("7-4"); }), HasSubstr("'7-4' runs backwards"));
  for (const char* range : {"5", "1-2", "1e3:", "-1:4", "1,5:20", "1:2:3", "18446744073709551616:"})
    EXPECT_THAT(refusalOf([&] { parseCycles(range); }), HasSubstr("where FROM:TO is needed")) << range;
  EXPECT_THAT(refusalOf([] { parseCycles("9:9"); }), HasSubstr("holds no cycle"));
}

TEST(Trace, LaysCallsEndToEndAndCutsThemToTheWindow) {
  Traced traced({{}, {50, 130}});
  const Location place = {"k.cu", 7, 2};
  traced.recording.add(traced.open(0), {"early", 0, 50});
  traced.recording.add(traced.open(0), {"across", 50, 90, false, &place, 64});
  traced.recording.endCall(100);
  traced.recording.beginCall("second");
  EXPECT_EQ(traced.recording.chosenCycles().begin, 0);
  EXPECT_EQ(traced.recording.chosenCycles().end, 30);
  // A fault ends this call, so nothing tells its length.
  traced.recording.add(traced.open(0), {"barrier", 10, 70, true});

  EXPECT_THAT(traced.slicesOf("work"), ElementsAre("across 50+40"));
  EXPECT_THAT(traced.slicesOf("stall"), ElementsAre("barrier 110+20"));
  EXPECT_THAT(traced.slicesOf("call"), ElementsAre("first 50+50", "second 100+30"));
  const Json work = traced.eventsOf("cat", "work").at(0);
  EXPECT_EQ(work.at("ts").number(), 0.05);
  EXPECT_EQ(work.at("args").at("source").string(), "k.cu:7:2");
  EXPECT_EQ(work.at("args").at("bytes").number(), 64);
  EXPECT_EQ(traced.json->at("otherData").at("cycles").number(), 170);
}

TEST(Trace, SlicesStayApartWhetherAReaderRoundsTruncatesOrAdds) {
  EXPECT_TRUE(rc::check([] {
    const double clockMhz = *rc::gen::element(600.0, 1000.0, 1330.0, 1980.0, 5000.0);
    Traced traced({}, clockMhz);
    sim::Cycle at = *rc::gen::element<sim::Cycle>(0, 1'000, 1'000'000'000'000);
    for (const int length : *rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 9))) {
      traced.recording.add(traced.open(0), {"work", at, at + length});
      at += length;
    }
    const std::vector<Json> events = traced.eventsOf("cat", "work");
    for (size_t i = 1; i < events.size(); ++i) {
      const double begin = events[i - 1].at("ts").number();
      const double length = events[i - 1].at("dur").number();
      const double next = events[i].at("ts").number();
      RC_ASSERT(begin + length <= next);
      RC_ASSERT(std::trunc(begin * 1000) + std::trunc(length * 1000) <= std::trunc(next * 1000));
      RC_ASSERT(std::round(begin * 1000) + std::round(length * 1000) == std::round(next * 1000));
      RC_ASSERT(std::abs(next - events[i].at("args").at("cycle").number() / clockMhz) <= 0.000501);
    }
  }));
}

TEST(Trace, SortsGroupsByTileAndLeavesOutEmptyTracks) {
  Traced traced;
  for (const uint32_t tile : {10, 2}) traced.recording.add(traced.open(tile), {"work", 0, 1});
  traced.open(5);
  traced.recording.add(*traced.recording.open({"controller", "sequence"}), {"work", 0, 1});
  const std::vector<Json> names = traced.eventsOf("name", "process_name", {.inputs = {"w.json"}});
  const std::vector<Json> ranks = traced.eventsOf("name", "process_sort_index");
  std::map<double, std::string> sorted;
  for (size_t i = 0; i < names.size(); ++i)
    sorted[ranks.at(i).at("args").at("sort_index").number()] = names[i].at("args").at("name").string();
  using testing::_;
  using testing::Pair;
  EXPECT_THAT(sorted,
              ElementsAre(Pair(_, "run w.json"), Pair(_, "controller"), Pair(_, "SM 2"), Pair(_, "SM 10")));
}

TEST(Trace, TellsWhatASelectionDidNotMatch) {
  Recording recording({parseTiles("1,200"), {500, 600}});
  EXPECT_THAT(recording.warnings(), ElementsAre(HasSubstr("no cycle of a machine was simulated")));
  recording.beginCall("k");
  EXPECT_FALSE(recording.open({"SM 0", "core", Tile{0}}));
  EXPECT_TRUE(recording.open({"SM 1", "core", Tile{1}}));
  recording.endCall(400);
  EXPECT_THAT(recording.warnings(),
              ElementsAre("'200' matches no tile that the run uses; those go from 0 to 1",
                          "the timeline is empty, as it starts at cycle 500 and the run has 400 cycles"));

  Traced idle({{}, {10, 20}});
  idle.recording.add(idle.open(0), {"work", 30, 40});
  EXPECT_THAT(idle.recording.warnings(), ElementsAre("no tile does anything in cycles 10 to 20"));
}

TEST(Trace, StreamsAndEndsWholeAtItsLimit) {
  constexpr uint64_t kLimit = 200'000;
  Traced traced({}, 1000, kLimit);
  for (sim::Cycle cycle = 0; cycle < 5000; ++cycle)
    traced.recording.add(traced.open(0), {"work", cycle, cycle + 1});
  EXPECT_GT(traced.text.size(), kLimit / 2);

  const size_t kept = traced.eventsOf("cat", "work").size();
  EXPECT_LT(traced.text.size(), kLimit + 2000);
  EXPECT_EQ(traced.json->at("otherData").at("cut_short_at_cycle").number(), kept);
  EXPECT_EQ(traced.eventsOf("name", "cut short").at(0).at("args").at("message").string(),
            traced.writer.warning());
  EXPECT_THAT(*traced.writer.warning(), HasSubstr("its limit of 200 kB: it is whole up to cycle"));
}

TEST(Trace, AFailureToWriteWaitsForTheEndOfTheRun) {
  Recording recording;
  int writes = 0;
  TraceWriter writer(recording, [&](std::string_view) {
    ++writes;
    throw InputError({"t.json"}, "cannot write");
  });
  recording.beginRun(1000);
  recording.beginCall("k");
  const Recording::Track track = *recording.open({"SM 0", "core"});
  for (sim::Cycle cycle = 0; cycle < 3000; ++cycle) recording.add(track, {"work", cycle, cycle + 1});
  EXPECT_EQ(refusalOf([&] { writer.finish({}); }), "t.json: cannot write");
  EXPECT_EQ(writes, 1);
}

TEST(Trace, NamesStayText) {
  const std::string name = "\"}]\\\n\x1b\xff\xc3\xa9";
  const std::string shown = "\"}]\\\\x0a\\x1b\\xff\xc3\xa9";
  Traced traced;
  const Location place = {name};
  traced.recording.add(*traced.recording.open({name, name}), {name, 0, 1, false, &place});
  const Report report = {.inputs = {name}, .verdict = {{{"deadlock", Severity::Error, name, {place}}}}};
  EXPECT_EQ(traced.eventsOf("name", shown, report).at(0).at("args").at("source").string(), shown);
  EXPECT_EQ(traced.eventsOf("name", "deadlock").at(0).at("args").at("message").string(), shown);
  EXPECT_EQ(traced.eventsOf("name", "thread_name").back().at("args").at("name").string(), shown);
}

}  // namespace
}  // namespace tilegauge::report
