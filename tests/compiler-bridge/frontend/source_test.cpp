#include <rapidcheck.h>

#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kAdd = R"(func.func @add(%a: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = tosa.add %a, %a : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
)";

auto reading(const std::string& text) {
  return [text] { return Source(text, "p.mlir").entryNames(); };
}

std::vector<Finding> findingsOf(const std::string& text) { return Source(text, "p.mlir").verdict().findings; }

std::string repeated(const std::string& piece, size_t times) {
  std::string text;
  for (size_t i = 0; i < times; ++i) text += piece;
  return text;
}

std::string withAttribute(const std::string& value) {
  return "func.func @f() attributes {x.y = " + value + "} { return }";
}

TEST(Source, DescribesASignature) {
  const Source source(R"(
    func.func @f(%a: tensor<?x4xui8>, %b: memref<3xbf16>, %c: index, %d: tensor<*xf8E4M3FN>,
                 %e: tensor<2x!quant.uniform<u16:f32, 0.5>>) -> index { return %c : index })",
                      "p.mlir");
  const Entry entry = source.entry("", {});
  EXPECT_EQ(entry.location, (Location{"p.mlir", 2, 5}));
  std::vector<std::string> types;
  types.reserve(entry.parameters.size());
  for (const Parameter& parameter : entry.parameters) types.push_back(toString(parameter.type));
  EXPECT_THAT(types, ElementsAre("?x4xu8", "3xbf16", "i64", "f8e4m3", "2xu16"));
  EXPECT_EQ(entry.parameters[1].kind, Parameter::Kind::Memref);
  EXPECT_EQ(entry.results[0].kind, Parameter::Kind::Scalar);
  EXPECT_TRUE(entry.parameters[3].unranked);
}

TEST(Source, RefusesASignatureThatNoWorkloadDescribes) {
  const Source source("func.func @f(%a: tensor<2xcomplex<f32>>) { return }", "p.mlir");
  EXPECT_THAT([&] { source.entry("", {}); }, refusesAt<Unsupported>(1, "complex<f32>"));
}

TEST(Source, PrefersTheFunctionThatNothingCalls) {
  const Source source(R"(
    func.func private @unused() { return }
    func.func @helper() { return }
    module { func.func @top() { return } }
    func.func @top() { call @helper() : () -> ()
                       return })",
                      "p.mlir");
  EXPECT_THAT(source.entryNames(), ElementsAre("helper", "top", "top"));
  EXPECT_EQ(source.entry("unused", {}).name, "unused");
  EXPECT_THAT([&] { source.entry("", {"w.json", 7}); }, refusesAt<InputError>(7, "2 entries (top, top)"));
  EXPECT_THAT([&] { source.entry("tip", {"w.json", 7}); },
              refusesAt<InputError>(7, "no entry 'tip'; it has helper"));
}

TEST(Source, QualifiesNamesThatTwoModulesShare) {
  const Source source("module @a { func.func @f() { return } }\nmodule @b { func.func @f() { return } }",
                      "p.mlir");
  EXPECT_EQ(source.entry("b::f", {}).location.line, 2);
}

TEST(Source, ReadsWhatWindowsEditorsSave) {
  EXPECT_THAT(reading("\xEF\xBB\xBF// note\r\nfunc.func @f() {\r\n  return\r\n}\r\n")(), ElementsAre("f"));
  std::string utf16 = "\xFF\xFE";
  for (const char c : kAdd) utf16 += {c, '\0'};
  EXPECT_THAT(reading(utf16)(), ElementsAre("add"));
}

TEST(Source, NothingToCallIsBadInput) {
  EXPECT_THAT(reading("// a comment\n"), refusesAt<InputError>(0, "empty"));
  EXPECT_THAT(reading("func.func private @f()"), refusesAt<InputError>(0, "nothing to call"));
}

TEST(Source, LocatesSyntaxErrors) {
  EXPECT_THAT(reading("func.func @f() {\n  return %x : f32\n}"), refusesAt<InputError>(2, "undeclared"));
  EXPECT_THAT(reading("\n\"tosa.ad\"() : () -> ()"), refusesAt<InputError>(2, "tosa.ad"));
  EXPECT_THAT(reading("\ntosaa.add"), refusesAt<InputError>(2, "did you mean 'tosa'"));
}

TEST(Source, NamesADialectThatItLacks) {
  EXPECT_THAT(reading("module {\n stablehlo.abs\n}"), refusesAt<Unsupported>(2, "'stablehlo'"));
  EXPECT_THAT(reading("\"tpu.graph\"() : () -> ()"), refusesAt<Unsupported>(1, "'tpu'"));
  EXPECT_THAT(reading(withAttribute("#hal.device<\"cuda\">"))(), ElementsAre("f"));
}

TEST(Source, InvalidIrIsAFindingAtItsLineInThisFile) {
  const auto findings =
      findingsOf("func.func @f(%a: f32) -> i32 {\n  return %a : f32 loc(\"model.py\":9:1)\n}");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "invalid-ir");
  EXPECT_THAT(findings[0].locations, ElementsAre(Location{"p.mlir", 2, 3}));
}

TEST(Source, HoldsTosaToItsSpecificationButNotToItsProfiles) {
  const auto lookup = [](const std::string& table) {
    return findingsOf("func.func @f(%x: tensor<4xi8>, %t: " + table + ") -> tensor<4xi8> {\n" +
                      "%r = tosa.table %x, %t : (tensor<4xi8>, " + table +
                      ") -> tensor<4xi8>\nreturn %r : tensor<4xi8> }");
  };
  EXPECT_THAT(lookup("tensor<256xi8>"), IsEmpty());
  EXPECT_THAT(lookup("tensor<255xi8>"), ElementsAre(testing::Field(&Finding::message, HasSubstr("255"))));
  EXPECT_THAT(findingsOf(kAdd), IsEmpty());
}

TEST(Source, WarnsOfAConstantIndexOnlyWhereNothingIsBroadcast) {
  const auto copyInto = [](const std::string& result) {
    return findingsOf("func.func @f(%a: memref<1x8xf32>, %b: " + result + R"() {
      linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]} ins(%a : memref<1x8xf32>) outs(%b : )" +
                      result + R"() {
      ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }
      return })");
  };
  EXPECT_THAT(copyInto("memref<4x8xf32>"), IsEmpty());
  EXPECT_THAT(copyInto("memref<?x8xf32>"), IsEmpty());
  const auto findings = copyInto("memref<1x8xf32>");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "linalg.needless-broadcast");
  EXPECT_EQ(findings[0].severity, Severity::Warning);
}

TEST(Limits, BracketsNestUpToTheLimit) {
  const auto nested = [](size_t depth) { return withAttribute(repeated("[", depth) + repeated("]", depth)); };
  EXPECT_THAT(reading(nested(255))(), ElementsAre("f"));
  EXPECT_THAT(reading(nested(256)), refusesAt<Unsupported>(1, "limit of 256"));
}

TEST(Limits, StringsCommentsAndLongListsDoNotCount) {
  const std::string brackets = repeated("[", 300);
  EXPECT_THAT(reading("// " + brackets + "\n" + withAttribute("\"\\\"" + brackets + "\""))(),
              ElementsAre("f"));
  EXPECT_THAT(reading(withAttribute("[" + repeated("-1.0e-3, ", 2000) + "0]"))(), ElementsAre("f"));
}

TEST(Limits, AliasesCountAsWrittenOut) {
  const auto chain = [](size_t length, size_t copies) {
    std::string text = "#a0 = 1\n";
    for (size_t i = 1; i <= length; ++i) {
      text +=
          "#a" + std::to_string(i) + " = [" + repeated("#a" + std::to_string(i - 1) + ", ", copies) + "0]\n";
    }
    return text + withAttribute("#a" + std::to_string(length));
  };
  EXPECT_THAT(reading(chain(200, 1))(), ElementsAre("f"));
  EXPECT_THAT(reading(chain(30000, 1)), refusesAt<Unsupported>(258, "limit of 256"));
  EXPECT_THAT(reading(chain(60, 2)), refusesAt<Unsupported>(21, "expands"));
}

TEST(Limits, LongExpressionsAreRefused) {
  for (const char* step : {"- ", "d0 + ", "d0 mod 3 floordiv "}) {
    EXPECT_THAT(reading(withAttribute("affine_map<(d0) -> (" + repeated(step, 20000) + "2)>")),
                refusesAt<Unsupported>(1, "operators"));
  }
}

TEST(Source, ADamagedTextIsReadOrRefused) {
  EXPECT_TRUE(rc::check([] {
    std::string text = kAdd;
    text[*rc::gen::inRange<size_t>(0, text.size())] = *rc::gen::arbitrary<char>();
    try {
      const Source source(text, "p.mlir");
      RC_ASSERT(source.verdict().hasError() || source.entryNames().size() == 1U);
    } catch (const Error& error) {
      RC_ASSERT(error.where().file == "p.mlir");
    }
  }));
}

}  // namespace
}  // namespace tilegauge::compiler::test
