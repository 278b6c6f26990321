#include "tools/report/rules.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include "isa/base/text.h"
#include "tests/tools/driver/programs.h"
#include "tools/driver/equiv/equiv.h"
#include "tools/driver/rules/chunks.h"
#include "tools/driver/rules/levels.h"
#include "tools/driver/rules/texts.h"
#include "tools/driver/rules/verify.h"

namespace tilegauge::driver {
namespace {

using report::Report;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

TEST(Catalogue, EachRuleHasWhatSarifNeeds) {
  ASSERT_GT(report::allRules().size(), 40);
  for (const report::Rule& rule : report::allRules()) {
    SCOPED_TRACE(rule.name);
    for (const std::string& text : {rule.summary, rule.meaning, rule.cure}) {
      EXPECT_THAT(text, testing::EndsWith("."));
      EXPECT_LE(text.size(), 1024);
    }
    EXPECT_THAT(rule.page, testing::MatchesRegex("docs/[a-z-]+\\.md(#[a-z-]+)?"));
    EXPECT_THAT(rule.example, testing::Not(IsEmpty()));
    EXPECT_THAT(rule.explanation, testing::Not(testing::AnyOf(HasSubstr("```"), HasSubstr("](../"))));
  }
}

TEST(Catalogue, NamesTheNearestRule) {
  const auto refusal = [](const char* name) { return refusalOf([&] { report::requireRule(name); }); };
  for (const char* slip : {"data_race", "Data-Race", "race", "gpu.data-race"})
    EXPECT_THAT(refusal(slip), HasSubstr("did you mean 'data-race'?")) << slip;
  EXPECT_THAT(refusal("queue"), HasSubstr("'aie.queue-depth' or 'aie.queue-overflow'"));
  EXPECT_THAT(refusal("dma-rnage"), HasSubstr("'aie.dma-range'"));
  EXPECT_THAT(refusal(""), HasSubstr("`tilegauge explain` lists"));
}

/// Works beside the files of a rule's example.
class Levels : public testing::Test {
 protected:
  static Job example(const char* rule, const RuleLevels& levels, const std::string& machine = "") {
    const std::vector<report::ExampleFile>& files = report::requireRule(rule).example;
    for (const report::ExampleFile& file : files) put(file.name, file.text);
    return Job({files.back().name}, {.machine = machine, .rules = levels});
  }

  static void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = contentsOf(file);
    put(file, text.replace(text.find(from), from.size(), to));
  }

  Scratch scratch;
};

TEST_F(Levels, ValuesAreStillComparedPastARace) {
  const Options off = {.rules = {{"data-race", RuleLevel::Off}}};
  const Report quiet = example("data-race", off.rules).run().report;
  EXPECT_THAT(rulesOf(quiet), IsEmpty());
  EXPECT_THAT(quiet.silenced, ElementsAre(Field(&Finding::severity, Severity::Error)));
  EXPECT_TRUE(quiet.timing && !quiet.isCutShort);

  edit("workload.json", R"("random")", R"("random", "expect": 5)");
  EXPECT_THAT(rulesOf(Job({"workload.json"}, off).run().report), ElementsAre("value-mismatch"));
}

TEST_F(Levels, TheOptionWinsOverTheWorkload) {
  example("gpu.divergent-barrier", {});
  edit("workload.json", "{", R"({"rules": {"gpu.divergent-barrier": "error"},)");
  EXPECT_TRUE(Job({"workload.json"}).run().report.verdict.hasError());
  const Report report =
      Job({"workload.json"}, {.rules = {{"gpu.divergent-barrier", RuleLevel::Warning}}}).run().report;
  EXPECT_THAT(report.verdict.findings, ElementsAre(Field(&Finding::severity, Severity::Warning)));

  Job({"workload.json"}).compile("", "lowered");
  EXPECT_TRUE(Job({"lowered/workload.json"}).run().report.verdict.hasError());
}

TEST_F(Levels, AnErrorThatStoppedTheWorkLeavesNoVerdict) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"out-of-bounds", ""}, {"gpu.launch-limit", ""},      {"deadlock", ""},
      {"assertion", ""},     {"ipu.tile-mapping", "gc200"}, {"invalid-ir", "h100"}};
  for (const auto& [rule, machine] : cases) {
    for (const RuleLevel level : {RuleLevel::Off, RuleLevel::Warning}) {
      SCOPED_TRACE(rule);
      const Job job = example(rule, {{rule, level}}, machine);
      const Report report = job.run().report;
      EXPECT_TRUE(report.isCutShort && !report.verdict.hasError());
      EXPECT_THAT(report.verdict.notChecked, Contains(Field(&NotChecked::why, HasSubstr(quote(rule)))));
      EXPECT_TRUE(report.machine == "host" || job.estimate().isCutShort);
    }
  }
}

TEST_F(Levels, CheckListsWhatItDidNotReach) {
  const auto saysSo = Contains(Field(&NotChecked::why, HasSubstr("cannot go past")));
  const Report stopped = example("aie.dma-range", {{"aie.dma-range", RuleLevel::Off}}).check();
  EXPECT_THAT(stopped.verdict.notChecked, saysSo);
  EXPECT_FALSE(stopped.isCutShort);
  EXPECT_THAT(
      example("aie.lock-overflow", {{"aie.lock-overflow", RuleLevel::Off}}).check().verdict.notChecked,
      testing::Not(saysSo));
  EXPECT_TRUE(example("invalid-ir", {{"invalid-ir", RuleLevel::Off}}).check().isCutShort);
}

TEST_F(Levels, CompileGivesNoTextPastAnError) {
  const Job invalid = example("invalid-ir", {{"invalid-ir", RuleLevel::Off}}, "h100");
  EXPECT_THAT(refusalOf([&] { invalid.compile(); }), testing::StartsWith("unsupported: product.mlir:2"));
  const char* lint = "linalg.needless-broadcast";
  const Compilation strict = example(lint, {{lint, RuleLevel::Error}}, "gc200").compile("", "lowered");
  EXPECT_TRUE(strict.verdict.hasError() && strict.text.empty());
  EXPECT_FALSE(std::filesystem::exists("lowered/workload.json"));
}

TEST_F(Levels, EquivTriesAllItsInputsPastARace) {
  example("data-race", {});
  const Report report =
      Equiv({"workload.json"}, {"workload.json"}, {.both = {.rules = {{"data-race", RuleLevel::Off}}}})
          .test();
  EXPECT_THAT(rulesOf(report), IsEmpty());
  EXPECT_THAT(report.silenced, SizeIs(2));
  EXPECT_THAT(report.equivalence->trials, SizeIs(4));
}

TEST_F(Levels, OnlyTheErrorThatStoppedTheRunIsBlamed) {
  const Report both = {.verdict = {{{"data-race"}, {"deadlock"}}, {{"values", "an error stopped the run"}}}};
  for (const char* rule : {"data-race", "deadlock"}) {
    Report report = both;
    for (int time = 0; time < 2; ++time) applyRuleLevels({{rule, RuleLevel::Off}}, report);
    EXPECT_EQ(report.isCutShort, rule == std::string("deadlock"));
    EXPECT_THAT(report.verdict.notChecked, SizeIs(1 + report.isCutShort));
  }
}

TEST_F(Levels, BadNamesAndLevelsAreRefusedWhereTheyStand) {
  const auto refusal = [](const std::string& rules) {
    return refusalOf([&] { Job({"w.json", "{\"rules\":\n" + rules + R"(, "calls": [{}]})"}); });
  };
  EXPECT_EQ(refusal(R"({"deadlok": "off"})"),
            "w.json:2:2: there is no rule 'deadlok'; did you mean 'deadlock'?");
  EXPECT_THAT(refusal(R"({"deadlock": "of"})"),
              HasSubstr("2:14: 'of' where a level is needed; did you mean"));
  EXPECT_THAT(refusal(R"({"deadlock": false})"), HasSubstr(R"(where "off", "warning" or "error" is needed)"));
  EXPECT_THAT(refusalOf([] { example("deadlock", {{"hang", RuleLevel::Off}}); }),
              HasSubstr("no rule 'hang'"));
}

TEST(Splitting, EachLineOfCodeIsInOnePartAtItsOwnNumber) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> kinds = {"code",         "",          "// remark", "// -----",
                                            "  // ----- x", "// -------"};
    const auto lines = *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(kinds));
    const auto end = *rc::gen::element<std::string>("\n", "\r\n", "\r");
    std::map<size_t, size_t> partOfLine;
    bool isNew = true;
    size_t parts = 0;
    for (size_t i = 0; i < lines.size(); ++i) {
      isNew |= lines[i] == kinds[3] || lines[i] == kinds[4];
      if (lines[i] == "code") partOfLine[i] = parts += std::exchange(isNew, false);
    }
    RC_PRE(parts != 0U);
    std::map<size_t, size_t> found;
    const std::vector<Input> chunks = splitInput({"a.mlir", fmt::to_string(fmt::join(lines, end))});
    for (size_t part = 0; part < chunks.size(); ++part) {
      const std::vector<std::string_view> own = linesOf(*chunks[part].contents);
      for (size_t i = 0; i < own.size(); ++i) {
        if (own[i].starts_with("code")) RC_ASSERT(found.emplace(i, part + 1).second);
      }
    }
    RC_ASSERT(found == partOfLine);
  }));
}

/// What is left of these findings, which are in a.ptx.
std::vector<std::string> surprises(const std::string& text, const std::vector<Finding>& findings) {
  const Report report = verifyDiagnostics({"a.ptx", text}, Verify::All, report::Command::Run,
                                          [&] { return Report{.verdict = {findings}}; });
  return rulesOf(report);
}

Finding raceAt(uint32_t line, const std::string& file = "a.ptx") {
  return {"data-race", Severity::Error, "a (1) clash", {{file, line}, {"a.ptx", 4, 1, "written here"}}};
}

TEST(Expectations, AnOffsetMeetsOneLineAlone) {
  EXPECT_TRUE(rc::check([] {
    const int at = *rc::gen::inRange(1, 9);
    const int line = *rc::gen::inRange(1, 9);
    const int offset = *rc::gen::inRange(-9, 9);
    const std::string text =
        std::string(at - 1, '\n') + fmt::format("// expected-error @{:+} {{{{}}}}", offset);
    RC_ASSERT(surprises(text, {raceAt(line)}).size() == (at + offset == line ? 0U : 2U));
  }));
}

TEST(Expectations, KindTextAndPlaceMustAllFit) {
  const auto both = ElementsAre("unexpected-diagnostic", "missing-diagnostic");
  EXPECT_THAT(surprises("x /* expected-error {{(1) clash [data-race]}} */", {raceAt(1)}), IsEmpty());
  EXPECT_THAT(surprises("x // expected-error-re {{({{[0-9]{1}}}) clash}}", {raceAt(1)}), IsEmpty());
  EXPECT_THAT(surprises("x // expected-error-re {{a .1. clash}}", {raceAt(1)}), both);
  EXPECT_THAT(surprises("x // expected-warning {{clash}}", {raceAt(1)}), both);
  EXPECT_THAT(surprises("x // expected-error {{clash}}", {raceAt(1, "a.cu")}), both);
  EXPECT_THAT(surprises("// expected-error @unknown {{clash}}", {raceAt(1, "a.cu"), raceAt(0)}), IsEmpty());
  EXPECT_THAT(surprises("// expected-error @unknown {{clash}}", {raceAt(1)}), both);
}

TEST(Expectations, ANoteIsCheckedOnlyIfItIsExpected) {
  const std::string error = "x // expected-error {{clash}}\n";
  EXPECT_THAT(surprises(error + "// expected-note @+2 {{written}}", {raceAt(1)}), IsEmpty());
  EXPECT_THAT(surprises(error + "// expected-note @+1 {{written}}", {raceAt(1)}),
              ElementsAre("missing-diagnostic"));
}

TEST(Expectations, TwoOnOneLineNeedTwoDiagnostics) {
  const std::string text = "// expected-error @below {{clash}}\n// expected-error @below {{clash}}\nx";
  EXPECT_THAT(surprises(text, {raceAt(3)}), ElementsAre("missing-diagnostic"));
  EXPECT_THAT(surprises(text, {raceAt(3), raceAt(3), raceAt(3)}), IsEmpty());
}

TEST(Expectations, AMalformedOneIsRefused) {
  for (const char* bad : {"expected-error @+ 1 {{x}}", "expected-error @1 {{x}}", "expected-errors {{x}}",
                          "expected-error @+99999999999 {{x}}", "expected-error {{x}} y", "expected-note {{x",
                          "expected-error-re {{a{{(}}}}", "expected-error-re {{a{{b}}"})
    EXPECT_THAT(refusalOf([&] { surprises(std::string("\n// ") + bad, {}); }),
                testing::StartsWith("a.ptx:2:4: "));
  EXPECT_THAT(surprises("// Each expected-error below is about a race.", {}), IsEmpty());
}

}  // namespace
}  // namespace tilegauge::driver
