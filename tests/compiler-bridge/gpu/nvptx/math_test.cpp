// The math library as it reaches a kernel: compiled, simulated, and held against libm in long double.
#include "isa/base/element.h"
#include "tests/compiler-bridge/gpu/nvptx/kernel_run.h"
#include "tests/compiler-bridge/gpu/nvptx/math_cases.h"

namespace tilegauge::compiler::test {
namespace {

constexpr int64_t kThreads = 256;
constexpr int64_t kSamples = 32 * kThreads;

struct Function {
  std::string op;
  double ulps = 0;
  Number (*unary)(Number) = nullptr;
  Number (*binary)(Number, Number) = nullptr;
};

std::ostream& operator<<(std::ostream& out, const Function& function) { return out << function.op; }

Number maximum(Number x, Number y) {
  if (std::isnan(x) || std::isnan(y)) return x + y;
  return x == y ? (std::signbit(x) ? y : x) : std::max(x, y);
}

const std::vector<Function> kFunctions = {
    {"math.acos", 3, acosl},
    {"math.acosh", 3, acoshl},
    {"math.asin", 3, asinl},
    {"math.asinh", 3, asinhl},
    {"math.atan", 2, atanl},
    {"math.atanh", 3, atanhl},
    {"math.cbrt", 1, cbrtl},
    {"math.ceil", 0, ceill},
    {"math.cos", 3, cosl},
    {"math.cosh", 2, coshl},
    {"math.erf", 3, erfl},
    {"math.erfc", 6, erfcl},
    {"math.exp", 3, expl},
    {"math.exp2", 2, exp2l},
    {"math.expm1", 2, expm1l},
    {"math.floor", 0, floorl},
    {"math.log", 2, logl},
    {"math.log10", 2, log10l},
    {"math.log1p", 2, log1pl},
    {"math.log2", 2, log2l},
    {"math.round", 0, roundl},
    {"math.roundeven", 0, rintl},
    {"math.sin", 3, sinl},
    {"math.sinh", 3, sinhl},
    {"math.sqrt", 0.5, sqrtl},
    {"math.tan", 4, tanl},
    {"math.tanh", 3, tanhl},
    {"math.trunc", 0, truncl},
    {"math.rsqrt", 2, [](Number x) { return 1 / sqrtl(x); }},
    {"math.atan2", 3, nullptr, atan2l},
    {"math.copysign", 0, nullptr, copysignl},
    {"math.powf", 3, nullptr, powl},
    {"arith.remf", 0, nullptr, fmodl},
    {"arith.maximumf", 0, nullptr, maximum},
    {"arith.minimumf", 0, nullptr, [](Number x, Number y) { return -maximum(-x, -y); }}};

template <typename Out, typename In>
std::vector<Out> apply(const Source& kernel, ElementType in, ElementType out, const std::vector<In>& x,
                       const std::vector<In>& y, const std::string& machine = "a100") {
  const auto count = static_cast<int64_t>(x.size());
  const int64_t threads = std::min(count, kThreads);
  return KernelRun(kernel, "", threads, count / threads)
      .with(tensorOf(in, {count}, x))
      .with(tensorOf(in, {count}, y))
      .with(Buffer{{out, {count}}})
      .template valuesAfter<Out>("b2", machine);
}

template <typename T>
void expectAccurate(const Function& function, ElementType type, const std::string& machine) {
  const std::string name(nameOf(type));
  const Source kernel =
      elementwiseKernel(name, name, "%r = " + function.op + (function.unary ? " %x : !in" : " %x, %y : !in"));
  const auto [x, y] = operandPairs<T>(kSamples);
  const std::vector<T> got = apply<T>(kernel, type, type, x, y, machine);
  for (size_t i = 0; i < x.size(); ++i) {
    const Number want = function.unary ? function.unary(x[i]) : function.binary(x[i], y[i]);
    ASSERT_LE(ulpsBetween(got[i], want), function.ulps)
        << name << " of " << x[i] << " and " << y[i] << " is " << got[i];
  }
}

class DeviceMath : public testing::TestWithParam<Function> {};

TEST_P(DeviceMath, IsWithinItsBound) {
  expectAccurate<float>(GetParam(), ElementType::F32, "v100");
  expectAccurate<double>(GetParam(), ElementType::F64, "h100");
}

INSTANTIATE_TEST_SUITE_P(, DeviceMath, testing::ValuesIn(kFunctions), [](const auto& function) {
  return function.param.op.substr(function.param.op.find('.') + 1);
});

TEST(DeviceFp8, WidensEveryCodeAndRoundsAtEveryBoundary) {
  for (const auto& [name, type] :
       {std::pair("f8E4M3FN", ElementType::F8E4M3), {"f8E5M2", ElementType::F8E5M2}}) {
    const numeric::FloatFormat& format = formatOf(type);
    std::vector<uint8_t> codes;
    std::vector<float> boundaries;
    for (uint64_t code = 0; code < 256; ++code) {
      codes.push_back(code);
      const auto value = static_cast<float>(numeric::decode(format, code));
      const auto gap = (code & 0x7f) == format.largest() ? value - numeric::decode(format, code - 1)
                                                         : numeric::decode(format, code + 1) - value;
      const auto tie = static_cast<float>(value + gap / 2);
      boundaries.insert(boundaries.end(),
                        {value, std::nextafter(tie, value), tie, std::nextafter(tie, 2 * tie)});
    }
    const auto wide = apply<float>(elementwiseKernel(name, "f32", "%r = arith.extf %x : !in to !out"), type,
                                   ElementType::F32, codes, codes);
    for (const uint8_t code : codes)
      ASSERT_EQ(ulpsBetween(wide[code], numeric::decode(format, code)), 0) << name << +code;

    const auto narrow = apply<uint8_t>(elementwiseKernel("f32", name, "%r = arith.truncf %x : !in to !out"),
                                       ElementType::F32, type, boundaries, boundaries);
    for (size_t i = 0; i < narrow.size(); ++i) {
      ASSERT_EQ(ulpsBetween(numeric::decode(format, narrow[i]),
                            numeric::decode(format, numeric::encode(format, boundaries[i]))),
                0)
          << name << " of " << boundaries[i];
    }
  }
}

TEST(DeviceIntegers, PowersAndBitCounts) {
  const auto of = [](const std::string& body) {
    return apply<int8_t, int8_t>(elementwiseKernel("i8", "i8", body), ElementType::I8, ElementType::I8,
                                 {3, -2, -1, 5, 0, 3}, {4, 7, -3, -1, 0, 5});
  };
  EXPECT_THAT(of("%r = math.ipowi %x, %y : i8"), testing::ElementsAre(81, -128, -1, 0, 1, -13));
  EXPECT_THAT(of("%r = math.ctlz %x : i8"), testing::ElementsAre(6, 0, 0, 5, 8, 6));
  EXPECT_THAT(of("%r = math.absi %x : i8"), testing::ElementsAre(3, 2, 1, 5, 0, 3));
}

TEST(DeviceMathInNarrowFloats, RoundsTheResultOfF32) {
  for (const ElementType type : {ElementType::F16, ElementType::BF16}) {
    const std::string name(nameOf(type));
    std::vector<uint16_t> x(kThreads);
    for (int i = 0; i < kThreads; ++i) x[i] = *bitsOf(type, i / 16.0 - 8);
    const auto got =
        apply<uint16_t>(elementwiseKernel(name, name, "%r = math.exp %x : !in"), type, type, x, x, "v100");
    for (size_t i = 0; i < x.size(); ++i)
      ASSERT_EQ(got[i], *bitsOf(type, expl(valueOf(type, x[i])))) << name << " at " << i;
  }
}

}  // namespace
}  // namespace tilegauge::compiler::test
