#include "isa/aie/kernels/library.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "isa/base/element.h"
#include "tests/support/scratch.h"

namespace tilegauge::aie {
namespace {

using enum ElementType;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

const KernelTarget kTarget = {[](ElementType type) {
                                return type == F32 ? std::nullopt
                                                   : std::optional(std::array<int64_t, 3>{4, 8, 4});
                              },
                              [](const Work& work) -> uint64_t {
                                const auto* loop = std::get_if<LoopWork>(&work);
                                return loop != nullptr ? loop->elements : 77;
                              }};

/// The arguments of one call, each memref in a memory of its own.
class Caller {
 public:
  Caller& memref(ElementType type, const Values& values, bool isWritten = true) {
    declaration_.parameters.push_back({true, {type, {static_cast<int64_t>(values.size())}}});
    arguments_.push_back({.memory = static_cast<uint32_t>(bytes_.size())});
    types_.push_back(type);
    auto& bytes = bytes_.emplace_back(values.size() * bytesOf(type));
    marks.emplace_back(bytes.size(), isWritten ? 0 : core::kUnwritten);
    for (size_t i = 0; i < values.size(); ++i)
      storeElement(type, bytes, i, bitsOf(type, values[i]).value_or(0));
    return *this;
  }

  Caller& scalars(const std::vector<int64_t>& values) {
    for (const int64_t value : values) {
      declaration_.parameters.push_back({false, {I32}});
      arguments_.push_back({.scalar = value});
    }
    return *this;
  }

  std::shared_ptr<const Kernel> kernel(const std::string& name, const KernelSettings& settings = {}) {
    declaration_.name = name;
    return makeKernel(declaration_, settings, kTarget);
  }

  Kernel::Effects effects(const std::string& name, const KernelSettings& settings = {}) {
    return kernel(name, settings)->effects(arguments_);
  }

  /// What one memory holds afterwards.
  Values run(const std::string& name, size_t memory, const KernelSettings& settings = {}) {
    std::vector<core::Memory> memories;
    memories.reserve(bytes_.size());
    for (size_t i = 0; i < bytes_.size(); ++i)
      memories.push_back({bytes_[i].data(), marks[i].data(), bytes_[i].size()});
    for (const core::Touch& touch : effects(name, settings).touches)
      EXPECT_LE(touch.end, memories[touch.memory].size);
    kernel(name, settings)->run(arguments_, memories, rounding);
    Values values;
    for (size_t i = 0; i < bytes_[memory].size() / bytesOf(types_[memory]); ++i)
      values.push_back(
          static_cast<double>(valueOf(types_[memory], loadElement(types_[memory], bytes_[memory], i))));
    return values;
  }

  numeric::Rounding rounding = numeric::Rounding::Down;
  std::vector<std::vector<uint8_t>> marks;

 private:
  Declaration declaration_;
  std::vector<core::ExternalArgument> arguments_;
  std::vector<ElementType> types_;
  std::vector<std::vector<std::byte>> bytes_;
};

struct Matrix {
  int64_t rows;
  int64_t columns;
  Values values = *rc::gen::container<Values>(
      rows * columns, rc::gen::cast<double>(rc::gen::resize(100, rc::gen::inRange(-8, 8))));

  double at(int64_t i, int64_t j) const { return values[i * columns + j]; }

  Values tiled(int64_t r, int64_t s, bool tilesByColumn, bool insideByColumn) const {
    Values out(values.size());
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) {
        const int64_t tile = tilesByColumn ? j / s * (rows / r) + i / r : i / r * (columns / s) + j / s;
        out[tile * r * s + (insideByColumn ? j % s * r + i % r : i % r * s + j % s)] = at(i, j);
      }
    }
    return out;
  }

  Matrix plus(const Matrix& a, const Matrix& b) const {
    Matrix sum = *this;
    for (int64_t i = 0; i < rows * columns; ++i) {
      for (int64_t k = 0; k < a.columns; ++k) sum.values[i] += a.at(i / columns, k) * b.at(k, i % columns);
    }
    return sum;
  }
};

int64_t upTo(int64_t most) { return *rc::gen::resize(100, rc::gen::inRange<int64_t>(1, most + 1)); }

TEST(StockMatmul, AccumulatesInEveryLayout) {
  EXPECT_TRUE(rc::check([] {
    const bool isScalar = *rc::gen::arbitrary<bool>();
    const std::array tile =
        isScalar ? std::array<int64_t, 3>{1, 1, 1} : std::array{upTo(4), upTo(4), upTo(4)};
    const auto [r, s, t] = tile;
    const Matrix a{r * upTo(3), s * upTo(3)};
    const Matrix b{a.columns, t * upTo(3)};
    const Matrix c{a.rows, b.columns};
    const KernelSettings flags{.mmul = tile, .bColumnMajor = upTo(2) == 1, .cColumnMajor = upTo(2) == 1};
    const Values got = Caller()
                           .memref(BF16, a.tiled(r, s, false, false))
                           .memref(BF16, b.tiled(s, t, flags.bColumnMajor, flags.bColumnMajor))
                           .memref(F32, c.tiled(r, t, flags.cColumnMajor, flags.cColumnMajor))
                           .run(isScalar ? "matmul_scalar_bf16_f32" : "0a1b2c3d_matmul_bf16_f32", 2, flags);
    RC_ASSERT(got == c.plus(a, b).tiled(r, t, flags.cColumnMajor, flags.cColumnMajor));
  }));
}

TEST(StockMatmul, KernelsThatNameTheirSizesOrderTilesByColumn) {
  EXPECT_TRUE(rc::check([] {
    const Matrix a{4, 9};
    const Matrix b{9, 8};
    const Matrix c{4, 8};
    const Values want = c.plus(a, b).tiled(2, 4, true, false);
    Values shifted = a.tiled(2, 3, true, false);
    Caller scalar;
    scalar.memref(I32, shifted)
        .memref(I32, b.tiled(3, 4, true, false))
        .memref(I32, c.tiled(2, 4, true, false));
    RC_ASSERT(scalar.run("matmul_scalar_2x3x2_2x3x4_i32_i32", 2) == want);
    shifted.insert(shifted.begin(), 5, 1);
    Caller micro;
    micro.memref(I8, shifted).scalars({5}).memref(I8, b.tiled(3, 4, true, false)).scalars({0});
    micro.memref(I32, c.tiled(2, 4, true, false)).scalars({0});
    RC_ASSERT(micro.run("matmul_i8_i8_i32_4x8x9_2x3x4", 2) == want);
  }));
}

TEST(StockMatmul, TheVectorMatvecWantsWordsTransposed) {
  const auto multiply = [](const std::string& name, const Values& a) {
    return Caller().memref(I16, a).memref(I16, {1, 10, 100, 1000}).memref(I32, {0, 1}).run(name, 2);
  };
  EXPECT_THAT(multiply("matvec_scalar_i16_i32", {1, 2, 3, 4, 5, 6, 7, 8}), ElementsAre(4321, 8766));
  EXPECT_THAT(multiply("matvec_vectorized_i16_i32", {1, 2, 5, 6, 3, 4, 7, 8}), ElementsAre(4321, 8766));
}

TEST(StockMatmul, Bfp16KeepsSevenBitsBelowTheLargestOfABlock) {
  const auto dot = [](const KernelSettings& settings) {
    return Caller()
        .memref(BF16, {64, 1.5, -0.25, 0, 0, 0, 0, 0})
        .memref(BF16, Values(8, 1))
        .memref(F32, {0})
        .run("matmul_bf16_f32", 2, settings);
  };
  EXPECT_THAT(dot({.mmul = {{1, 8, 1}}}), ElementsAre(65.25));
  EXPECT_THAT(dot({.mmul = {{1, 8, 1}}, .bfp16 = true}), ElementsAre(64 + 1 - 1));
}

TEST(StockMatmul, ASumIntoUnwrittenMemoryIsMarked) {
  Caller caller;
  caller.memref(I32, {2}).memref(I32, {3}).memref(I32, {0}, false).run("matmul_scalar_i32_i32", 2);
  EXPECT_THAT(caller.marks[2], testing::Each(core::kComputed));
}

TEST(StockConvolution, RoundsAwayFromZeroAndSaturates) {
  Values weights(64);
  weights[0] = 3;
  weights[1] = -3;
  weights[8 + 2] = 100;
  Caller caller;
  caller.memref(I8, {1, 100, 0, 0, 0, 0, 0, 0})
      .memref(I8, weights)
      .memref(I8, Values(8))
      .scalars({1, 8, 8, 1});
  EXPECT_THAT(caller.run("conv2dk1_i8", 2), ElementsAre(2, -2, 127, 0, 0, 0, 0, 0));
}

TEST(StockLoops, FillAndCopy) {
  EXPECT_THAT(Caller().memref(F32, {1, 2}).run("zero_f32", 0), ElementsAre(0, 0));
  EXPECT_THAT(Caller().memref(I32, {1, 2, 3, 4}).scalars({1}).run("zero_fill_i32_1x2", 0),
              ElementsAre(1, 0, 0, 4));
  const auto copy = [](const KernelSettings& settings) {
    return Caller()
        .memref(U8, {1, 2, 3, 4})
        .memref(U8, Values(4))
        .scalars({2})
        .run("passThroughLine", 1, settings);
  };
  EXPECT_THAT(copy({}), ElementsAre(1, 2, 0, 0));
  EXPECT_THAT(copy({.bitWidth = 16}), ElementsAre(1, 2, 3, 4));
}

TEST(StockLoops, ScaleWraps) {
  EXPECT_THAT(Caller()
                  .memref(I16, {-2, 20000})
                  .memref(I16, {0, 0})
                  .memref(I32, {3})
                  .scalars({2})
                  .run("vector_scalar_mul_vector", 1),
              ElementsAre(-6, 60000 - 65536));
}

TEST(StockLoops, Bf16FollowsTheCoresRounding) {
  Caller caller;
  caller.memref(BF16, {256, -256}).memref(BF16, {1.5, -0.5}).memref(BF16, {0, 0}).scalars({2});
  EXPECT_THAT(caller.run("eltwise_add_bf16_vector", 2), ElementsAre(256, -258));
  caller.rounding = numeric::Rounding::NearestEven;
  EXPECT_THAT(caller.run("eltwise_add_bf16_vector", 2), ElementsAre(258, -256));
  EXPECT_THAT(caller.run("eltwise_mul_bf16_scalar", 2), ElementsAre(384, 128));
  EXPECT_THAT(Caller().memref(BF16, {-1, 2}).memref(BF16, {9, 9}).scalars({2}).run("bf16_relu", 1),
              ElementsAre(0, 2));
}

TEST(StockLoops, Reductions) {
  Caller caller;
  caller.memref(I32, {-5, -2, -9, 100}).memref(I32, {7}).scalars({3});
  EXPECT_THAT(caller.run("reduce_add_vector", 1), ElementsAre(-16));
  EXPECT_THAT(caller.run("reduce_max_scalar", 1), ElementsAre(-2));
  EXPECT_THAT(caller.run("reduce_min_vector", 1), ElementsAre(-9));
  EXPECT_THAT(Caller().memref(BF16, {-1}).memref(BF16, {-3}).memref(BF16, {0}).run("compute_max_bfloat16", 2),
              ElementsAre(-1));
}

TEST(StockLoops, ThresholdHasFiveModes) {
  const auto apply = [](int64_t mode) {
    return Caller()
        .memref(I8, {50, -56})
        .memref(U8, {1, 1})
        .scalars({2, 50, -1, mode})
        .run("thresholdLine", 1);
  };
  EXPECT_THAT(apply(0), ElementsAre(0, 255));
  EXPECT_THAT(apply(1), ElementsAre(255, 0));
  EXPECT_THAT(apply(2), ElementsAre(50, 50));
  EXPECT_THAT(apply(3), ElementsAre(0, 200));
  EXPECT_THAT(apply(4), ElementsAre(50, 0));
}

TEST(KernelLibrary, AKernelBuiltForOneSizeReachesPastASmallerBuffer) {
  EXPECT_EQ(Caller().memref(BF16, {0}).memref(BF16, {0}).effects("bf16_relu").touches.back().end, 2048);
}

TEST(KernelLibrary, AnyOtherFunctionHasACostAndNoValues) {
  Caller caller;
  caller.memref(I32, Values(4));
  EXPECT_FALSE(caller.kernel("mine")->hasValues());
  EXPECT_EQ(caller.effects("mine").cycles, 16);
  EXPECT_EQ(caller.effects("mine", {.cycles = 900}).cycles, 900);
  EXPECT_EQ(caller.effects("zero_i32", {.cycles = 900}).cycles, 900);
  EXPECT_TRUE(caller.kernel("mine", {.like = "zero_i32"})->hasValues());
  EXPECT_THAT(caller.kernel("matmul_i8_i32")->describe(), HasSubstr("takes (memref, memref, memref)"));
}

TEST(KernelLibrary, SettingsThatCannotHoldAreRefused) {
  Caller caller;
  caller.memref(I8, Values(6)).memref(I8, Values(6)).memref(I32, Values(4));
  EXPECT_THAT(refusalOf([&] { caller.kernel("mine", {.like = "zero_f23"}); }), HasSubstr("takes (memref)"));
  EXPECT_THAT(refusalOf([&] { caller.kernel("mine", {.like = "matmul_bf16f32"}); }),
              HasSubstr("'matmul_bf16_f32'?"));
  EXPECT_THAT(refusalOf([&] { caller.kernel("mine", {.bColumnMajor = true}); }), HasSubstr("need 'like'"));
  EXPECT_THAT(refusalOf([&] { caller.kernel("mine", {.like = "matmul_i8_i32"}); }),
              AllOf(HasSubstr("4x8x4"), HasSubstr("2x3x2")));
}

}  // namespace
}  // namespace tilegauge::aie
