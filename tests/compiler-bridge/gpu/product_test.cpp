#include <fmt/format.h>
#include <gmock/gmock.h>

#include "isa/base/error.h"
#include "tests/compiler-bridge/gpu/compiled.h"

namespace tilegauge::compiler {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

struct Product {
  int m = 64;
  int n = 64;
  int k = 64;
  std::string input = "f32";
  std::string output = "f32";
  bool transposeA = false;
  bool transposeB = false;

  std::string text() const {
    const auto type = [](int rows, int columns, const std::string& element, bool transposed) {
      return fmt::format("tensor<{}x{}x{}>", transposed ? columns : rows, transposed ? rows : columns,
                         element);
    };
    return fmt::format(R"(func.func @main(%a: {0}, %b: {1}, %c: {2}) -> {2} {{
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> ({3})>, affine_map<(m, n, k) -> ({4})>,
                                      affine_map<(m, n, k) -> (m, n)>] ins(%a, %b : {0}, {1}) outs(%c : {2}) -> {2}
  return %r : {2}
}})",
                       type(m, k, input, transposeA), type(k, n, input, transposeB),
                       type(m, n, output, false), transposeA ? "k, m" : "m, k", transposeB ? "n, k" : "k, n");
  }
};

Compiled compileWith(const Choices& choices, const Product& product = {}) {
  return Compiled(product.text(), {.choices = choices});
}

TEST(Product, IsRightInEveryType) {
  for (const auto& [input, output] : {std::pair{"i8", "i32"},
                                      {"i16", "i16"},
                                      {"i64", "i64"},
                                      {"f16", "f16"},
                                      {"f16", "f32"},
                                      {"bf16", "bf16"},
                                      {"f64", "f64"},
                                      {"i1", "i1"}}) {
    SCOPED_TRACE(std::string(input) + " into " + output);
    const Compiled compiled(Product{35, 44, 72, input, output}.text());
    EXPECT_EQ(compiled.launches(), "product");
    EXPECT_EQ(counter(compiled.expectHostValues(), "gpu.shared_bank_conflicts"), 0);
  }
}

TEST(Product, HasNoBankConflictInAnyLayout) {
  for (const int layout : {0, 1, 2, 3}) {
    for (const int edge : {0, 1, 2}) {
      SCOPED_TRACE(fmt::format("layout {}, edge {}", layout, edge));
      const Product product{64 + edge, 128 + edge, 32 + edge, "f32", "f32", layout % 2 == 1, layout / 2 == 1};
      const Compiled compiled = compileWith({.tileSizes = {edge == 1 ? 16 : 64, 128 >> edge, 16}}, product);
      EXPECT_EQ(counter(compiled.expectHostValues(), "gpu.shared_bank_conflicts"), 0);
    }
  }
}

TEST(Product, ALargeOneUsesVectorsAndRegisters) {
  const Compiled compiled(Product{2048, 2048, 2048}.text());
  EXPECT_EQ(compiled.launches(), "product");
  EXPECT_THAT(compiled.ptx(), HasSubstr("ld.global.nc.v4"));
  EXPECT_THAT(compiled.ptx(), HasSubstr("ld.shared.v4"));
  EXPECT_THAT(compiled.ptx(), HasSubstr("st.global.v4"));
  EXPECT_THAT(compiled.ptx(), HasSubstr("fma.rn.f32"));
  EXPECT_THAT(compiled.ptx(), Not(HasSubstr(".local")));
  const Launch& launch = compiled.executable().calls[0].launch;
  EXPECT_EQ(2048 * 2048 / (launch.grid->front() * launch.block->front()), 64);
}

TEST(Product, FollowsAnyTileSizesAndStages) {
  for (const auto& sizes :
       {std::vector<int64_t>{32, 16, 8}, {24, 40, 12}, {7, 5, 3}, {1, 1, 1}, {128, 64, 50}}) {
    for (const uint32_t stages : {1, 2}) {
      if (sizes[0] == 128 && stages == 2) continue;
      SCOPED_TRACE(fmt::format("{} rows in {} stages", sizes[0], stages));
      const Compiled compiled =
          compileWith({.tileSizes = sizes, .stages = stages}, {42, 20, 60, "i32", "i32"});
      EXPECT_EQ(compiled.executable().calls[0].launch.grid->front(),
                (41 / sizes[0] + 1) * (19 / sizes[1] + 1));
      compiled.expectHostValues();
    }
  }
}

TEST(Product, OneStageHalvesSharedMemory) {
  EXPECT_THAT(compileWith({.tileSizes = {32, 32, 8}, .stages = 2}).stage(Stage::Gpu),
              HasSubstr("memref<512xf32, #gpu"));
  EXPECT_THAT(compileWith({.tileSizes = {32, 32, 8}, .stages = 1}).stage(Stage::Gpu),
              HasSubstr("memref<256xf32, #gpu"));
}

TEST(Product, RefusesChoicesThatAreInvalid) {
  EXPECT_THAT([] { compileWith({.pipeline = "pack-peel"}); },
              ThrowsMessage<InputError>(HasSubstr("'pack-peel'")));
  EXPECT_THAT([] { compileWith({.tileSizes = {32, 32}}); },
              ThrowsMessage<InputError>(HasSubstr("[m, n, k]")));
  EXPECT_THAT([] { compileWith({.tileSizes = {32, -1, 8}}); },
              ThrowsMessage<InputError>(HasSubstr("[32, -1, 8]")));
  EXPECT_THAT([] { compileWith({.tileSizes = {256, 256, 256}}); },
              ThrowsMessage<InputError>(HasSubstr("shared memory")));
  EXPECT_THAT([] { compileWith({.tileSizes = {1024, 1024, 1}}); },
              ThrowsMessage<InputError>(HasSubstr("registers")));
  EXPECT_THAT([] { compileWith({.swizzle = 7}); }, ThrowsMessage<InputError>(HasSubstr("swizzle is 7")));
}

TEST(Product, RefusesChoicesThatItCannotFollow) {
  EXPECT_THROW(compileWith({.swizzle = 128}), Unsupported);
  EXPECT_THROW(compileWith({.stages = 3}), Unsupported);
  EXPECT_THROW(compileWith({.tileSizes = {128, 128, 32}}), Unsupported);
}

}  // namespace
}  // namespace tilegauge::compiler
