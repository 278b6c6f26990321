// What a core tells the model: requests, touches, faults, idleness, and what it does without values.

#include <fmt/format.h>

#include "isa/base/error.h"
#include "tests/compiler-bridge/core/core_run.h"

namespace tilegauge::compiler::test {
namespace {

using Kind = core::Request::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using enum ElementType;

const std::string kTwo = "%a: memref<16xi32>, %b: memref<16xi32>";
const std::string kForever =
    "%n = arith.constant 9223372036854775807 : index scf.for %t = %c0 to %n step %c1 ";

Tensor filled(int32_t value) { return tensorOf(I32, {16}, std::vector(16, value)); }

/// "line: message [rule]".
std::string faultOf(const std::string& text, const std::vector<Tensor>& contents = {},
                    bool hasValues = true) {
  CoreRun run(text);
  run.start(contents, hasValues);
  const core::Request& last = run.finish();
  if (last.kind != Kind::Fault) return "none";
  std::string lines;
  for (const Location& location : last.fault->locations) lines += fmt::format("{}: ", location.line);
  return fmt::format("{}{} [{}]", lines, last.fault->message, last.fault->rule);
}

TEST(CoreFaults, GiveTheIndexAndTheShapeWithAndWithoutValues) {
  const std::string past = function("%a: memref<4x8xi16>", R"(scf.for %i = %c0 to %c9 step %c1 {
      %x = memref.load %a[%c2, %i] : memref<4x8xi16> })");
  const std::string vector = function(kTwo, R"(%v = arith.constant dense<1> : vector<8xi32>
      vector.store %v, %b[%c9] : memref<16xi32>, vector<8xi32>)");
  const std::string cast = function(kTwo, R"(%z = arith.constant 0 : i32
      %w = memref.reinterpret_cast %a to offset: [0], sizes: [3, 8], strides: [8, 1] : memref<16xi32> to memref<3x8xi32>
      linalg.fill ins(%z : i32) outs(%w : memref<3x8xi32>))");
  for (const bool hasValues : {true, false}) {
    EXPECT_EQ(faultOf(past, {}, hasValues), "3: reads [2, 8] of @m0, which is 4x8xi16 [out-of-bounds]");
    EXPECT_EQ(faultOf(vector, {}, hasValues), "3: writes [9 to 16] of @m1, which is 16xi32 [out-of-bounds]");
    EXPECT_EQ(faultOf(cast, {}, hasValues), "4: writes bytes 0 to 95 of @m0, which has 64 [out-of-bounds]");
  }
}

TEST(CoreFaults, NameTheLoadOfAnUndefinedAddressOrBranch) {
  const std::string start = R"(%x = memref.load %b[%c0] : memref<16xi32>
      %y = arith.muli %x, %x : i32
      %i = arith.index_cast %y : i32 to index
      )";
  EXPECT_EQ(faultOf(function(kTwo, start + "%z = memref.load %a[%i] : memref<16xi32>"), {filled(0)}),
            "5: 2: an address depends on a value that nothing wrote, read from @m1 [uninitialized-read]");
  EXPECT_THAT(faultOf(function(kTwo, start + "scf.for %k = %c0 to %i step %c1 { }")),
              HasSubstr("5: 2: the number of a loop's trips depends"));
  EXPECT_EQ(faultOf(function(kTwo, start + "%p = arith.cmpi eq, %i, %c1 : index cf.assert %p, \"not one\""),
                    {filled(0), filled(2)}),
            "5: assertion failed: not one [assertion]");
}

TEST(CoreMarks, AreKeptByCopiesAndSpreadByArithmetic) {
  CoreRun run(function(kTwo + ", %out: memref<4xi32>", R"(%good = memref.load %a[%c0] : memref<16xi32>
      %bad = memref.load %b[%c0] : memref<16xi32>
      %sum = arith.addi %good, %bad : i32
      %holds = arith.cmpi eq, %good, %good : i32
      %chosen = arith.select %holds, %good, %bad : i32
      %v = vector.from_elements %good, %bad, %sum, %chosen : vector<4xi32>
      vector.store %v, %out[%c0] : memref<4xi32>, vector<4xi32>)"));
  run.start({filled(1)});
  ASSERT_EQ(run.finish().kind, Kind::End);
  const std::vector<uint8_t>& marks = run.marks[2];
  EXPECT_THAT((std::array{marks[0], marks[4], marks[8], marks[12]}),
              ElementsAre(0, core::kUnwritten, core::kComputed, 0));
}

TEST(CoreVectors, ReduceScanAndPassWideIntegers) {
  // %m is [[1, 2], [3, 4]], and %row its last row.
  const auto resultOf = [](const std::string& body) {
    CoreRun run(
        function("%a: memref<2x2xi32>", R"(%m = vector.load %a[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
      %row = vector.extract %m[1] : vector<2xi32> from vector<2x2xi32>)" +
                                            body + R"(
      vector.store %r, %a[%c0, %c0] : memref<2x2xi32>, vector<2xi32>)"));
    run.start({tensorOf<int32_t>(I32, {2, 2}, {1, 2, 3, 4})});
    run.finish();
    return std::pair(run.values<int32_t>(0)[0], run.values<int32_t>(0)[1]);
  };
  EXPECT_EQ(resultOf(" %r = vector.multi_reduction <add>, %m, %row [1] : vector<2x2xi32> to vector<2xi32>"),
            std::pair(6, 11));
  EXPECT_EQ(resultOf(" %r = vector.multi_reduction <mul>, %m, %row [0] : vector<2x2xi32> to vector<2xi32>"),
            std::pair(9, 32));
  EXPECT_EQ(resultOf(R"( %s, %r = vector.scan <add>, %m, %row {inclusive = true, reduction_dim = 1 : i64}
      : vector<2x2xi32>, vector<2xi32>)"),
            std::pair(3, 7));
  EXPECT_EQ(
      resultOf(
          R"( %r = vector.contract {kind = #vector.kind<maxsi>, iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %m, %row, %row : vector<2x2xi32>, vector<2xi32> into vector<2xi32>)"),
      std::pair(8, 16));
  EXPECT_EQ(resultOf(R"( %x = arith.constant -5 : i32
      %wide = arith.extui %x : i32 to i384
      %low = arith.trunci %wide : i384 to i64
      %one = vector.broadcast %low : i64 to vector<1xi64>
      %r = vector.bitcast %one : vector<1xi64> to vector<2xi32>)"),
            std::pair(-5, 0));
}

TEST(CoreRounding, FollowsTheModeUnlessTheOpHasOne) {
  const std::string text =
      function("%x: memref<f32>, %out: memref<2xbf16>", R"(%v = memref.load %x[] : memref<f32>
      %sticky = arith.truncf %v : f32 to bf16
      %stated = arith.truncf %v to_nearest_even : f32 to bf16
      memref.store %sticky, %out[%c0] : memref<2xbf16>
      memref.store %stated, %out[%c1] : memref<2xbf16>)");
  const auto rounded = [](const std::string& program, uint32_t bits) {
    CoreRun run(program);
    run.start({tensorOf<uint32_t>(F32, {}, {bits})}, true, numeric::Rounding::Down);
    run.finish();
    return run.values<uint16_t>(1);
  };
  EXPECT_THAT(rounded(text, 0x3F80C000), ElementsAre(0x3F80, 0x3F81));
  EXPECT_THAT(rounded(text, 0xBF804000), ElementsAre(0xBF81, 0xBF80));
  std::string upward = text;
  upward.insert(upward.find('{'), "attributes {tilegauge.rounding = \"upward\"} ");
  EXPECT_THAT(rounded(upward, 0x3F804000), ElementsAre(0x3F81, 0x3F80));
}

TEST(CoreRequests, ComeWithTheExactBytesThatWereTouched) {
  CoreRun run(function(kTwo, R"(func.call @acquire(%c3) : (index) -> ()
      scf.for %i = %c0 to %c4 step %c2 {
        %x = memref.load %a[%c5] : memref<16xi32>
        memref.store %x, %b[%i] : memref<16xi32>
      }
      %part = memref.subview %b[4] [2] [1] : memref<16xi32> to memref<2xi32, strided<[1], offset: 4>>
      func.call @k(%part, %c7) : (memref<2xi32, strided<[1], offset: 4>>, index) -> ())") +
              "func.func private @k(memref<2xi32, strided<[1], offset: 4>>, index)\n");
  run.start({filled(1)});
  const core::Request& request = run.resume();
  EXPECT_EQ(std::pair(request.kind, request.lock), std::pair(Kind::AcquireGreaterEqual, uint64_t{3}));
  run.resume();
  ASSERT_EQ(request.kind, Kind::Call);
  EXPECT_EQ(
      std::tuple(request.arguments[0].memory, request.arguments[0].offsetBytes, request.arguments[1].scalar),
      std::tuple(1, 16, 7));
  std::vector<std::string> touches;
  for (const auto& [touch, location] : request.touches) {
    touches.push_back(fmt::format("{}: {} {} {}-{}", run.program.locations[location].line,
                                  touch.isWrite ? "writes" : "reads", touch.memory, touch.begin, touch.end));
  }
  EXPECT_THAT(touches,
              testing::UnorderedElementsAre("4: reads 0 20-24", "5: writes 1 0-4", "5: writes 1 8-12"));
}

TEST(CoreLoops, ThatChangeNothingAreIdle) {
  const auto endOf = [](const std::string& body) {
    CoreRun run(function(kTwo, body));
    run.start({filled(0), filled(0)});
    return run.resume(100'000).kind;
  };
  const std::string increment =
      "{ %x = memref.load %a[%c0] : memref<16xi32> %one = arith.constant 1 : i32 %y = arith.addi %x, %one : "
      "i32 ";
  EXPECT_EQ(endOf(kForever + "{ }"), Kind::Idle);
  EXPECT_EQ(
      endOf("cf.br ^a(%c0 : index) ^a(%i: index): %j = arith.addi %i, %c1 : index cf.br ^a(%j : index) ^b:"),
      Kind::Idle);
  EXPECT_EQ(endOf(kForever + increment + "memref.store %y, %b[%c0] : memref<16xi32> }"), Kind::Idle);
  EXPECT_EQ(endOf(kForever + increment + "memref.store %y, %a[%c0] : memref<16xi32> }"), Kind::BudgetUsed);
}

TEST(CoreLoops, ThatPollGoOnOnceTheFlagIsWritten) {
  CoreRun run(function(kTwo, R"(scf.while : () -> () {
        %x = memref.load %a[%c1] : memref<16xi32>
        %zero = arith.constant 0 : i32
        %waits = arith.cmpi eq, %x, %zero : i32
        scf.condition(%waits)
      } do { scf.yield })"));
  for (const bool hasValues : {true, false}) {
    run.start({filled(0)}, hasValues);
    ASSERT_EQ(run.resume().kind, Kind::Idle);
    EXPECT_EQ(run.touches.at(0).touch.begin, 4);
    EXPECT_EQ(run.resume().kind, Kind::Idle);
    run.memories[0].data[4] = std::byte{1};
    EXPECT_EQ(run.resume().kind, Kind::End);
  }
}

TEST(CoreWithoutValues, TimesANestInClosedForm) {
  CoreRun run(function(kTwo, R"(%n = arith.constant 10000 : index
      scf.for %i = %c0 to %n step %c1 { scf.for %j = %c0 to %n step %c1 { scf.for %k = %c0 to %c16 step %c1 {
        %x = memref.load %a[%k] : memref<16xi32>
        %y = arith.muli %x, %x : i32
        memref.store %y, %b[%k] : memref<16xi32>
      } } })"));
  run.start({}, false);
  ASSERT_EQ(run.finish().kind, Kind::End);
  EXPECT_LT(run.interpreter->steps(), 100);
  EXPECT_EQ(run.interpreter->tally().macs[I32], 1'600'000'000);
  EXPECT_GT(run.cycles, 1'600'000'000);
}

TEST(CoreWithoutValues, KeepsWhatDecidesAndSaysWhereItIsLacking) {
  CoreRun run(function(kTwo + ", %c: memref<16xi32>", R"(%x = memref.load %a[%c0] : memref<16xi32>
      %n = arith.index_cast %x : i32 to index
      scf.for %i = %c0 to %n step %c1 { func.call @release(%c0) : (index) -> () }
      %y = memref.load %b[%c0] : memref<16xi32>
      %p = arith.cmpi slt, %y, %x : i32
      scf.if %p { memref.store %y, %c[%c0] : memref<16xi32> })"));
  std::vector<bool> kept(3);
  core::keepDecidingMemories(run.program, kept);
  EXPECT_THAT(kept, ElementsAre(true, true, false));
  const auto guessesWith = [&](const std::vector<Tensor>& contents) {
    run.start(contents, false);
    run.finish();
    std::map<uint32_t, bool> guesses;
    for (const core::Guess& guess : run.interpreter->guesses())
      guesses[guess.location.line] = guess.decidesRequests;
    return guesses;
  };
  EXPECT_THAT(guessesWith({filled(3), filled(1)}), ElementsAre());
  EXPECT_THAT(guessesWith({filled(3)}), ElementsAre(std::pair(7, false)));
  EXPECT_THAT(guessesWith({}), ElementsAre(std::pair(4, true), std::pair(7, false)));
}

TEST(CoreWithoutValues, DoesNotKnowWhatAnExternalReturns) {
  CoreRun run(
      function(kTwo, "%p = func.call @g() : () -> i1 scf.if %p { func.call @release(%c0) : (index) -> () }") +
      "func.func private @g() -> i1\n");
  run.start({}, false);
  EXPECT_EQ(run.finish().kind, Kind::End);
  EXPECT_THAT(run.interpreter->guesses(), ElementsAre(testing::Field(&core::Guess::decidesRequests, true)));
}

TEST(CoreLowering, ReportsTheDeepestStack) {
  const CoreRun run(function(kTwo, R"(%x = memref.alloca() : memref<100xi8>
      func.call @g() : () -> ()
      func.call @g() : () -> ())") +
                    "func.func private @g() { %y = memref.alloca() : memref<8xf32> return }\n");
  EXPECT_EQ(run.program.stackBytes, 132);
}

TEST(CoreLowering, RefusesAtTheOp) {
  const auto lower = [](const std::string& body, const std::string& rest = "") {
    return [=] { CoreRun(function(kTwo, body) + rest); };
  };
  EXPECT_THAT(lower("\n%p = memref.extract_aligned_pointer_as_index %a : memref<16xi32> -> index"),
              refusesAt<Unsupported>(3, "cannot execute 'memref.extract_aligned_pointer_as_index'"));
  EXPECT_THAT(lower("%u = memref.cast %a : memref<16xi32> to memref<*xi32> %m = memref.cast %u : "
                    "memref<*xi32> to memref<4x4xi32>"),
              refusesAt<Unsupported>(2, "rank 1 is cast to memref<4x4xi32>"));
  EXPECT_THAT(lower("%t = tensor.empty() : tensor<4xf32>"),
              refusesAt<Unsupported>(2, "cannot hold tensor<4xf32>"));
  EXPECT_THAT(lower("%v = arith.constant dense<0> : vector<99999x99999xi8>"),
              refusesAt<Unsupported>(2, "lanes"));

  EXPECT_THAT(lower("func.call @g() : () -> ()", "func.func @g() { func.call @g() : () -> () return }"),
              refusesAt<Unsupported>(5, "@g calls itself"));
}

}  // namespace
}  // namespace tilegauge::compiler::test
