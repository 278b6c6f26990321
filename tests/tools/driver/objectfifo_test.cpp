#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include <numeric>

#include "tests/tools/driver/programs.h"

// Designs from text to values. Each takes 1, 2, 3, ... through @in, and gives what @out brings back.
namespace tilegauge::driver {
namespace {

using testing::ElementsAre;
using Values = std::vector<double>;

Values counting(int count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

std::string fifo(std::string_view name, std::string_view ends, int size, std::string_view attributes = "",
                 std::string_view tail = "") {
  return fmt::format("aie.objectfifo @{}({}) {{{}}} : !aie.objectfifo<memref<{}xi32>> {}\n", name, ends,
                     attributes, size, tail);
}

/// A core that adds the first and the last object of a window, or copies if that has one.
struct Worker {
  std::string tile = "%a";
  std::string from = "in";
  std::string to = "out";
  int size = 4;
  int window = 1;
  int step = 1;

  std::string text() const {
    return fmt::format(R"(aie.core({0}) {{
  cf.br ^again
^again:
  %window = aie.objectfifo.acquire @{1}(Consume, {4}) : !aie.objectfifosubview<{3}>
  %first = aie.objectfifo.subview.access %window[0] : !aie.objectfifosubview<{3}> -> {3}
  %last = aie.objectfifo.subview.access %window[{5}] : !aie.objectfifosubview<{3}> -> {3}
  %result = aie.objectfifo.acquire @{2}(Produce, 1) : {3}
  affine.for %i = 0 to {7} {{
    %p = affine.load %first[%i] : {3}
    %q = affine.load %last[%i] : {3}
    %sum = arith.addi %p, %q : i32
    affine.store {8}, %result[%i] : {3}
  }}
  aie.objectfifo.release @{1}(Consume, {6})
  aie.objectfifo.release @{2}(Produce, 1)
  cf.br ^again
}}
)",
                       tile, from, to, fmt::format("memref<{}xi32>", size), window, window - 1, step, size,
                       window == 1 ? "%p" : "%sum");
  }
};

class ObjectFifo : public testing::Test {
 protected:
  /// %a and %b are neighbours, and %c and %d are no one's.
  static driver::Run run(const std::string& design, int sent, int received, std::string_view tiles = kTiles) {
    const auto transfer = [](std::string_view buffer, int count, std::string_view name, int id) {
      return fmt::format(
          "aiex.npu.dma_memcpy_nd(%{}[0, 0, 0, 0][1, 1, 1, {}][0, 0, 0, 1]) {{metadata = @{}, id = {} : "
          "i64}} : memref<{}xi32>",
          buffer, count, name, id, count);
    };
    const int size = std::max(sent, 1);
    put("design.mlir",
        fmt::format(R"(aie.device(npu1) {{ {} {}
aie.runtime_sequence(%x: memref<{}xi32>, %y: memref<{}xi32>) {{
  {}
  {}
  aiex.npu.dma_wait {{symbol = @out}}
}} }})",
                    tiles, design, size, received, sent > 0 ? transfer("x", sent, "in", 0) : "",
                    transfer("y", received, "out", 1)));
    const Values x = counting(size);
    put("x.bin", rawBytes(std::vector<int32_t>(x.begin(), x.end())));
    put("w.json",
        R"({"program": "design.mlir", "buffers": {"x": {"file": "x.bin"}, "y": {}}, "calls": [{"args": ["x", "y"]}]})");
    return Job({"w.json"}).run();
  }

  static Values outputOf(const std::string& design, int sent, int received, std::string_view tiles = kTiles) {
    const driver::Run result = run(design, sent, received, tiles);
    for (const Finding& finding : result.report.verdict.findings)
      ADD_FAILURE() << finding.message << "\n" << design;
    return result.buffers.contains("y") ? valuesOf(result.buffers.at("y")) : Values();
  }

  static constexpr std::string_view kTiles =
      R"(%shim = aie.tile(0, 0) %mem = aie.tile(0, 1) %a = aie.tile(0, 2)
    %b = aie.tile(0, 3) %c = aie.tile(2, 2) %d = aie.tile(3, 5))";

  Scratch scratch;
};

/// Whole designs take a while, so each property gets few of them.
void checkSome(const std::function<void()>& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = 12;
  const auto result = rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

TEST_F(ObjectFifo, AWindowSlidesOverTheObjectsInOrderWhateverCarriesThem) {
  checkSome([] {
    const int size = between(1, 5);
    const int window = between(2, 4);
    const int step = between(1, window);
    const int outputs = between(1, 9);
    const std::string second = *rc::gen::element<std::string>("%b", "%c");
    const std::string design = fifo("in", "%shim, {%a}, 2", size) +
                               fifo("middle", fmt::format("%a, {{{}}}, {}", second, between(window, 6)), size,
                                    between(0, 2) == 0 ? "via_DMA = true" : "") +
                               fifo("out", second + ", {%shim}, 1", size) +
                               Worker{.to = "middle", .size = size}.text() +
                               Worker{second, "middle", "out", size, window, step}.text();
    Values expected;
    for (int o = 0; o < outputs; ++o) {
      for (int i = 1; i <= size; ++i) expected.push_back(2 * (o * step * size + i) + (window - 1) * size);
    }
    RC_ASSERT(outputOf(design, ((outputs - 1) * step + window) * size, outputs * size) == expected);
  });
}

TEST_F(ObjectFifo, ADistributeAndAJoinPutEachSliceBackAndRepeatWholeObjects) {
  checkSome([] {
    const int branches = between(2, 4);
    const int repeats = between(1, 2);
    const int depth = between(1, 2);
    const std::string repeated = repeats > 1 ? "repeat_count = 2 : i32" : "";
    std::string design;
    std::vector<std::string> parts;
    std::vector<std::string> results;
    std::vector<int> offsets;
    int whole = 0;
    for (int b = 0; b < branches; ++b) {
      const Worker worker = {fmt::format("%{:c}", 'a' + b), fmt::format("part{}", b),
                             fmt::format("result{}", b), between(1, 4)};
      design += fifo(worker.from, "%mem, {" + worker.tile + "}, 2", worker.size, repeated) +
                fifo(worker.to, worker.tile + ", {%mem}, 2", worker.size) + worker.text();
      parts.push_back(worker.from);
      results.push_back(worker.to);
      offsets.push_back(std::exchange(whole, whole + worker.size));
    }
    design += fifo("in", fmt::format("%shim, {{%mem}}, {}", depth), whole) +
              fifo("out", "%mem, {%shim}, 1", whole) +
              fmt::format(
                  "aie.objectfifo.link [@in] -> [@{0}] ([] [{2}])\naie.objectfifo.link [@{1}] -> [@out] "
                  "([{2}] [])\n",
                  fmt::join(parts, ", @"), fmt::join(results, ", @"), fmt::join(offsets, ", "));
    const int objects = between(1, 5);
    Values expected;
    for (int turn = 0; turn < objects * repeats; ++turn) {
      const int object = turn / repeats;
      for (int i = 1; i <= whole; ++i) expected.push_back(object * whole + i);
    }
    RC_ASSERT(outputOf(design, objects * whole, objects * whole * repeats) == expected);
  });
}

constexpr const char* kLink = "aie.objectfifo.link [@in] -> [@out] ([] [])\n";

TEST_F(ObjectFifo, ALinkCutsTheStreamIntoTheObjectsOfEachSide) {
  for (const auto& [in, out] : {std::pair(12, 4), std::pair(4, 12)}) {
    const std::string design = fifo("in", "%shim, {%mem}, 2", in) + fifo("down", "%mem, {%a}, 2", out) +
                               fifo("out", "%a, {%shim}, 2", out) +
                               "aie.objectfifo.link [@in] -> [@down] ([] [])\n" +
                               Worker{.from = "down", .size = out}.text();
    EXPECT_EQ(outputOf(design, 36, 36), counting(36));
  }
}

TEST_F(ObjectFifo, DimensionsOrderTheReadingAndTheWriting) {
  const std::string transposed = "[<size = 3, stride = 1>, <size = 2, stride = 3>]";
  EXPECT_THAT(outputOf(fifo("in", "%shim, {%mem}, 2", 6) +
                           fifo("out", "%mem dimensionsToStream " + transposed + ", {%shim}, 2", 6) + kLink,
                       6, 6),
              ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(outputOf(fifo("in", "%shim, {%a dimensionsFromStream " + transposed + "}, 2", 6) +
                           fifo("out", "%a, {%shim}, 2", 6) + kLink,
                       6, 6),
              ElementsAre(1, 3, 5, 2, 4, 6));
}

TEST_F(ObjectFifo, PaddingIsAddedOnTheWayOut) {
  const std::string design = fifo("in", "%shim, {%mem}, 2", 2) +
                             fifo("out", "%mem dimensionsToStream [<size = 2, stride = 1>], {%shim}, 2", 5,
                                  "padDimensions = #aie<bd_pad_layout_array[<const_pad_before = 1, "
                                  "const_pad_after = 2>]>, padValue = 9 : i32") +
                             kLink;
  EXPECT_THAT(outputOf(design, 4, 10), ElementsAre(9, 1, 2, 9, 9, 9, 3, 4, 9, 9));
}

TEST_F(ObjectFifo, ACoreRepeatsEachObjectThatItProduces) {
  for (const char* depth : {"1", "2"}) {
    const std::string design =
        fifo("in", "%shim, {%a}, 2", 2) +
        fifo("out", std::string("%a, {%shim}, ") + depth, 2, "repeat_count = 2 : i32") +
        Worker{.size = 2}.text();
    EXPECT_THAT(outputOf(design, 6, 12), ElementsAre(1, 2, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6));
  }
}

TEST_F(ObjectFifo, InitialObjectsAreSentOnceOrForEachIteration) {
  const std::string values = "= [dense<[5, 6]> : memref<2xi32>, dense<7> : memref<2xi32>]";
  const std::string once = fifo("out", "%mem, {%shim}, 2", 2, "", values);
  const std::string twice = fifo("out", "%mem, {%shim}, 2", 2, "iter_count = 2 : i32", values);
  EXPECT_THAT(outputOf(once, 0, 4), ElementsAre(5, 6, 7, 7));
  EXPECT_THAT(rulesOf(run(once, 0, 8).report), ElementsAre("deadlock"));
  EXPECT_THAT(outputOf(twice, 0, 8), ElementsAre(5, 6, 7, 7, 5, 6, 7, 7));
  EXPECT_THAT(rulesOf(run(twice, 0, 10).report), ElementsAre("deadlock"));
}

TEST_F(ObjectFifo, AConsumerMayTakeSmallerObjectsThanAreProduced) {
  const std::string design = fifo("in", "%shim, {%a}, 2", 8) +
                             fifo("middle", "%a, {%b}, 2", 8, "", "-> !aie.objectfifo<memref<2xi32>>") +
                             fifo("out", "%b, {%shim}, 2", 2) + Worker{.to = "middle", .size = 8}.text() +
                             Worker{.tile = "%b", .from = "middle", .size = 2}.text();
  EXPECT_EQ(outputOf(design, 24, 24), counting(24));
}

TEST_F(ObjectFifo, ABroadcastStopsAtTheConsumerThatTakesNothing) {
  const std::string design =
      fifo("in", "%shim, {%a, %c}, 2", 64) + fifo("out", "%a, {%shim}, 2", 64) + Worker{.size = 64}.text();
  EXPECT_EQ(outputOf(design, 128, 128), counting(128));
  const std::vector<Finding> findings = run(design, 512, 512).report.verdict.findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "deadlock");
  EXPECT_THAT(findings[0].message, testing::HasSubstr("@in"));
}

TEST_F(ObjectFifo, AStreamPortStandsInForTheDmaAndItsObjects) {
  const std::string design =
      fifo("in", "%shim, {%a}, 2", 1, "aie_stream = 1 : i32, aie_stream_port = 0 : i32") +
      fifo("out", "%a, {%shim}, 2", 1, "aie_stream = 0 : i32, aie_stream_port = 0 : i32") + R"(
aie.core(%a) {
  %port = arith.constant 0 : i32
  affine.for %i = 0 to 3 {
    %v = aie.get_stream(%port : i32) : i32
    %square = arith.muli %v, %v : i32
    aie.put_stream(%port : i32, %square : i32)
  }
  aie.end
})";
  EXPECT_THAT(outputOf(design, 3, 3), ElementsAre(1, 4, 9));
}

TEST_F(ObjectFifo, ObjectsThatOverflowAMemoryTileLieOnItsNeighbour) {
  constexpr int kSize = 80 * 1024;
  EXPECT_EQ(outputOf(fifo("in", "%shim, {%mem}, 2", kSize) + fifo("out", "%mem, {%shim}, 2", kSize) + kLink,
                     2 * kSize, 2 * kSize),
            counting(2 * kSize));
}

TEST_F(ObjectFifo, LogicalTilesArePlaced) {
  const std::string design = fifo("in", "%shim, {%mem}, 2", 4) + fifo("down", "%mem, {%a}, 2", 4) +
                             fifo("middle", "%a, {%b}, 2", 4) + fifo("out", "%b, {%other}, 2", 4) +
                             "aie.objectfifo.link [@in] -> [@down] ([] [])\n" +
                             Worker{.from = "down", .to = "middle"}.text() +
                             Worker{.tile = "%b", .from = "middle"}.text();
  EXPECT_EQ(
      outputOf(design, 20, 20,
               R"(%shim = aie.logical_tile<ShimNOCTile>(?, ?) %other = aie.logical_tile<ShimNOCTile>(?, ?)
    %mem = aie.logical_tile<MemTile>(?, ?) %a = aie.logical_tile<CoreTile>(?, ?) %b = aie.logical_tile<CoreTile>(2, ?))"),
      counting(20));
}

TEST_F(ObjectFifo, AReleaseThatOnlyALaterTripLacksIsFoundWhenItRuns) {
  const std::string design = fifo("in", "%shim, {%a}, 2", 4) + fifo("out", "%a, {%shim}, 2", 4) + R"(
aie.core(%a) {
  %object = aie.objectfifo.acquire @in(Consume, 1) : memref<4xi32>
  affine.for %i = 0 to 2 {
    aie.objectfifo.release @in(Consume, 1)
  }
  aie.end
})";
  const std::vector<Finding> findings = run(design, 4, 4).report.verdict.findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].message, testing::HasSubstr("releases 1 object of @in, and the core holds 0"));
}

}  // namespace
}  // namespace tilegauge::driver
