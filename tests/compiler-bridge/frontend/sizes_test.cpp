#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {
namespace {

const std::string kAdd = R"(func.func @add(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = tosa.add %a, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
})";

const std::string kMatmul = R"(!t = tensor<?x?xf32>
func.func @product(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
})";

/// The type of the first result, for arguments of these shapes in f32.
auto resultOf(const std::string& text, const std::vector<Shape>& shapes) {
  return [=] {
    Call call;
    Buffers buffers;
    for (const Shape& shape : shapes) pass(call, buffers, {{ElementType::F32, shape}});
    return toString(resultTypes(Source(text, "p.mlir"), call, buffers).front());
  };
}

TEST(Sizes, ADynamicDimensionMayTurnOutToBeABroadcast) {
  EXPECT_EQ(resultOf(kAdd, {{1, 7}, {3, 1}})(), "3x7xf32");
  EXPECT_THAT(resultOf(kAdd, {{2, 7}, {3, 7}}), refusesAt<InputError>(2, "tensor<2x7xf32>, tensor<3x7xf32>"));
}

TEST(Sizes, MustAgreeInLinalg) {
  EXPECT_EQ(resultOf(kMatmul, {{2, 3}, {3, 4}, {2, 4}})(), "2x4xf32");
  EXPECT_THAT(resultOf(kMatmul, {{2, 3}, {5, 4}, {2, 4}}), refusesAt<InputError>(3, "to be 3, but found 5"));
  EXPECT_THAT(resultOf(kMatmul, {{2, 3}, {3, 4}, {2, 5}}), refusesAt<InputError>(3, "to be 4, but found 5"));
}

TEST(Sizes, MustFitTheSignature) {
  EXPECT_THAT(resultOf(kAdd, {{2}, {2, 7}}), refusesAt<InputError>(1, "2xf32 where ?x?xf32 is needed"));
  EXPECT_THAT(resultOf(kAdd, {{2, 7}}), refusesAt<InputError>(1, "1 arguments for the 2 parameters"));
}

TEST(Sizes, ACastIsChecked) {
  const std::string text = R"(func.func @f(%a: tensor<?xf32>) -> tensor<4xf32> {
    %r = tensor.cast %a : tensor<?xf32> to tensor<4xf32>
    return %r : tensor<4xf32> })";
  EXPECT_EQ(resultOf(text, {{4}})(), "4xf32");
  EXPECT_THAT(resultOf(text, {{5}}), refusesAt<InputError>(2, "tensor<4xf32> is needed"));
}

TEST(Sizes, ASliceMustLieInside) {
  const std::string text = R"(func.func @f(%a: tensor<?xf32>) -> tensor<4xf32> {
    %r = tensor.extract_slice %a[2] [4] [1] : tensor<?xf32> to tensor<4xf32>
    return %r : tensor<4xf32> })";
  EXPECT_EQ(resultOf(text, {{6}})(), "4xf32");
  EXPECT_THAT(resultOf(text, {{5}}), refusesAt<InputError>(2, "tensor<5xf32>"));
}

TEST(Sizes, ASplitMustKeepTheElements) {
  const std::string text = R"(func.func @f(%a: tensor<?xf32>) -> tensor<?x4xf32> {
    %c0 = arith.constant 0 : index
    %n = tensor.dim %a, %c0 : tensor<?xf32>
    %rows = affine.apply affine_map<(n) -> (n floordiv 4)>(%n)
    %r = tensor.expand_shape %a [[0, 1]] output_shape [%rows, 4] : tensor<?xf32> into tensor<?x4xf32>
    return %r : tensor<?x4xf32> })";
  EXPECT_EQ(resultOf(text, {{12}})(), "3x4xf32");
  EXPECT_THAT(resultOf(text, {{13}}), refusesAt<InputError>(5, "13"));
}

TEST(Sizes, ThoseThatValuesDecideAreUnsupported) {
  const std::string text = R"(func.func @f(%a: tensor<f32>) -> tensor<?xf32> {
    %x = tensor.extract %a[] : tensor<f32>
    %i = arith.fptosi %x : f32 to i64
    %n = arith.index_cast %i : i64 to index
    %r = tensor.splat %x[%n] : tensor<?xf32>
    return %r : tensor<?xf32> })";
  EXPECT_THAT(resultOf(text, {{}}), refusesAt<Unsupported>(1, "do not follow"));
}

TEST(Sizes, ACallWithoutABodyIsUnsupported) {
  const std::string text = R"(func.func private @g(tensor<?xf32>) -> tensor<?xf32>
    func.func @f(%a: tensor<?xf32>) -> tensor<?xf32> {
      %r = call @g(%a) : (tensor<?xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32> })";
  EXPECT_THAT(resultOf(text, {{3}}), refusesAt<Unsupported>(3, "it has no body"));
}

TEST(Sizes, AResourceThatWasElidedIsBadInput) {
  const std::string text = R"(func.func @f() -> tensor<?xf32> {
    %c = arith.constant dense_resource<__elided__> : tensor<4xf32>
    %r = tensor.cast %c : tensor<4xf32> to tensor<?xf32>
    return %r : tensor<?xf32> })";
  EXPECT_THAT(resultOf(text, {}), refusesAt<InputError>(2, "0 bytes of the resource"));
}

}  // namespace
}  // namespace tilegauge::compiler::test
