// A tolerance must pass every legal way to compute a result, and still fail a wrong one.
#include <cmath>
#include <functional>
#include <random>

#include "compiler-bridge/reference.h"
#include "isa/base/element.h"
#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {
namespace {

using Values = std::vector<double>;

double roundTo(ElementType type, Number value) {
  return static_cast<double>(valueOf(type, *bitsOf(type, value)));
}

Values generate(ElementType type, size_t count, const std::function<double(size_t)>& valueAt) {
  Values values;
  values.reserve(count);
  for (size_t i = 0; i < count; ++i) values.push_back(roundTo(type, valueAt(i)));
  return values;
}

std::function<double(size_t)> noise(uint32_t seed) {
  return [random = std::mt19937(seed)](size_t) mutable { return static_cast<double>(random()) / 0x1p31 - 1; };
}

Tensor encode(const TensorType& type, const Values& values) {
  Tensor tensor = {type, std::vector<std::byte>(type.bytes())};
  for (size_t i = 0; i < values.size(); ++i)
    storeElement(type.element, tensor.data, i, *bitsOf(type.element, values[i]));
  return tensor;
}

bool passes(const Values& got, const ReferenceValue& reference) {
  const ElementType type = reference.tensor.type.element;
  for (size_t i = 0; i < got.size(); ++i) {
    const Number want = valueOf(type, loadElement(type, reference.tensor.data, i));
    if (!(std::abs(got[i] - want) <= reference.tolerance.atol + reference.tolerance.rtol * std::abs(want)))
      return false;
  }
  return true;
}

/// The products of a matrix's rows with a vector, accumulated in their own type.
struct Matvec {
  ElementType type;
  Values matrix;
  Values vector;

  ReferenceValue onHost() const {
    const auto terms = static_cast<int64_t>(vector.size());
    const auto rows = static_cast<int64_t>(matrix.size()) / terms;
    const std::string text = "!e = " + std::string(nameOf(type)) + R"(
      func.func @f(%a: tensor<?x?x!e>, %x: tensor<?x!e>, %y: tensor<?x!e>) -> tensor<?x!e> {
        %r = linalg.matvec ins(%a, %x : tensor<?x?x!e>, tensor<?x!e>) outs(%y : tensor<?x!e>) -> tensor<?x!e>
        return %r : tensor<?x!e> })";
    return runOnHost(Source(text, "p.mlir"), "",
                     {encode({type, {rows, terms}}, matrix), encode({type, {terms}}, vector),
                      encode({type, {rows}}, {})})
        .results[0];
  }

  /// As that many threads would, each with fused multiply-adds over every so-manieth term.
  Values onThreads(size_t threads, size_t dropped = 0) const {
    Values sums;
    for (size_t row = 0; row < matrix.size(); row += vector.size()) {
      Values partial(threads);
      for (size_t k = 0; k + dropped < vector.size(); ++k) {
        partial[k % threads] = roundTo(type, Number{matrix[row + k]} * vector[k] + partial[k % threads]);
      }
      for (size_t half = threads / 2; half > 0; half /= 2) {
        for (size_t t = 0; t < half; ++t) partial[t] = roundTo(type, Number{partial[t]} + partial[t + half]);
      }
      sums.push_back(partial[0]);
    }
    return sums;
  }

  void expectAnyOrderPasses(const ReferenceValue& reference) const {
    for (const size_t threads : {1, 2, 32, 256}) {
      EXPECT_TRUE(passes(onThreads(threads), reference)) << nameOf(type) << " on " << threads << " threads";
    }
  }
};

TEST(Tolerance, PassesAnyOrderAndFailsADroppedTerm) {
  using enum ElementType;
  for (const auto& [type, terms] : {std::pair(F64, 2048), {F32, 2048}, {F16, 128}, {BF16, 32}}) {
    const Matvec product = {type, generate(type, 32 * terms, noise(1)),
                            generate(type, terms, [](size_t) { return 0.7; })};
    const ReferenceValue reference = product.onHost();
    product.expectAnyOrderPasses(reference);
    EXPECT_FALSE(passes(product.onThreads(32, /*dropped=*/1), reference)) << nameOf(type);
    EXPECT_THAT(reference.tolerance.reason, testing::HasSubstr("sums of up to " + std::to_string(terms)));
  }
}

TEST(Tolerance, CoversTheDriftOfASumOfEqualTerms) {
  using enum ElementType;
  for (const auto& [type, terms] : {std::pair(F64, 50000), {F32, 50000}, {BF16, 3000}}) {
    const Matvec product = {type, Values(terms, roundTo(type, 0.1)), Values(terms, 1)};
    product.expectAnyOrderPasses(product.onHost());
  }
}

TEST(Tolerance, CoversTermsThatCancelOnlyInTheHostsOrder) {
  constexpr size_t kTerms = 4096;
  const auto alternating = [small = noise(2)](size_t i) { return (i % 2 == 0 ? 1000 : -1000) + small(i); };
  const Matvec product = {ElementType::F32, generate(ElementType::F32, 4 * kTerms, alternating),
                          Values(kTerms, 1)};
  EXPECT_TRUE(passes(product.onThreads(32), product.onHost()));
}

TEST(Tolerance, CoversAContractionThatCancels) {
  const Values x = generate(ElementType::F32, 500, noise(3));
  const Values squares = generate(ElementType::F32, x.size(), [&](size_t i) { return x[i] * x[i]; });
  const TensorType type = {ElementType::F32, {500}};
  const Reference reference = runOnHost(Source(R"(!t = tensor<500xf32>
    func.func @f(%x: !t, %y: !t) -> !t {
      %square = arith.mulf %x, %x : !t
      %r = arith.subf %square, %y : !t
      return %r : !t })",
                                               "p.mlir"),
                                        "", {encode(type, x), encode(type, squares)});
  EXPECT_TRUE(
      passes(generate(type.element, x.size(), [&](size_t i) { return std::fma(x[i], x[i], -squares[i]); }),
             reference.results[0]));
  EXPECT_LT(reference.results[0].tolerance.atol, 1e-6);
}

TEST(Tolerance, AnIntegerIsExactUnlessItStandsAtAJump) {
  const Source source(R"(func.func @f(%x: tensor<3xf32>) -> tensor<1xi32> {
      %sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<3xf32>) -> tensor<1xf32>
      %r = arith.fptosi %sum : tensor<1xf32> to tensor<1xi32>
      return %r : tensor<1xi32> })",
                      "p.mlir");
  const auto atolFor = [&](float last) {
    return runOnHost(source, "", {tensorOf<float>(ElementType::F32, {3}, {0.3F, 0.4F, last})})
        .results[0]
        .tolerance.atol;
  };
  EXPECT_EQ(atolFor(0.31F), 0);
  EXPECT_EQ(atolFor(0.3F), 1);
}

TEST(Tolerance, StaysRelativeWhereResultsSpanManyMagnitudes) {
  const TensorType type = {ElementType::F32, {300}};
  const Values x = generate(type.element, 300, [unit = noise(4)](size_t i) { return 30 * unit(i); });
  const ReferenceValue reference = runOnHost(Source(R"(func.func @f(%x: tensor<300xf32>) -> tensor<300xf32> {
      %r = math.exp %x : tensor<300xf32>
      return %r : tensor<300xf32> })",
                                                    "p.mlir"),
                                             "", {encode(type, x)})
                                       .results[0];
  Values got = generate(type.element, x.size(), [&](size_t i) { return std::exp(x[i]) * (1 + 0x1p-22); });
  EXPECT_TRUE(passes(got, reference));
  *std::ranges::min_element(got) *= 1.001;
  EXPECT_FALSE(passes(got, reference));
}

}  // namespace
}  // namespace tilegauge::compiler::test
