#include <bit>
#include <numeric>

#include "isa/base/file.h"
#include "tests/compiler-bridge/gpu/nvptx/kernel_run.h"

namespace tilegauge::compiler::test {
namespace {

using enum ElementType;
using testing::Each;
using testing::ElementsAre;

const Source& kernels() {
  static const Source source(
      readFile(TILEGAUGE_SOURCE_DIR "/tests/compiler-bridge/gpu/nvptx/kernels.mlir", 1 << 20),
      "kernels.mlir");
  return source;
}

template <typename T>
Tensor counting(ElementType type, const Shape& shape) {
  std::vector<T> values(TensorType{type, shape}.elements());
  std::iota(values.begin(), values.end(), 0);
  return tensorOf(type, shape, values);
}

/// "rule at line" for the first finding, where the line is of the MLIR file.
std::string firstFinding(const sim::Outcome& outcome) {
  if (outcome.verdict.findings.empty()) return "none";
  const Finding& finding = outcome.verdict.findings.front();
  const auto place =
      std::ranges::find_if(finding.locations, [](const Location& at) { return at.file.ends_with(".mlir"); });
  return finding.rule + " at " + (place == finding.locations.end() ? "no line" : std::to_string(place->line));
}

TEST(Kernel, TakesScalarsAndCallsHelpers) {
  const auto scale = [](uint64_t count) {
    return KernelRun(kernels(), "scale", 32)
        .with(tensorOf<float>(F32, {3}, {1, 2, 3}))
        .withScalar(F32, std::bit_cast<uint32_t>(0.5F))
        .withScalar(I64, count)
        .with(Buffer{{F32, {3}}});
  };
  EXPECT_THAT(scale(3).valuesAfter<float>("b1"), ElementsAre(0.5, 2, 4.5));
  EXPECT_EQ(firstFinding(scale(4).run()), "out-of-bounds at 12");
}

TEST(Kernel, SharesMemoryInABlockOfItsDeclaredSize) {
  const auto mirror = [](uint64_t threads) {
    return KernelRun(kernels(), "mirror.block", threads).with(counting<float>(F32, {8, 8}));
  };
  const auto mirrored = mirror(64).valuesAfter<float>("b0");
  EXPECT_EQ(mirrored.front(), 63);
  EXPECT_EQ(mirrored.back(), 0);
  EXPECT_THAT([&] { mirror(32).run(); },
              refusesAt<InputError>(0, "32x1x1 where the kernel's known_block_size is 64x1x1"));
}

TEST(Kernel, SeesTheSizesOfItsBuffers) {
  EXPECT_THAT(KernelRun(kernels(), "row_sums", 2)
                  .with(counting<int32_t>(I32, {2, 3}))
                  .with(Buffer{{I32, {2}}})
                  .valuesAfter<int32_t>("b1"),
              ElementsAre(3, 12));
}

TEST(Kernel, ComputesOnVectors) {
  EXPECT_THAT(KernelRun(kernels(), "vectors", 2)
                  .with(counting<float>(F32, {6}))
                  .with(Buffer{{F32, {2}}})
                  .valuesAfter<float>("b1"),
              ElementsAre(6, 9));
}

TEST(Kernel, PrintsOnceAndAsserts) {
  std::string printed;
  const auto speak = [&](int32_t x) {
    return firstFinding(KernelRun(kernels(), "speak", 1)
                            .with(tensorOf<int32_t>(I32, {1}, {x}))
                            .run("a100", {.print = [&](std::string_view text) { printed += text; }}));
  };
  EXPECT_EQ(speak(7), "none");
  EXPECT_EQ(printed, "x is 7\n");
  EXPECT_EQ(speak(-7), "gpu.assertion at 62");
}

TEST(Kernel, TheOptimiserHidesNoFaultInPrivateMemory) {
  const auto through = [](uint64_t storeAt, uint64_t loadAt) {
    return firstFinding(KernelRun(kernels(), "through_private", 1)
                            .withScalar(I64, storeAt)
                            .withScalar(I64, loadAt)
                            .with(Buffer{{I32, {1}}})
                            .run());
  };
  EXPECT_EQ(through(3, 3), "none");
  EXPECT_EQ(through(4, 0), "out-of-bounds at 70");
  EXPECT_EQ(through(3, 2), "uninitialized-read at 71");
}

TEST(Kernel, AnIndexMayNotRunIntoTheNextRow) {
  const Source kernel(R"(gpu.module @m { gpu.func @k(%a: memref<2x4xindex>) kernel {
    %t = gpu.thread_id x
    %row = gpu.block_id x
    memref.store %t, %a[%row, %t] : memref<2x4xindex>
    gpu.return } })",
                      "k.mlir");
  EXPECT_EQ(firstFinding(KernelRun(kernel, "", 4).with(Buffer{{I64, {2, 4}}}).run()), "none");
  EXPECT_EQ(firstFinding(KernelRun(kernel, "", 5).with(Buffer{{I64, {2, 4}}}).run()), "out-of-bounds at 4");
}

template <typename T>
std::vector<T> together(ElementType type, uint64_t threads, const std::string& body) {
  const std::string name(nameOf(type));
  const Tensor values = counting<T>(type, {static_cast<int64_t>(threads)});
  const Source kernel = elementwiseKernel(name, name, body);
  return KernelRun(kernel, "", threads)
      .with(values)
      .with(values)
      .with(Buffer{values.type})
      .template valuesAfter<T>("b2");
}

TEST(Collectives, ReduceValuesOfEveryWidth) {
  EXPECT_THAT(together<double>(F64, 32, "%r = gpu.subgroup_reduce add %x : (f64) -> f64"), Each(496));
  EXPECT_THAT(together<int8_t>(I8, 32, "%r = gpu.subgroup_reduce maxsi %x : (i8) -> i8"), Each(31));
  EXPECT_THAT(together<int16_t>(I16, 96, "%r = gpu.all_reduce add %x {} : (i16) -> i16"), Each(4560));
  EXPECT_THAT(together<float>(F32, 70, "%r = gpu.all_reduce add %x uniform {} : (f32) -> f32"), Each(2415));
}

TEST(Collectives, ASubgroupReducesTheLanesThatItHas) {
  const auto sums = together<int32_t>(I32, 35, "%r = gpu.subgroup_reduce add %x : (i32) -> i32");
  EXPECT_EQ(sums[31], 496);
  EXPECT_EQ(sums[34], 32 + 33 + 34);
  EXPECT_EQ(together<double>(F64, 32, "%r = gpu.subgroup_reduce add %x cluster(size = 4) : (f64) -> f64")[5],
            4 + 5 + 6 + 7);
}

TEST(Collectives, AReductionInALoopDoesNotRaceWithItself) {
  EXPECT_THAT(together<int32_t>(I32, 64, R"(%r = affine.for %j = 0 to 2 iter_args(%v = %x) -> i32 {
      %sum = gpu.all_reduce add %v uniform {} : (i32) -> i32
      affine.yield %sum : i32 })"),
              Each(2016 * 64));
}

TEST(Collectives, ThreadsKnowTheirSubgroup) {
  const auto ids = together<int64_t>(I64, 40, R"(%id = gpu.subgroup_id : index
      %count = gpu.num_subgroups : index
      %both = affine.apply affine_map<(id, count) -> (10 * count + id)>(%id, %count)
      %r = arith.index_cast %both : index to i64)");
  EXPECT_EQ(ids[31], 20);
  EXPECT_EQ(ids[32], 21);
}

TEST(Kernel, WhatCannotBeLoweredIsUnsupportedAtItsLine) {
  const Source external(R"(gpu.module @m { func.func private @elsewhere()
    gpu.func @k() kernel {
      func.call @elsewhere() : () -> ()
      gpu.return } })",
                        "k.mlir");
  EXPECT_THAT([&] { KernelRun(external, "", 1).run(); }, refusesAt<Unsupported>(3, "elsewhere"));
  const Source tooNew(R"(gpu.module @m { gpu.func @k() kernel {
      nvvm.cp.async.commit.group
      gpu.return } })",
                      "k.mlir");
  EXPECT_THAT([&] { KernelRun(tooNew, "", 1).run("v100"); }, refusesAt<Unsupported>(1, "Cannot select"));
}

}  // namespace
}  // namespace tilegauge::compiler::test
