#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <array>
#include <limits>
#include <random>

#include "isa/base/error.h"
#include "tests/compiler-bridge/aie/compile/compiled.h"
#include "tests/compiler-bridge/aie/matmul/product_text.h"

namespace tilegauge::compiler {
namespace {

using Extra = ProductText::Extra;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Expects one design, with no copy around it.
sim::Outcome runAlone(const ProductText& product, const CompiledFunction::Options& options = {}) {
  const CompiledForAie compiled(product.text(), options);
  EXPECT_EQ(compiled.launches(), "product");
  return compiled.expectHostValues();
}

TEST(AieMatmul, UsesTheCoresOfEveryMachine) {
  const std::array<std::pair<const char*, uint64_t>, 8> machines{{{"npu1", 16},
                                                                  {"npu2", 32},
                                                                  {"npu1_1col", 4},
                                                                  {"npu1_2col", 8},
                                                                  {"npu1_3col", 12},
                                                                  {"npu2_5col", 20},
                                                                  {"xcve2302", 24},
                                                                  {"xcve2802", 96}}};
  for (const auto& [machine, cores] : machines) {
    SCOPED_TRACE(machine);
    EXPECT_EQ(counter(runAlone({.m = 64, .n = 192, .k = 32}, {.machine = machine}), "aie.cores_used"), cores);
  }
}

TEST(AieMatmul, MovesTheLastTileBackInsteadOfCopying) {
  runAlone({.m = 67, .n = 83, .k = 45, .type = "f32"});
  runAlone({.m = 37, .n = 70, .k = 50, .transposesRight = true});
}

TEST(AieMatmul, CountsNoRepeatedInfinityTwice) {
  std::vector<float> ones(16 * 13, 1);
  ones[6] = std::numeric_limits<float>::infinity();
  runAlone({.m = 16, .n = 16, .k = 13, .type = "f32"}, {.values = {{"a0", ones}, {"a1", ones}}});
}

TEST(AieMatmul, PadsCopiesOfRowsThatAreNoWholeWords) {
  const CompiledForAie compiled(ProductText{.m = 32, .n = 32, .k = 31, .type = "i8"}.text());
  EXPECT_EQ(compiled.launches(), "pack pack product");
  compiled.expectHostValues();
}

TEST(AieMatmul, FusesWhatComesBeforeAndAfter) {
  for (const Extra extra :
       {Extra::Initial, Extra::BiasAlongN, Extra::BiasAlongM, Extra::Scalar, Extra::Residual}) {
    SCOPED_TRACE(static_cast<int>(extra));
    runAlone({.batch = 2, .m = 40, .n = 72, .k = 64, .extra = extra, .narrows = true});
  }
}

TEST(AieMatmul, SlicesATileThatWouldNotFitWhole) {
  // The sums take 48 KiB, and a whole result would take 24 more.
  runAlone({.m = 384, .n = 128, .k = 100, .extra = Extra::BiasAlongM, .narrows = true},
           {.choices = {.tileSizes = {96, 128, 0}}, .machine = "npu1_1col"});
}

TEST(AieMatmul, ReadsAnOperandOnceForAllPassesOfABlock) {
  const ProductText product{.m = 128, .n = 128, .k = 64, .type = "i8"};
  const auto bytesRead = [&](int64_t block) {
    return counter(runAlone(product, {.choices = {.tileSizes = {8, 8, 16, block, block}}}),
                   "aie.dram_read_bytes");
  };
  EXPECT_EQ(bytesRead(128), 2 * 128 * 64);
  EXPECT_EQ(bytesRead(32), 4 * 2 * 128 * 64);
}

TEST(AieMatmul, RefusesChoicesThatDoNotFit) {
  const auto refusal = [](const Choices& choices, const char* message) {
    EXPECT_THAT(
        [&] { CompiledForAie(ProductText{.m = 1024, .n = 1024, .k = 4096}.text(), {.choices = choices}); },
        ThrowsMessage<InputError>(HasSubstr(message)));
  };
  refusal({.tileSizes = {128, 128, 64}}, "need 132096 bytes of a core's memory");
  refusal({.tileSizes = {64, 64, 64, 512, 512}}, "bytes of a memory tile");
  refusal({.tileSizes = {30, 32, 32}}, "m = 30, where a multiple of 4 is needed");
  refusal({.tileSizes = {32, 32, 32, 100, 0}}, "block m = 100");
  refusal({.tileSizes = {32, 32}}, "[m, n, k] is needed");
  refusal({.pipeline = "simt"}, "no pipeline 'simt'");
}

/// `--gtest_random_seed=N` tries other products.
TEST(AieMatmul, RandomProductsHaveNoFindingAndTheHostsValues) {
  constexpr std::array kMachines{"npu1",      "npu1",      "npu2",      "npu2",     "npu1_1col",
                                 "npu1_2col", "npu2_3col", "npu2_7col", "xcve2302", "xcve2802"};
  for (uint64_t seed = uint64_t{1000} * GTEST_FLAG_GET(random_seed), end = seed + 30; seed < end; ++seed) {
    std::mt19937_64 random(seed);
    const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
    const auto sometimes = [&] { return random() % 3 == 0; };
    const auto size = [&] {
      return static_cast<int64_t>(sometimes() ? 2 + random() % 90 : 4 + 4 * (random() % 36));
    };
    const ProductText product{pick(std::array{1, 1, 2, 3}),
                              size(),
                              size(),
                              size(),
                              pick(std::array{"i8", "i16", "i32", "bf16", "f32"}),
                              sometimes(),
                              sometimes(),
                              sometimes(),
                              static_cast<Extra>(sometimes() ? 0 : random() % 6),
                              sometimes()};
    CompiledFunction::Options options{.machine = pick(kMachines)};
    if (sometimes())
      options.choices.tileSizes = {pick(std::array{0, 8, 16}), pick(std::array{0, 8, 16}),
                                   pick(std::array{0, 8, 24})};
    if (sometimes()) options.choices.stages = 1 + random() % 3;
    SCOPED_TRACE(fmt::format("seed {} on {}, tiles {}, {} stages:{}", seed, options.machine,
                             options.choices.tileSizes, options.choices.stages, product.text()));
    const CompiledForAie compiled(product.text(), options);
    EXPECT_THAT(compiled.launches(), HasSubstr("product"));
    compiled.expectHostValues();
  }
}

}  // namespace
}  // namespace tilegauge::compiler
