#include "tests/tools/driver/programs.h"

namespace tilegauge::driver {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
namespace fs = std::filesystem;

using Jobs = WithPrograms;

constexpr const char* kAddCall = R"({"args": ["a", "b"], "results": ["r"]})";
constexpr const char* kAddInputs = R"("a": {"init": [1, 2, 3, 4, 5, 6]}, "b": {"init": 10})";

std::string scaleCall(const std::string& from, const std::string& to, int threads) {
  return R"({"program": "scale.ptx", "grid": [1], "block": [)" + std::to_string(threads) +
         R"(], "args": [{"f32": 2}, ")" + from + R"(", ")" + to + R"("]})";
}

TEST_F(Jobs, ARunGivesValuesTimeAndCopies) {
  const auto [report, buffers] = open("add.mlir", kAddInputs, kAddCall).run();
  EXPECT_THAT(valuesOf(buffers.at("r")), ElementsAre(11, 12, 13, 14, 15, 16));
  EXPECT_THAT(rulesOf(report), IsEmpty());
  EXPECT_EQ(report.comparisons.at(0).against, "the host reference");
  EXPECT_GT(report.timing.value().total.cycles, 0);
  EXPECT_EQ(report.timing->copies.toDevice, 48);
  EXPECT_EQ(report.timing->copies.fromDevice, 24);
}

TEST_F(Jobs, AnEstimateAgreesWithARunAndSaysWhatItLeftOut) {
  const Job job = open("add.mlir", kAddInputs, kAddCall);
  const report::Report estimate = job.estimate();
  EXPECT_EQ(estimate.timing.value().total.cycles, job.run().report.timing.value().total.cycles);
  EXPECT_THAT(estimate.verdict.notChecked.back().what, HasSubstr("values"));
  EXPECT_FALSE(job.check().timing);
  EXPECT_THAT(job.check().verdict.notChecked.back().what, HasSubstr("races"));
}

TEST_F(Jobs, TheHostGivesValuesAndNoTime) {
  const Job job = open("add.mlir", kAddInputs, kAddCall, {"host"});
  const auto [report, buffers] = job.run();
  EXPECT_THAT(valuesOf(buffers.at("r")), ElementsAre(11, 12, 13, 14, 15, 16));
  EXPECT_FALSE(report.timing);
  EXPECT_THAT(report.comparisons, IsEmpty());
  EXPECT_THAT(refusalOf([&] { job.estimate(); }), StartsWith("unsupported"));
  EXPECT_THAT(
      refusalOf([] {
        open("scale.ptx", R"("x": {"dtype": "f32", "init": [1]})", scaleCall("x", "x", 1), {"host"}).run();
      }),
      StartsWith("unsupported"));
}

TEST_F(Jobs, TurningTheReferenceOffIsReported) {
  const report::Report report = open("add.mlir", kAddInputs, kAddCall, {.reference = false}).run().report;
  EXPECT_THAT(report.comparisons, IsEmpty());
  EXPECT_EQ(report.verdict.notChecked.at(0).what, "the values of 'r'");
}

TEST_F(Jobs, AnElementThatNothingWroteNeverPasses) {
  const auto run = [](int threads) {
    return open("scale.ptx",
                R"("x": {"dtype": "f32", "init": [0, 0]}, "y": {"dtype": "f32", "expect": [0, 0]})",
                scaleCall("x", "y", threads))
        .run()
        .report;
  };
  EXPECT_THAT(rulesOf(run(2)), IsEmpty());
  EXPECT_THAT(run(1).verdict.findings.at(0).message, HasSubstr("first at [1], which nothing wrote"));
}

TEST_F(Jobs, NorDoesOneOnTheHost) {
  put("first.mlir", R"(func.func @f(%y: memref<?xi8>) {
    %i = arith.constant 0 : index
    %zero = arith.constant 0 : i8
    memref.store %zero, %y[%i] : memref<?xi8>
    return
  })");
  const auto rules = [](const std::string& expected) {
    return rulesOf(open("first.mlir", R"("y": {"expect": )" + expected + "}", R"({"args": ["y"]})", {"host"})
                       .run()
                       .report);
  };
  EXPECT_THAT(rules("[0]"), IsEmpty());
  EXPECT_THAT(rules("[0, 0]"), ElementsAre("value-mismatch"));
}

TEST_F(Jobs, KernelsAndFunctionsMix) {
  const std::string calls =
      scaleCall("b", "a", 6) +
      R"(, {"args": ["a", "b"], "results": ["r"]}, {"args": ["r", "r"], "results": ["s"]},)" +
      scaleCall("s", "t", 6);
  const auto [report, buffers] =
      open("add.mlir", R"("a": {}, "b": {"init": 1}, "t": {"dtype": "f32", "shape": [6]})", calls).run();
  EXPECT_THAT(rulesOf(report), IsEmpty());
  EXPECT_THAT(valuesOf(buffers.at("t")), Each(12));
  EXPECT_EQ(report.timing.value().calls.size(), 4);
  EXPECT_EQ(report.comparisons.at(0).buffer, "r");
  EXPECT_EQ(report.verdict.notChecked.at(0).what, "the values of 's'");
}

TEST_F(Jobs, AResultMayReplaceItsOwnArgument) {
  put("reverse.mlir", R"(func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
    %r = tosa.reverse %x {axis = 0 : i32} : (tensor<?xi32>) -> tensor<?xi32>
    return %r : tensor<?xi32>
  })");
  const std::string call = R"({"args": ["x"], "results": ["x"]})";
  const auto [report, buffers] =
      open("reverse.mlir", R"("x": {"init": [1, 2, 3, 4]})", call + "," + call + "," + call).run();
  EXPECT_THAT(rulesOf(report), IsEmpty());
  ASSERT_EQ(buffers.size(), 1);
  EXPECT_THAT(valuesOf(buffers.at("x")), ElementsAre(4, 3, 2, 1));
}

TEST_F(Jobs, AMemrefOfRankOneTakesAnyShapeAndSignsAreBits) {
  put("fill.mlir", R"(func.func @f(%v: i8, %y: memref<?xi8>) {
    linalg.fill ins(%v : i8) outs(%y : memref<?xi8>)
    return
  })");
  const std::string buffer = R"("y": {"dtype": "u8", "shape": [2, 2]})";
  const auto [report, buffers] = open("fill.mlir", buffer, R"({"args": [200, "y"]})").run();
  EXPECT_THAT(rulesOf(report), IsEmpty());
  EXPECT_EQ(toString(buffers.at("y").type), "2x2xu8");
  EXPECT_THAT(valuesOf(buffers.at("y")), Each(200));
  EXPECT_THAT(refusal("fill.mlir", buffer, R"({"args": [256, "y"]})"), HasSubstr("256 does not fit i8"));
  EXPECT_THAT(refusal("fill.mlir", buffer, R"({"args": [{"f32": 1}, "y"]})"),
              HasSubstr("a scalar of f32 where"));
}

TEST_F(Jobs, AGpuFuncIsLaunchedOverARange) {
  put("k.mlir", R"(gpu.module @m { gpu.func @iota(%y: memref<6xi32>) kernel {
    %i = gpu.global_id x
    %v = arith.index_cast %i : index to i32
    memref.store %v, %y[%i] : memref<6xi32>
    gpu.return
  } })");
  EXPECT_THAT(
      valuesOf(open("k.mlir", R"("y": {})", R"({"range": [6], "args": ["y"]})").run().buffers.at("y")),
      ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST_F(Jobs, AFindingInCompiledCodePointsAtTheMlir) {
  const report::Report report = open("add.mlir", R"("a": {}, "b": {"init": 1})", kAddCall).run().report;
  const Finding& finding = report.verdict.findings.at(0);
  EXPECT_EQ(finding.rule, "uninitialized-read");
  EXPECT_THAT(finding.locations,
              AllOf(testing::Not(IsEmpty()), Each(testing::Field(&Location::file, "add.mlir"))));
}

TEST_F(Jobs, ABareFunctionGetsSeededInputs) {
  const auto [report, buffers] = Job({"<stdin>", kAddMlir}, {"a100"}).run();
  EXPECT_THAT(rulesOf(report), IsEmpty());
  EXPECT_EQ(report.comparisons.at(0).buffer, "result0");
  EXPECT_NE(valuesOf(buffers.at("arg0")), valuesOf(buffers.at("arg1")));
}

TEST_F(Jobs, SeededIntegersCanBeDivisorsAndSurviveCompiling) {
  const Job job({"divide.mlir", R"(func.func @f(%a: tensor<400xi32>, %b: tensor<400xi32>) -> tensor<400xi32> {
    %r = arith.divsi %a, %b : tensor<400xi32>
    return %r : tensor<400xi32>
  })"},
                {"h100"});
  const auto [report, buffers] = job.run();
  EXPECT_THAT(rulesOf(report), IsEmpty());
  job.compile("", "out");
  EXPECT_EQ(valuesOf(Job({"out/workload.json"}).run().buffers.at("result0")),
            valuesOf(buffers.at("result0")));
}

TEST_F(Jobs, EmptyTensorsTakeNoTime) {
  const auto [report, buffers] = Job({"empty.mlir", R"(func.func @f(%a: tensor<0x4xf32>) -> tensor<0x4xf32> {
    %r = arith.addf %a, %a : tensor<0x4xf32>
    return %r : tensor<0x4xf32>
  })"},
                                     {"h100"})
                                     .run();
  EXPECT_EQ(toString(buffers.at("result0").type), "0x4xf32");
  EXPECT_EQ(report.timing.value().total.cycles, 0);
}

TEST_F(Jobs, ABareKernelGetsASkeletonThatRuns) {
  const Job bare({"scale.ptx"}, {"h100"});
  EXPECT_FALSE(bare.check().verdict.hasError());
  try {
    bare.run();
  } catch (const NeedsWorkload& error) {
    put("skeleton.json", error.skeleton());
  }
  const auto buffers = Job({"skeleton.json"}).run().buffers;
  EXPECT_EQ(valuesOf(buffers.at("arg1")), valuesOf(buffers.at("arg2")));
}

TEST_F(Jobs, IrThatDoesNotVerifyIsAFindingOfEachCommand) {
  put("bad.mlir", "func.func @f(%x: f32) -> i32 {\n  return %x : f32\n}");
  const Job job = open("bad.mlir", "", "{}");
  EXPECT_THAT(rulesOf(job.check()), ElementsAre("invalid-ir"));
  EXPECT_THAT(rulesOf(job.estimate()), ElementsAre("invalid-ir"));
  EXPECT_THAT(rulesOf(job.run().report), ElementsAre("invalid-ir"));
  EXPECT_TRUE(job.compile().verdict.hasError());
}

TEST_F(Jobs, HugeBuffersAreRefusedByARunAndNotMadeByAnEstimate) {
  const auto withElements = [](const std::string& count) {
    return open("scale.ptx", R"("big": {"dtype": "f32", "init": "random", "shape": [)" + count + "]}",
                scaleCall("big", "big", 32));
  };
  EXPECT_THAT(rulesOf(withElements("1e15").run().report), ElementsAre("out-of-memory"));
  EXPECT_THAT(refusalOf([&] { withElements("1e10").run(); }),
              AllOf(StartsWith("unsupported"), HasSubstr("'big'")));
  EXPECT_TRUE(withElements("1e10").estimate().timing);
}

TEST_F(Jobs, OutputNeverReplacesAnInput) {
  const std::string input = npyFile("<f4", "(1,)", rawBytes<float>({3}));
  put("x.npy", input);
  const Job job = open("scale.ptx", R"("x": {"file": "x.npy"})", scaleCall("x", "x", 1));
  EXPECT_THAT(refusalOf([&] { job.run("."); }), HasSubstr("would replace an input"));
  EXPECT_THAT(refusalOf([&] { job.compile("", "."); }), HasSubstr("would replace an input"));
  EXPECT_EQ(contentsOf("x.npy"), input);
  job.run("new/folder");
  EXPECT_THAT(valuesOf(readNpy(contentsOf("new/folder/x.npy"), "")), ElementsAre(6));
}

TEST_F(Jobs, ACompiledWorkloadStandsAloneAtEachStage) {
  for (const char* stage : {"linalg", "gpu", "ptx"}) {
    put("add.mlir", kAddMlir);
    const Job job =
        open("add.mlir",
             R"("a": {"init": [1, 2, 3, 4, 5, 6]}, "b": {"init": "random"}, "r": {"expect": 99, "atol": 1})",
             kAddCall, {.settings = {"clock_mhz=500"}});
    job.compile(stage, stage);
    fs::remove("add.mlir");
    const driver::Run before = job.run();
    const driver::Run after = Job({std::string(stage) + "/workload.json"}).run();
    EXPECT_EQ(after.buffers.at("r").data, before.buffers.at("r").data) << stage;
    EXPECT_EQ(after.report.verdict.findings.at(0).message, before.report.verdict.findings.at(0).message)
        << stage;
    EXPECT_NEAR(after.report.timing.value().total.cycles, before.report.timing.value().total.cycles,
                stage == std::string("gpu") ? 50 : 0)
        << stage;
    EXPECT_EQ(after.report.timing->clockMhz, 500);
  }
}

TEST_F(Jobs, CompileReplacesItsOwnFilesAndNoOthers) {
  const Job job({"add.mlir"}, {"h100"});
  job.compile("", "out");
  EXPECT_EQ(refusalOf([&] { job.compile("", "out"); }), "accepted");
  put("out/workload.json", "{}");
  EXPECT_THAT(refusalOf([&] { job.compile("", "out"); }), HasSubstr("did not write it"));
  EXPECT_EQ(contentsOf("out/workload.json"), "{}");
}

}  // namespace
}  // namespace tilegauge::driver
