#include "models/aie/spec/vliw/timing.h"

#include <fmt/format.h>

#include "tests/compiler-bridge/core/core_run.h"

namespace tilegauge::compiler::test {
namespace {

using enum ElementType;

uint64_t cyclesOf(const std::string& text) {
  CoreRun run(text);
  run.start({}, false);
  EXPECT_EQ(run.finish().kind, core::Request::Kind::End);
  return run.cycles;
}

auto isNear(double cycles, double tolerance) {
  return testing::AllOf(testing::Ge(cycles * (1 - tolerance)), testing::Le(cycles * (1 + tolerance)));
}

// Taka et al., Striking the Balance (arXiv 2512.13282): one core, by trace.
TEST(VliwTiming, ProductsAreNearThePublishedRates) {
  struct Point {
    const char* machine;
    aie::ProductShape shape;
    double macsPerCycle;
  };
  const std::vector<Point> points{
      {"npu1", {64, 232, 64, I8, I8}, 233.0},     {"npu1", {112, 112, 112, I8, I8}, 212.5},
      {"npu1", {64, 216, 64, I8, I16}, 217.6},    {"npu1", {96, 112, 96, I8, I16}, 192.0},
      {"npu1", {48, 280, 48, I8, I32}, 192.0},    {"npu1", {80, 88, 96, I8, I32}, 146.0},
      {"npu1", {64, 104, 64, BF16, BF16}, 112.6}, {"npu1", {96, 56, 96, BF16, BF16}, 99.8},
      {"npu2", {64, 232, 64, I8, I8}, 450.6},     {"npu2", {144, 72, 144, I8, I8}, 343.0},
      {"npu2", {64, 216, 64, I8, I16}, 419.8},    {"npu2", {128, 72, 112, I8, I16}, 307.2},
      {"npu2", {48, 280, 48, I8, I32}, 384.0},    {"npu2", {96, 64, 96, I8, I32}, 256.0},
      {"npu2", {48, 152, 48, BF16, BF16}, 158.1}, {"npu2", {112, 48, 96, BF16, BF16}, 137.2}};
  for (auto [machine, shape, macsPerCycle] : points) {
    shape.bfp16 = shape.operands == BF16;
    const double rate =
        static_cast<double>(shape.m * shape.k * shape.n) / aie::productCycles(specOf(machine), shape);
    EXPECT_THAT(rate, isNear(macsPerCycle, 0.11))
        << machine << " " << shape.m << "x" << shape.k << "x" << shape.n;
  }
}

// mlir-aie's programming guide, section 4c: 1024 elements times a scalar.
TEST(VliwTiming, StreamsAreNearThePublishedCycles) {
  const auto cycles = [](ElementType type, bool isVector, bool mayAlias) {
    return aie::streamCycles(specOf("npu1"), {1024, type, 1, 1, {core::Operation::Mul}, isVector, mayAlias});
  };
  EXPECT_THAT(cycles(I32, false, true), isNear(12297, 0.02));
  EXPECT_THAT(cycles(I32, true, true), isNear(1490, 0.1));
  EXPECT_THAT(cycles(I32, true, false), isNear(339, 0.1));
  EXPECT_THAT(cycles(I16, true, false), isNear(78, 0.1));
}

/// A function with a loop of 1000 trips. Each loads %x, makes %y of it and of %total, and stores that.
std::string loopOf(const std::string& name, const std::string& type, const std::string& body,
                   const std::string& attributes = "") {
  return fmt::format(R"(func.func @{0}(%a: memref<1000x{1}>, %b: memref<1000x{1}>) {3} {{
    %from = arith.constant 0 : index %step = arith.constant 1 : index %to = arith.constant 1000 : index
    %first = memref.load %a[%from] : memref<1000x{1}>
    scf.for %i = %from to %to step %step iter_args(%total = %first) -> {1} {{
      %x = memref.load %a[%i] : memref<1000x{1}>
      %y = {2} : {1}
      memref.store %y, %b[%i] : memref<1000x{1}>
      scf.yield %y : {1}
    }}
    return
  }}
  )",
                     name, type, body, attributes);
}

TEST(VliwTiming, ALoopIsBoundBySlotsOrByARecurrence) {
  const aie::VliwSpec& vliw = specOf("npu1").vliw;
  const auto perTrip = [](const std::string& type, const std::string& body) {
    return cyclesOf(loopOf("f", type, body)) / 1000;
  };
  EXPECT_EQ(perTrip("i32", "arith.muli %x, %x"), 1);
  EXPECT_EQ(perTrip("i32",
                    "arith.addi %x, %x : i32 %z = arith.xori %y, %x : i32 memref.store %z, %a[%i] : "
                    "memref<1000xi32> %unused = arith.addi %x, %x"),
            2);
  EXPECT_EQ(perTrip("i32", "arith.muli %x, %total"), vliw.multiplyLatency);
  EXPECT_GT(perTrip("i32", "arith.divsi %first, %x"), vliw.divideCycles);
  EXPECT_GT(perTrip("f32", "arith.addf %x, %x"), vliw.softFloatCycles);
  EXPECT_EQ(perTrip("f32", "math.exp %first"), 1) << "it is computed once";
}

TEST(VliwTiming, AShortInnerLoopIsUnrolledAndTheNextOnePipelined) {
  const uint64_t cycles =
      cyclesOf(function("%a: memref<1000x4xi32>, %b: memref<1000xi32>", R"(%n = arith.constant 1000 : index
      scf.for %i = %c0 to %n step %c1 { scf.for %k = %c0 to %c4 step %c1 {
        %x = memref.load %a[%i, %k] : memref<1000x4xi32>
        %y = memref.load %b[%i] : memref<1000xi32>
        %z = arith.addi %x, %y : i32
        memref.store %z, %b[%i] : memref<1000xi32>
      } })"));
  EXPECT_THAT(cycles, isNear(4000, 0.01));
}

TEST(VliwTiming, ALinkedBodyCannotTellItsPointersApart) {
  const std::string types = "(memref<1000xi32>, memref<1000xi32>)";
  const std::string caller =
      function("%a: memref<1000xi32>, %b: memref<1000xi32>", "func.call @k(%a, %b) : " + types + " -> ()");
  std::string body = loopOf("k", "i32", "arith.muli %x, %first", "attributes {tilegauge.linked}");
  EXPECT_EQ(cyclesOf(caller + body) / 1000, 12);
  body.insert(body.find(')'), " {llvm.noalias}");
  EXPECT_EQ(cyclesOf(caller + body) / 1000, 1);
  EXPECT_EQ(
      cyclesOf(caller + loopOf("k", "i32", "arith.divsi %x, %x", "attributes {tilegauge.cycles = 500}")),
      500);
}

TEST(VliwTiming, OnlyPackedTilesReachTheMatrixUnit) {
  const uint64_t packed =
      cyclesOf(function("%a: memref<8x4x4x8xbf16>, %b: memref<8x4x4x8xbf16>, %c: memref<8x8x4x4xf32>",
                        "linalg.mmt4d ins(%a, %b : memref<8x4x4x8xbf16>, memref<8x4x4x8xbf16>) outs(%c : "
                        "memref<8x8x4x4xf32>)"));
  EXPECT_EQ(packed, aie::productCycles(specOf("npu1"), {32, 32, 32, BF16, F32}));
  const uint64_t rows = cyclesOf(function(
      "%a: memref<32x32xbf16>, %b: memref<32x32xbf16>, %c: memref<32x32xf32>",
      "linalg.matmul ins(%a, %b : memref<32x32xbf16>, memref<32x32xbf16>) outs(%c : memref<32x32xf32>)"));
  const uint64_t scalar =
      aie::productCycles(specOf("npu1"), {32, 32, 32, BF16, F32, aie::ProductShape::Layout::Scalar});
  EXPECT_GT(rows, 3 * packed);
  EXPECT_GT(scalar, 10 * rows);
}

TEST(VliwTiming, ElementwiseLinalgRunsAtTheStoreSlotsRate) {
  const uint64_t cycles = cyclesOf(
      function("%a: memref<64x64xi16>, %b: memref<64x64xi16>",
               "linalg.add ins(%a, %a : memref<64x64xi16>, memref<64x64xi16>) outs(%b : memref<64x64xi16>)"));
  EXPECT_THAT(cycles, isNear(1.08 * 64 * 64 * 2 / specOf("npu1").vliw.storeBytes, 0.08));
}

}  // namespace
}  // namespace tilegauge::compiler::test
