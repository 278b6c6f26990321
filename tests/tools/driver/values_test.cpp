#include <cmath>

#include "tests/tools/driver/programs.h"
#include "tools/driver/values/compare.h"
#include "tools/driver/values/judge.h"

namespace tilegauge::driver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

template <typename Element>
Tensor tensorOf(ElementType type, const std::vector<Element>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {{type, {static_cast<int64_t>(values.size())}}, {bytes.begin(), bytes.end()}};
}

Tensor floats(const std::vector<float>& values) { return tensorOf(ElementType::F32, values); }

uint64_t mismatches(const Tensor& got, const Tensor& want, const Tolerance& tolerance) {
  report::Report report;
  compare("y", {got}, {want, tolerance}, report);
  EXPECT_EQ(report.verdict.hasError(), report.comparisons.at(0).mismatches != 0);
  return report.comparisons.at(0).mismatches;
}

TEST(Compare, TheToleranceIsInclusive) {
  EXPECT_EQ(mismatches(floats({10.5}), floats({8}), {0.25, 0.5}), 0);
  EXPECT_EQ(mismatches(floats({std::nextafter(10.5F, 11.0F)}), floats({8}), {0.25, 0.5}), 1);
}

TEST(Compare, NanAndInfinityMatchOnlyThemselves) {
  EXPECT_EQ(mismatches(floats({-NAN, INFINITY, -0.0F}), floats({NAN, INFINITY, 0}), {}), 0);
  EXPECT_EQ(mismatches(floats({NAN, 1, 1, -INFINITY}), floats({1, NAN, INFINITY, INFINITY}), {1e30, 1e30}),
            4);
}

TEST(Compare, SaysSoWhereMostlyNansMatch) {
  const auto reasonFor = [](const Tensor& values) {
    return measure("y", {values}, {values, {0.1, 0, "f32"}}).comparison.toleranceReason;
  };
  EXPECT_EQ(reasonFor(floats({NAN, 1})), "f32");
  EXPECT_THAT(reasonFor(floats({NAN, NAN, 1})), testing::StartsWith("f32; most expected values are NaN"));
}

TEST(Compare, LongIntegersAreExact) {
  const Tensor want = tensorOf<int64_t>(ElementType::I64, {INT64_MAX});
  EXPECT_EQ(mismatches(tensorOf<int64_t>(ElementType::I64, {INT64_MAX - 1}), want, defaultTolerance(want)),
            1);
}

TEST(Compare, TheDefaultFollowsTypicalValuesAndNotOutliers) {
  const Tensor want = floats({1e-6, 2e-6, 0, 0, 0, -1e30});
  EXPECT_EQ(mismatches(floats({1.00001e-6, 2e-6, 1e-12, 0, 0, -1e30}), want, defaultTolerance(want)), 0);
  EXPECT_EQ(mismatches(floats({1.001e-6, 2e-6, 1e-9, 0, 0, -1e30}), want, defaultTolerance(want)), 2);
}

TEST(Compare, AMismatchGivesCountIndexValuesAndTolerance) {
  Tensor want = floats({0, 1, 2, 3});
  want.type.shape = {2, 2};
  report::Report report;
  compare("y", {floats({0, 1, 2.5, 4})}, {want, {0.001, 0}, "y.npy"}, report);
  EXPECT_EQ(report.verdict.findings.at(0).message,
            "buffer 'y' differs from y.npy in 2 of 4 elements: first at [1, 0], which is 2.5 where 2 is "
            "expected (rtol 0.001, atol 0)");
  EXPECT_EQ(report.comparisons.at(0).largestError, 1);
}

/// The simulated side is made up, so that the reference can be seen to catch a wrong one.
class Reference : public WithPrograms {
 protected:
  static report::Report judge(const std::string& program, const std::string& buffers,
                              const std::string& calls,
                              const std::map<std::string, std::vector<float>>& values,
                              const std::vector<bool>& unwritten = {}) {
    putWorkload(program, buffers, calls);
    Plan plan;
    bindWorkload(readWorkload(contentsOf("w.json"), "w.json", ""), plan);
    FinalBuffers simulated;
    for (const auto& [name, buffer] : plan.buffers) {
      simulated[name] = {toTensor(buffer), unwritten};
      if (values.contains(name)) simulated[name].tensor.data = floats(values.at(name)).data;
    }
    report::Report report;
    compareWithReference(plan, simulated, true, report);
    return report;
  }
};

TEST_F(Reference, BlamesOnlyTheCallThatWentWrong) {
  const report::Report report = judge(
      "add.mlir", R"("a": {"init": 1})",
      "{\"args\": [\"a\", \"a\"], \"results\": [\"r\"]},\n{\"args\": [\"r\", \"a\"], \"results\": [\"s\"]}",
      {{"r", {2, 2, 2, 2, 2, 7}}, {"s", {3, 3, 3, 3, 3, 8}}});
  ASSERT_THAT(rulesOf(report), ElementsAre("value-mismatch"));
  const Finding& finding = report.verdict.findings[0];
  EXPECT_THAT(finding.message,
              HasSubstr("'r' differs from the host reference in 1 of 6 elements: first at [1, 2]"));
  EXPECT_EQ(finding.locations.at(0).file, "add.mlir");
  EXPECT_EQ(toString(finding.locations.at(1)), "w.json:3:1");
  EXPECT_EQ(report.comparisons.size(), 2);
}

TEST_F(Reference, FollowsAMemrefThroughCallsAndSeesAStrayWrite) {
  put("sum.mlir", R"(func.func @accumulate(%x: memref<2xf32>, %y: memref<2xf32>) {
    linalg.add ins(%x, %y : memref<2xf32>, memref<2xf32>) outs(%y : memref<2xf32>)
    return
  })");
  const auto rules = [](const std::map<std::string, std::vector<float>>& values) {
    return rulesOf(judge("sum.mlir", R"("x": {"init": [1, 2]}, "y": {"init": 10})",
                         R"({"args": ["x", "y"]}, {"args": ["x", "y"]})", values));
  };
  EXPECT_THAT(rules({{"y", {12, 14}}}), IsEmpty());
  EXPECT_THAT(rules({{"y", {11, 12}}}), ElementsAre("value-mismatch"));
  EXPECT_THAT(rules({{"y", {12, 14}}, {"x", {1, 0}}}), ElementsAre("value-mismatch"));
}

TEST_F(Reference, AMemrefMayStayUnwrittenOnlyWhereTheHostLeavesIt) {
  put("first.mlir", R"(func.func @f(%y: memref<2xf32>) {
    %i = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %y[%i] : memref<2xf32>
    return
  })");
  const auto rules = [](const std::vector<bool>& unwritten) {
    return rulesOf(judge("first.mlir", R"("y": {})", R"({"args": ["y"]})", {}, unwritten));
  };
  EXPECT_THAT(rules({false, true}), IsEmpty());
  EXPECT_THAT(rules({true, true}), ElementsAre("value-mismatch"));
}

TEST_F(Reference, TakesAToleranceFromTheWorkload) {
  const auto rules = [](const std::string& atol) {
    return rulesOf(judge("add.mlir", R"("a": {"init": 1}, "r": {"atol": )" + atol + "}",
                         R"({"args": ["a", "a"], "results": ["r"]})", {{"r", {2, 2, 2, 2, 2, 2.5}}}));
  };
  EXPECT_THAT(rules("0.5"), IsEmpty());
  EXPECT_THAT(rules("0.4"), ElementsAre("value-mismatch"));
}

}  // namespace
}  // namespace tilegauge::driver
