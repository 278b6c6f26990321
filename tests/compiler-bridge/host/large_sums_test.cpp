// Large reductions are reordered, blocked and disturbed in another way than small ones, to the same effect.
#include <fmt/format.h>

#include <cmath>

#include "compiler-bridge/host/profile.h"
#include "compiler-bridge/reference.h"
#include "isa/base/buffer.h"
#include "isa/base/element.h"
#include "isa/numeric/half.h"
#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {
namespace {

using enum ElementType;
using Values = std::vector<double>;

// No size is a multiple of a block or a vector, and the work is worth optimising.
constexpr int64_t kRows = 131;
constexpr int64_t kColumns = 133;
constexpr int64_t kDepth = 1021;
static_assert(kRows * kColumns * kDepth >= kTripsOfLargeSum);

Tensor seeded(ElementType type, const Shape& shape, uint64_t seed) {
  return toTensor({{type, shape}, Buffer::Random{seed}});
}

Values decoded(const Tensor& tensor) {
  const ElementType type = tensor.type.element;
  Values values(tensor.type.elements());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(valueOf(type, loadElement(type, tensor.data, i)));
  return values;
}

double rounded(ElementType type, double value) {
  if (type == BF16) return numeric::BF16::nearest(static_cast<float>(value)).value();
  if (type == F16) return numeric::F16::nearest(static_cast<float>(value)).value();
  return type == F32 ? static_cast<float>(value) : value;
}

struct Matmul {
  ElementType type;
  Tensor a = seeded(type, {kRows, kDepth}, 1);
  Tensor b = seeded(type, {kDepth, kColumns}, 2);
  Values left = decoded(a);
  Values right = decoded(b);

  ReferenceValue onHost(const std::string& kind = "tensor") const {
    const std::string matrix = "!m = " + kind + "<?x?x" + std::string(nameOf(type)) + ">\n";
    const std::string body =
        kind == "tensor"
            ? " -> !m { %r = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m return %r : !m }"
            : " { linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) return }";
    const Reference reference =
        runOnHost(Source(matrix + "func.func @f(%a: !m, %b: !m, %c: !m)" + body, "p.mlir"), "",
                  {a, b, toTensor({{type, {kRows, kColumns}}, Buffer::Fill{0}})});
    return kind == "tensor" ? reference.results[0] : reference.memrefs[2];
  }

  /// Over the first `depth` terms, each op rounded to `precision`.
  double element(int64_t at, ElementType precision, int64_t depth = kDepth) const {
    double sum = 0;
    for (int64_t k = 0; k < depth; ++k) {
      const double term = left[at / kColumns * kDepth + k] * right[k * kColumns + at % kColumns];
      sum = rounded(precision, sum + rounded(precision, term));
    }
    return sum;
  }
};

bool passes(double got, double want, const Tolerance& tolerance) {
  return std::abs(got - want) <= tolerance.atol + tolerance.rtol * std::abs(want);
}

TEST(LargeSums, KeepTheirOrderAndRoundAtEachOp) {
  for (const auto& [type, kind] :
       {std::pair(F32, "memref"), {F64, "tensor"}, {BF16, "tensor"}, {F16, "tensor"}}) {
    const Matmul product = {type};
    const ReferenceValue reference = product.onHost(kind);
    const Values got = decoded(reference.tensor);
    double furthest = 0;
    for (int64_t at = std::ssize(got) - 1; at >= 0; at -= 59) {
      ASSERT_EQ(got[at], product.element(at, type)) << nameOf(type) << " at " << at;
      EXPECT_TRUE(passes(product.element(at, F64), got[at], reference.tolerance)) << nameOf(type);
      furthest = std::max(furthest, std::abs(product.element(at, F64) - got[at]));
    }
    EXPECT_THAT(reference.tolerance.reason, testing::HasSubstr("sums of up to 1021 terms"));
    // It is of the size of the true errors.
    EXPECT_LT(reference.tolerance.atol, type == F64 ? 1e-11 : 15 * furthest) << nameOf(type);
  }
}

TEST(LargeSums, ToleranceCoversADriftAndFailsADroppedTerm) {
  for (const ElementType type : {F32, F16}) {
    const auto filled = [&](const Shape& shape, double value) {
      return toTensor({{type, shape}, Buffer::Fill{*bitsOf(type, value)}});
    };
    const Matmul product = {type, filled({kRows, kDepth}, 0.1), filled({kDepth, kColumns}, 1)};
    const ReferenceValue reference = product.onHost();
    const double want = decoded(reference.tensor)[0];
    EXPECT_NE(product.element(0, F64), want);
    EXPECT_TRUE(passes(product.element(0, F64), want, reference.tolerance)) << nameOf(type);
    EXPECT_FALSE(type == F32 && passes(product.element(0, F64, kDepth - 1), want, reference.tolerance));
  }
}

TEST(LargeSums, AConvolutionRunsAlongItsChannels) {
  constexpr int64_t kIn = 500;
  constexpr int64_t kOut = 96;
  const Tensor image = seeded(I32, {1, kIn, 11, 11}, 1);
  const Tensor filter = seeded(I32, {kOut, kIn, 3, 3}, 2);
  const Tensor start = seeded(I32, {1, kOut, 9, 9}, 3);
  const std::vector<std::vector<int32_t>> in = {valuesOf<int32_t>(image), valuesOf<int32_t>(filter)};
  const std::string op = "linalg.conv_2d_nchw_fchw ins(%x, %w : !x, !w) outs(%y : !y)";
  const std::string onTensors = "-> !y { %r = " + op + " -> !y return %r : !y }";
  const std::string onMemrefs = "{" + op + " return }";
  for (const std::string kind : {"tensor", "memref"}) {
    const std::string text = fmt::format(
        "!x = {0}<1x500x11x11xi32> !w = {0}<96x500x3x3xi32> !y = {0}<1x96x9x9xi32> "
        "func.func @f(%x: !x, %w: !w, %y: !y) {1}",
        kind, kind == "tensor" ? onTensors : onMemrefs);
    const Reference reference = runOnHost(Source(text, "p.mlir"), "", {image, filter, start});
    const auto got =
        valuesOf<int32_t>((kind == "tensor" ? reference.results[0] : reference.memrefs[2]).tensor);
    std::vector<int32_t> want = valuesOf<int32_t>(start);
    for (int64_t at = 0; at < std::ssize(want); at += 53) {
      for (int64_t k = 0; k < kIn * 9; ++k)
        want[at] +=
            in[0][(k / 9 * 11 + at / 9 % 9 + k / 3 % 3) * 11 + at % 9 + k % 3] * in[1][at / 81 * kIn * 9 + k];
      ASSERT_EQ(got[at], want[at]) << kind << " at " << at;
    }
  }
}

TEST(LargeSums, AProductInPlaceKeepsTheOrderOfItsLoops) {
  constexpr size_t kSize = 162;
  const Tensor matrix = seeded(I32, {kSize, kSize}, 1);
  const Reference reference = runOnHost(Source(R"(!m = memref<162x162xi32>
    func.func @f(%a: !m, %b: !m) {
      linalg.matmul ins(%a, %b : !m, !m) outs(%a : !m)
      return })",
                                               "p.mlir"),
                                        "", {matrix, matrix});
  const auto b = valuesOf<uint32_t>(matrix);
  auto a = b;
  for (size_t j = 0; j < kSize; ++j) {
    for (size_t k = 0; k < kSize; ++k) a[j] += a[k] * b[k * kSize + j];
  }
  EXPECT_TRUE(
      std::equal(a.begin(), a.begin() + kSize, valuesOf<uint32_t>(reference.memrefs[0].tensor).begin()));
}

}  // namespace
}  // namespace tilegauge::compiler::test
