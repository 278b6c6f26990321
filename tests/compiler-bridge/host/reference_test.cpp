#include "compiler-bridge/reference.h"

#include <fmt/format.h>

#include <numeric>

#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {
namespace {

using enum ElementType;
using testing::ElementsAre;

Reference run(const std::string& text, const std::vector<Tensor>& arguments) {
  return runOnHost(Source(text, "p.mlir"), "", arguments);
}

Finding faultOf(const std::string& text, const std::vector<Tensor>& arguments) {
  try {
    run(text, arguments);
  } catch (const HostFault& fault) {
    return fault.finding();
  }
  return {"none", Severity::Warning, "", {{}}};
}

TEST(Host, BindsDynamicSizesAndReturnsSeveralResults) {
  const Reference reference =
      run(R"(!t = tensor<?x?xi32>
    func.func @f(%a: !t, %b: !t, %flag: i1) -> (!t, tensor<?x?xi1>, i1) {
      %sum = tosa.add %a, %b : (!t, !t) -> !t
      %more = tosa.greater %a, %b : (!t, !t) -> tensor<?x?xi1>
      return %sum, %more, %flag : !t, tensor<?x?xi1>, i1 })",
          {tensorOf<int32_t>(I32, {2, 1}, {1, 25}), tensorOf<int32_t>(I32, {1, 3}, {10, 20, 30}),
           tensorOf<uint8_t>(I1, {}, {1})});
  EXPECT_EQ(reference.results[0].tensor.type, (TensorType{I32, {2, 3}}));
  EXPECT_THAT(valuesOf<int32_t>(reference.results[0].tensor), ElementsAre(11, 21, 31, 35, 45, 55));
  EXPECT_THAT(valuesOf<uint8_t>(reference.results[1].tensor), ElementsAre(0, 0, 0, 1, 1, 0));
  EXPECT_THAT(valuesOf<uint8_t>(reference.results[2].tensor), ElementsAre(1));
  EXPECT_EQ(reference.results[0].tolerance.atol + reference.results[0].tolerance.rtol, 0);
}

TEST(Host, GivesBackMemrefsInTheirBuffersShapes) {
  const Reference reference =
      run(R"(func.func @f(%x: f32, %a: memref<?xf32>) {
      %odd = memref.subview %a[1] [2] [2] : memref<?xf32> to memref<2xf32, strided<[2], offset: 1>>
      linalg.fill ins(%x : f32) outs(%odd : memref<2xf32, strided<[2], offset: 1>>)
      return })",
          {tensorOf<float>(F32, {}, {9}), tensorOf<float>(F32, {2, 2}, {1, 2, 3, 4})});
  EXPECT_EQ(reference.memrefs[0].tensor.type.shape, (Shape{2, 2}));
  EXPECT_THAT(valuesOf<float>(reference.memrefs[0].tensor), ElementsAre(1, 9, 3, 9));
}

TEST(Host, ReordersLoopsWithoutChangingAProduct) {
  std::vector<int32_t> a(8 * 2);
  std::iota(a.begin(), a.end(), 0);
  const Reference reference = run(R"(func.func @f(%a: tensor<8x2xi32>) -> tensor<8x8xi32> {
      %zero = arith.constant dense<0> : tensor<8x8xi32>
      %r = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
          ins(%a, %a : tensor<8x2xi32>, tensor<8x2xi32>) outs(%zero : tensor<8x8xi32>) -> tensor<8x8xi32>
      return %r : tensor<8x8xi32> })",
                                  {tensorOf(I32, {8, 2}, a)});
  const auto got = valuesOf<int32_t>(reference.results[0].tensor);
  for (size_t at = 0; at < got.size(); ++at) {
    const size_t i = 2 * (at / 8);
    const size_t j = 2 * (at % 8);
    EXPECT_EQ(got[at], a[i] * a[j] + a[i + 1] * a[j + 1]);
  }
}

TEST(Host, ALongFunctionKeepsItsValuesAcrossItsParts) {
  // Each step writes into the one before, which is still needed at the end, as are the argument and a view of
  // it.
  std::string text = R"(!t = tensor<2xi32>
    func.func @f(%v0: !t) -> (!t, !t, tensor<1x2xi32>) {
      %ones = arith.constant dense<1> : !t
      %view = tensor.expand_shape %v0 [[0, 1]] output_shape [1, 2] : !t into tensor<1x2xi32>
      )";
  for (int i = 1; i <= 160; ++i) {
    text += fmt::format("%v{0} = linalg.map {{ arith.addi }} ins(%v{1}, %ones : !t, !t) outs(%v{1} : !t)\n",
                        i, i - 1);
  }
  const Reference reference = run(text + "return %v160, %v7, %view : !t, !t, tensor<1x2xi32> }",
                                  {tensorOf<int32_t>(I32, {2}, {10, 20})});
  EXPECT_THAT(valuesOf<int32_t>(reference.results[0].tensor), ElementsAre(170, 180));
  EXPECT_THAT(valuesOf<int32_t>(reference.results[1].tensor), ElementsAre(17, 27));
  EXPECT_THAT(valuesOf<int32_t>(reference.results[2].tensor), ElementsAre(10, 20));
}

TEST(Host, AnOutputWrittenInPartKeepsTheRest) {
  const Reference reference = run(R"(func.func @f(%a: tensor<2xi32>) -> tensor<3xi32> {
      %nines = arith.constant dense<9> : tensor<3xi32>
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
          ins(%a : tensor<2xi32>) outs(%nines : tensor<3xi32>) {
      ^bb0(%x: i32, %y: i32): linalg.yield %x : i32 } -> tensor<3xi32>
      return %r : tensor<3xi32> })",
                                  {tensorOf<int32_t>(I32, {2}, {1, 2})});
  EXPECT_THAT(valuesOf<int32_t>(reference.results[0].tensor), ElementsAre(1, 9, 2));
}

TEST(Host, RoundsToNarrowFloatsAtEachOp) {
  const auto plusAndMinus = [](const std::string& type, const Tensor& a, const Tensor& b) {
    return run("!t = tensor<1x" + type + R"(>
      func.func @f(%a: !t, %b: !t) -> !t {
        %sum = arith.addf %a, %b : !t
        %r = arith.subf %sum, %a : !t
        return %r : !t })",
               {a, b})
        .results[0]
        .tensor;
  };
  // The gap above `a` is 2 in each type, and a + 3 ties to a + 4.
  EXPECT_THAT(valuesOf<uint16_t>(plusAndMinus("bf16", tensorOf<uint16_t>(BF16, {1}, {0x4380}),
                                              tensorOf<uint16_t>(BF16, {1}, {0x4040}))),
              ElementsAre(0x4080));
  EXPECT_THAT(valuesOf<uint16_t>(plusAndMinus("f16", tensorOf<uint16_t>(F16, {1}, {0x6800}),
                                              tensorOf<uint16_t>(F16, {1}, {0x4200}))),
              ElementsAre(0x4400));
  EXPECT_THAT(valuesOf<uint8_t>(plusAndMinus("f8E4M3FN", tensorOf<uint8_t>(F8E4M3, {1}, {0x58}),
                                             tensorOf<uint8_t>(F8E4M3, {1}, {0x44}))),
              ElementsAre(0x48));
}

TEST(Host, ReadsUnsignedValuesAsUnsigned) {
  const Reference reference = run(R"(func.func @f(%a: tensor<2xui8>) -> tensor<2xf32> {
      %r = tosa.cast %a : (tensor<2xui8>) -> tensor<2xf32>
      return %r : tensor<2xf32> })",
                                  {tensorOf<uint8_t>(U8, {2}, {7, 200})});
  EXPECT_THAT(valuesOf<float>(reference.results[0].tensor), ElementsAre(7, 200));
}

TEST(Host, AnIndexOutOfBoundsIsAFaultAtItsLine) {
  const std::string text = R"(func.func @f(%a: tensor<1x3x1xf32>, %at: tensor<1x1xi32>) -> tensor<1x1x1xf32> {
      %r = tosa.gather %a, %at : (tensor<1x3x1xf32>, tensor<1x1xi32>) -> tensor<1x1x1xf32>
      return %r : tensor<1x1x1xf32> })";
  const auto gatherAt = [&](int32_t at) {
    return faultOf(text, {tensorOf<float>(F32, {1, 3, 1}, {1, 2, 3}), tensorOf<int32_t>(I32, {1, 1}, {at})});
  };
  EXPECT_EQ(gatherAt(2).rule, "none");
  EXPECT_EQ(gatherAt(-1).rule, "out-of-bounds");
  EXPECT_EQ(gatherAt(3).locations[0].line, 2);
}

TEST(Host, DivisionByZeroIsAFault) {
  const std::string text = R"(func.func @f(%a: tensor<2xi32>) -> tensor<2xi32> {
      %ten = arith.constant dense<10> : tensor<2xi32>
      %r = arith.divsi %ten, %a : tensor<2xi32>
      return %r : tensor<2xi32> })";
  EXPECT_EQ(faultOf(text, {tensorOf<int32_t>(I32, {2}, {1, 2})}).rule, "none");
  EXPECT_EQ(faultOf(text, {tensorOf<int32_t>(I32, {2}, {1, 0})}).rule, "division-by-zero");
}

TEST(Host, ACrashThatNoCheckForesawIsAnError) {
  const std::string text = R"(func.func @f(%a: memref<4xf32>, %at: tensor<index>) {
      %i = tensor.extract %at[] : tensor<index>
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      vector.store %zeros, %a[%i] : memref<4xf32>, vector<4xf32>
      return })";
  EXPECT_THAT(
      [&] {
        run(text, {tensorOf<float>(F32, {4}, {1, 2, 3, 4}), tensorOf<int64_t>(I64, {}, {int64_t{1} << 58})});
      },
      refusesAt<Unsupported>(1, "crashed"));
}

TEST(Host, ALoopThatNeverEndsReachesTheStepLimit) {
  // The fill counts as steps, but is never reached.
  const std::string text = R"(func.func @f(%a: memref<100000xi1>, %again: i1) {
      %c0 = arith.constant 0 : index
      scf.while : () -> () {
        %first = memref.load %a[%c0] : memref<100000xi1>
        scf.if %first { linalg.fill ins(%again : i1) outs(%a : memref<100000xi1>) }
        scf.condition(%again)
      } do { scf.yield }
      return })";
  const auto loop = [&](uint8_t again) {
    return run(text,
               {tensorOf(I1, {100000}, std::vector<uint8_t>(100000)), tensorOf<uint8_t>(I1, {}, {again})});
  };
  EXPECT_EQ(loop(0).memrefs.size(), 1);
  EXPECT_THAT([&] { loop(1); }, refusesAt<Unsupported>(1, "have not ended"));
}

TEST(Host, CallsNothingOutsideTheProgram) {
  EXPECT_THAT(
      [] { run("func.func private @abort()\nfunc.func @f() {\n call @abort() : () -> ()\n return }", {}); },
      refusesAt<Unsupported>(3, "abort"));
}

}  // namespace
}  // namespace tilegauge::compiler::test
