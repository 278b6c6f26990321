#include <gmock/gmock.h>

#include "tools/report/json.h"
#include "tools/report/table.h"
#include "tools/report/text.h"

namespace tilegauge::report {
namespace {

using testing::HasSubstr;
using testing::Not;

sim::CallOutcome callOf(const std::string& entry, sim::Cycle launch, sim::Cycle memory, double bytes) {
  return {entry,
          "4 blocks",
          {launch + memory,
           {{"launch", launch}, {"memory", memory}},
           {{"dram", "B", bytes, 100}},
           {{{"k.cu", 7}, memory}},
           {{"gpu.launches", 1}}}};
}

Report reportOf(const std::vector<sim::CallOutcome>& calls) {
  return {.inputs = {"w.json"}, .machine = "h100", .timing = Timing{2000, sumOf(calls), calls, {4096, 512}}};
}

TEST(Report, IsLaidOutForOneScreen) {
  Report report = reportOf({callOf("first", 1000, 1000, 20000), callOf("second", 1000, 5000, 540000)});
  report.comparisons = {{"y", "y.npy", 1024, 0, 1e-5, 0, "from the workload", 2e-7}};
  report.verdict = {{{"input.converted", Severity::Warning, "", {{"w.json", 3, 9}}}}, {{"this", "that"}}};
  EXPECT_EQ(toText(report), R"(run w.json on h100: no errors, 1 warning

Time         4 us: 8,000 cycles at 2000 MHz
Limited by   dram, at 70% of its peak
Of peak      dram  70%  140 GB/s  of 200 GB/s
Cycles       memory  6,000  75%  ###############
             launch  2,000  25%  #####
Hot lines    k.cu:7  75%
Calls        1  first   1 us  launch  4 blocks
             2  second  3 us  dram    4 blocks
Copies       4.1 kB to the device and 512 B back, not in the time
Values       y: all 1,024 match y.npy, largest error 2e-07, mean +0
               rtol 1e-05, atol 0: from the workload
Findings     input.converted  1 warning  at w.json:3:9
Not checked  this: that
)");
}

TEST(Report, StaysOnOneScreenWithManyCallsAndStalls) {
  std::vector<sim::CallOutcome> calls;
  for (int i = 0; i < 100; ++i) {
    calls.push_back(callOf("k" + std::to_string(i), 0, i == 42 ? 1000 : 10, 0));
    calls.back().profile.stalls[1].reason += std::to_string(i);
  }
  const std::string text = toText(reportOf(calls));
  EXPECT_LE(std::ranges::count(text, '\n'), 24);
  EXPECT_THAT(text,
              testing::AllOf(HasSubstr("43  k42"), HasSubstr("94 shorter calls"),
                             HasSubstr("95 other reasons    950"), HasSubstr("not compared with anything")));
}

TEST(Report, ADiagnosticHasANoteForEachFurtherPlace) {
  EXPECT_EQ(toText(Finding{
                "data-race", Severity::Error, "a race", {{"k.ptx", 61, 2}, {"k.cu", 8, 0, "written here"}}}),
            "k.ptx:61:2: error: a race [data-race]\nk.cu:8: note: written here\n");
}

TEST(Report, UsersNamesStayHarmlessText) {
  const std::string name = "a\x1b[2J\xff\nb";
  Report report = reportOf({callOf(name, 1, 1, 1)});
  report.inputs = {name};
  report.comparisons = {{name, name}};
  report.verdict.findings = {{"rule", Severity::Error, name, {{name, 1, 1, name}}}};
  for (const std::string& text : {toText(report), toText(report.verdict.findings[0]), toJson(report)}) {
    EXPECT_THAT(text, testing::AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xff")), Not(HasSubstr("\nb"))));
  }
}

TEST(Report, NumbersRoundIntoTheNextPrefix) {
  EXPECT_EQ(withPrefix(999.4e-6, "s"), "999 us");
  EXPECT_EQ(withPrefix(999.6e-6, "s"), "1 ms");
  EXPECT_EQ(withPrefix(999.6e9, "B"), "1 TB");
  EXPECT_EQ(withPrefix(0, "B"), "0 B");
  EXPECT_EQ(percent(1e-6), "<0.1%");
}

}  // namespace
}  // namespace tilegauge::report
