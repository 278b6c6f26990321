#include <rapidcheck.h>

#include <csignal>

#include "isa/base/machine_file.h"
#include "tests/tools/driver/programs.h"
#include "tools/driver/equiv/equiv.h"
#include "tools/driver/family/model.h"
#include "tools/driver/gate/baseline.h"
#include "tools/driver/gate/runner.h"
#include "tools/report/diff.h"
#include "tools/report/json.h"
#include "tools/report/paths.h"
#include "tools/report/result_json.h"
#include "tools/report/text.h"

namespace tilegauge::driver {
namespace {

using report::Report;
using report::Result;
using report::Status;
using testing::ElementsAre;
using testing::Pair;
using Gate = WithPrograms;

constexpr const char* kExamples = TILEGAUGE_SOURCE_DIR "/configs/examples/";
constexpr const char* kReleased = TILEGAUGE_SOURCE_DIR "/tests/tools/released/";

Result timed(const std::vector<uint16_t>& stalls) {
  sim::Profile profile;
  for (const uint16_t cycles : stalls) {
    profile.stalls.push_back({"stall" + std::to_string(profile.stalls.size()), cycles});
    profile.cycles += cycles;
  }
  return {.path = "w.json", .report = Report{.machine = "m", .timing = report::Timing{1000, profile}}};
}

TEST_F(Gate, AReportIsReadBackWhole) {
  for (const char* name : {"fusion/workload.json", "aie-scale/workload.json", "aie-hang/pairs.mlir",
                           "ipu-identity/workload.json", "race/workload.json"}) {
    const Report report = Job({std::string(kExamples) + name}).run().report;
    const std::string json = report::toJson(report);
    EXPECT_EQ(report::toJson(*report::parseSaved(json, "r.json").results.each.at(0).report), json) << name;
    const Report sent = *report::unpack(report::pack({.report = report})).report;
    EXPECT_EQ(report::toText(sent) + report::detailsOf(sent),
              report::toText(report) + report::detailsOf(report));
  }
}

TEST_F(Gate, ACrashEndsOneInputOnly) {
  putWorkload("scale.ptx", R"("x": {"dtype": "f32", "init": [1]})",
              R"({"grid": [1], "block": [1], "args": [{"f32": 2}, "x", "x"]})");
  Request request;
  // Only the input that is simulated comes to ask.
  request.options.proceed = [](const sim::Advance&) { return std::raise(SIGKILL) == 0; };
  put("invalid.mlir", "func.func @f() -> i32 { return }");
  std::vector<Status> statuses;
  performAll({{{"w.json"}}, {{"gone.json"}}, {{"invalid.mlir"}}}, request, {.jobs = 2},
             [&](const Result& result) { statuses.push_back(result.status()); });
  EXPECT_THAT(statuses, ElementsAre(Status::Crashed, Status::BadInput, Status::Wrong));
}

TEST_F(Gate, ACheckpointHasTheTimeBeforeTheHostIsAsked) {
  std::vector<std::pair<std::string, bool>> seen;
  const auto note = [&](const Report& soFar, std::string_view next) {
    seen.emplace_back(next, soFar.timing.has_value());
  };
  Job({"add.mlir"}, {.machine = "h100", .checkpoint = note}).run();
  EXPECT_THAT(seen, ElementsAre(Pair("compiling", false), Pair("comparing values", true),
                                Pair("comparing values with the host reference", true)));
}

TEST_F(Gate, ARunThatMayNotProceedIsPartialOnEachFamily) {
  for (const char* name : {"dot/workload.json", "aie-scale/workload.json", "ipu-qr/workload.json"}) {
    const Input input{std::string(kExamples) + name};
    const Options options{.proceed = [](const sim::Advance&) { return false; }};
    const driver::Run run = Job(input, options).run();
    EXPECT_EQ(Result{.report = run.report}.status(), Status::Interrupted) << name;
    EXPECT_TRUE(run.report.timing && run.report.comparisons.empty() && run.buffers.empty()) << name;
    EXPECT_EQ(Result{.report = Equiv(input, input, {.both = options}).test()}.status(), Status::Interrupted)
        << name;
  }
}

TEST_F(Gate, TheModelFollowsValuesAndNotWords) {
  const std::string model = modelOf(loadMachine("h100"));
  put("same.json", R"({"extends": "h100", "description": "Mine", "parameters": {"sm.count": 132}})");
  EXPECT_EQ(modelOf(loadMachine("same.json")), model);
  EXPECT_NE(modelOf(loadMachine("h100", {"sm.count=131"})), model);
  EXPECT_THAT(modelOf({.family = "host", .parameters = {{"clock_mhz", {{1000}}}}}),
              testing::EndsWith("-9f9adaae109f"));
}

TEST_F(Gate, ReleasedReportsServeAsBaselines) {
  for (const char* name :
       {"0.1.0/report.json", "0.2.0/report.json", "0.2.0/batch.json", "0.2.0/baseline.json"}) {
    const std::string path = std::string(kReleased) + name;
    Result result = readSaved({path}).results.each.at(0);
    const sim::Cycle cycles = result.cycles().value();
    result.report->verdict = {};
    result.report->timing->total.cycles += 1;
    Baseline({path}, {.each = {result}}).judge(result);
    EXPECT_EQ(result.baseline.value().cycles, cycles) << name;
    EXPECT_THAT(rulesOf(*result.report), ElementsAre("regression")) << name;
  }
}

TEST(Regression, IsWhatExceedsTheLimit) {
  EXPECT_FALSE(report::regressionOf(timed({1000}), timed({1003}), 0.3, ""));
  EXPECT_FALSE(report::regressionOf(timed({1000}), timed({10}), 0, ""));
  EXPECT_TRUE(report::regressionOf(timed({0}), timed({1}), 50, ""));
  EXPECT_EQ(report::regressionOf(timed({900, 50, 50}), timed({800, 70, 151}), 2, "").value().message,
            "1,021 cycles where the baseline has 1,000: +2.10%, and 2% is allowed; stall2 grew most, by 101 "
            "cycles, "
            "then stall1 by 20");
}

TEST(Difference, OfTheStallsSumsToThatOfTheTime) {
  EXPECT_TRUE(rc::check([] {
    const auto stalls = rc::gen::nonEmpty<std::vector<uint16_t>>();
    const Result a = timed(*stalls);
    const Result b = timed(*stalls);
    const report::Difference difference = report::differenceOf(*a.report, *b.report);
    double sum = 0;
    for (const report::Change& stall : difference.stalls) sum += stall.growth();
    RC_ASSERT(sum == static_cast<double>(*b.cycles()) - static_cast<double>(*a.cycles()));
    RC_ASSERT(report::causeOf(difference).empty() == (sum == 0));
  }));
}

TEST(Difference, HasNoFindingThatOnlyMovedOrWasReworded) {
  const auto finding = [](const char* rule, const char* message, uint32_t line) {
    return Finding{rule, Severity::Error, message, {{"k.ptx", line}}};
  };
  const report::Difference difference = report::differenceOf(
      {.verdict = {{finding("a", "moves", 1), finding("b", "3 times", 5), finding("c", "mended", 9)}}},
      {.verdict = {{finding("a", "moves", 2), finding("b", "4 times", 5), finding("a", "moves", 7)}}});
  EXPECT_THAT(rulesOf({.verdict = difference.added}), ElementsAre("a"));
  EXPECT_THAT(rulesOf({.verdict = difference.removed}), ElementsAre("c"));
}

TEST(Paths, ArePairedAcrossCopiesOfATree) {
  EXPECT_THAT(report::pairPaths({"/ci/1/t/a/w.json", "/ci/1/t/b/w.json"}, {"t/b/w.json"}),
              ElementsAre(Pair("/ci/1/t/b/w.json", "t/b/w.json")));
  EXPECT_THAT(report::pairPaths({"t/a/w.json", "t/b/w.json"}, {"t/c/w.json"}), testing::IsEmpty());
  EXPECT_THAT(report::pairPaths({"./t/a.json", "t/b.json"}, {"t/a.json", "t/t/b.json"}),
              ElementsAre(Pair("./t/a.json", "t/a.json")));
}

TEST(Packing, KeepsAnyBytes) {
  EXPECT_TRUE(rc::check([](const std::string& name, const std::string& printed) {
    const Result sent = report::unpack(report::pack(
        {.path = name, .failure = report::Failure{Status::BadInput, {name}, printed}, .printed = printed}));
    RC_ASSERT(sent.path == name && sent.printed == printed && sent.reason() == printed);
  }));
}

}  // namespace
}  // namespace tilegauge::driver
