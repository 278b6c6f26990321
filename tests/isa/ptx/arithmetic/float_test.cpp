#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#include "tests/isa/ptx/arithmetic/evaluate.h"

namespace tilegauge::probe {
namespace {

constexpr uint64_t kNan = 0x7FFFFFFF;

TEST(Float, RoundsInEachDirection) {
  EXPECT_EQ(evaluate("add.f32 f32,f32,f32", {f32(1), f32(0x1p-24F)}), f32(1));
  EXPECT_EQ(evaluate("add.rp.f32 f32,f32,f32", {f32(1), f32(0x1p-99F)}), f32(1) + 1);
  EXPECT_EQ(evaluate("sub.rm.f32 f32,f32,f32", {f32(1), f32(1)}), f32(-0.0F));
  EXPECT_EQ(evaluate("div.rz.f32 f32,f32,f32", {f32(1), f32(3)}), 0x3EAAAAAAU);
  EXPECT_EQ(evaluate("sqrt.rm.f64 f64,f64", {f64(2)}), 0x3FF6A09E667F3BCCU);
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST(Float, FusesOneRounding) {
  EXPECT_EQ(evaluate("fma.rn.f32 f32,f32,f32,f32", {f32(0x1.001p0F), f32(0x1.001p0F), f32(-0x1.002p0F)}),
            f32(0x1p-24F));
  // 683 * 3 = 2049 and 37 * 7 = 259 are ties, which the smallest addend decides.
  EXPECT_EQ(evaluate("fma.rn.f16 f16,f16,f16,f16", {0x6156, 0x4200, 0x0001}), 0x6801U);
  EXPECT_EQ(evaluate("fma.rn.bf16 bf16,bf16,bf16,bf16", {0x4214, 0x40E0, 0x8001}), 0x4381U);
  EXPECT_EQ(evaluate("fma.rn.bf16 bf16,bf16,bf16,bf16", {0x4214, 0x40E0, 0}), 0x4382U);
}

TEST(Float, FlushesAndSaturates) {
  EXPECT_EQ(evaluate("mul.f32 f32,f32,f32", {f32(0x1p-126F), f32(-0.5F)}), f32(-0x1p-127F));
  EXPECT_EQ(evaluate("mul.ftz.f32 f32,f32,f32", {f32(0x1p-126F), f32(-0.5F)}), f32(-0.0F));
  EXPECT_EQ(evaluate("add.sat.f32 f32,f32,f32", {f32(INFINITY), f32(-INFINITY)}), 0U);
  EXPECT_EQ(evaluate("add.sat.f16x2 f16x2,f16x2,f16x2", {0x3C00BC00, 0x3C003400}), 0x3C000000U);
}

TEST(Float, TreatsNanAsTheManualSays) {
  EXPECT_EQ(evaluate("add.f32 f32,f32,f32", {0xFFC00001, 0}), kNan);
  EXPECT_EQ(evaluate("min.f32 f32,f32,f32", {kNan, f32(2)}), f32(2));
  EXPECT_EQ(evaluate("min.NaN.f32 f32,f32,f32", {kNan, f32(2)}), kNan);
  EXPECT_EQ(evaluate("max.f64 f64,f64,f64", {f64(0), f64(-0.0)}), f64(0));
  EXPECT_EQ(evaluate("max.xorsign.abs.f32 f32,f32,f32", {f32(-1), f32(3)}), f32(-3));
}

TEST(Compare, SetsPredicatesAndValues) {
  EXPECT_EQ(evaluate("setp.ne.f32 pred,f32,f32", {kNan, 0}), 0U);
  EXPECT_EQ(evaluate("setp.neu.f32 pred,f32,f32", {kNan, 0}), 1U);
  EXPECT_EQ(evaluate("setp.lt.s16 pred,s16,s16", {0xFFFF, 0}), 1U);
  EXPECT_EQ(evaluateAll("setp.lo.and.u32 pred|pred,u32,u32,pred", {s32(-1), 0, 1}), (Values{0, 1}));
  EXPECT_EQ(evaluate("set.gt.f16x2.f16x2 f16x2,f16x2,f16x2", {0x40000000, 0x3C003C00}), 0x3C000000U);
  EXPECT_EQ(evaluate("slct.b32.f32 b32,b32,b32,f32", {1, 2, f32(-0.0F)}), 1U);
}

TEST(Convert, BetweenIntegersAndFloats) {
  EXPECT_EQ(evaluate("cvt.s64.s8 s64,s8", {0x80}), ~uint64_t{127});
  EXPECT_EQ(evaluate("cvt.sat.u8.s32 u8,s32", {s32(-3)}), 0U);
  EXPECT_EQ(evaluate("cvt.rni.s32.f32 s32,f32", {f32(2.5F)}), 2U);
  EXPECT_EQ(evaluate("cvt.rmi.s32.f32 s32,f32", {f32(-2.5F)}), s32(-3));
  EXPECT_EQ(evaluate("cvt.rzi.s32.f32 s32,f32", {f32(3e9F)}), s32(INT32_MAX));
  EXPECT_EQ(evaluate("cvt.rzi.u32.f32 u32,f32", {kNan}), 0U);
  EXPECT_EQ(evaluate("cvt.rz.f32.u64 f32,u64", {UINT64_MAX}), f32(0x1.FFFFFEp63F));
  EXPECT_EQ(evaluate("cvt.pack.sat.s8.s32.b32 u32,s32,s32,b32", {300, s32(-2), 0xABCD}), 0xABCD7FFEU);
}

TEST(Convert, BetweenFloats) {
  EXPECT_EQ(evaluate("cvt.rn.f16x2.f32 f16x2,f32,f32", {f32(1), f32(-2)}), 0x3C00C000U);
  EXPECT_EQ(evaluate("cvt.rn.f16.f64 f16,f64", {f64(1 + 0x1p-11 + 0x1p-50)}), 0x3C01U);
  EXPECT_EQ(evaluate("cvt.rn.satfinite.f16.f32 f16,f32", {f32(INFINITY)}), 0x7BFFU);
  EXPECT_EQ(evaluate("cvt.rna.tf32.f32 tf32,f32", {0x3F801000}), 0x3F802000U);
  EXPECT_EQ(evaluate("cvt.rn.satfinite.e4m3x2.f32 e4m3x2,f32,f32", {f32(1000), f32(-1)}), 0x7EB8U);
  EXPECT_EQ(evaluate("cvt.rn.f16x2.e4m3x2 f16x2,e4m3x2", {0x7E01}), 0x5F001800U);
}

/// The largest error against the C library over [low, high], relative to the result or absolute.
double worstError(const std::string& opcode, double (*exact)(double), double low, double high,
                  bool isRelative) {
  constexpr int kSteps = 20000;
  Columns sources(1);
  for (int step = 0; step <= kSteps; ++step) sources[0].push_back(f32(low + (high - low) * step / kSteps));
  const Columns results = Probe(opcode + ".approx.f32 f32,f32").run(sources);
  double worst = 0;
  for (int step = 0; step <= kSteps; ++step) {
    const double expected = exact(std::bit_cast<float>(static_cast<uint32_t>(sources[0][step])));
    const double error = std::bit_cast<float>(static_cast<uint32_t>(results[0][step])) - expected;
    const double size = std::abs(isRelative ? error / expected : error);
    if (!(size <= worst)) worst = std::isnan(size) ? INFINITY : size;
  }
  return worst;
}

TEST(Approximate, StaysWithinTheManualsError) {
  EXPECT_LE(worstError("ex2", std::exp2, -120, 120, true), 0x1p-22);
  EXPECT_LE(worstError("lg2", std::log2, 0.5, 2, false), 0x1p-22);
  EXPECT_LE(worstError("sin", std::sin, -6.28, 6.28, false), std::exp2(-20.5));
  EXPECT_LE(worstError("cos", std::cos, -6.28, 6.28, false), std::exp2(-20.5));
  EXPECT_LE(worstError("tanh", std::tanh, -10.0001, 10, true), 0x1p-11);
  EXPECT_LE(worstError("sqrt", std::sqrt, 0.1, 9, true), 0x1p-23);
  EXPECT_LE(worstError("rcp", [](double x) { return 1 / x; }, 0.1, 9, true), 0x1p-23);
  EXPECT_LE(worstError("rsqrt", [](double x) { return 1 / std::sqrt(x); }, 0.1, 9, true), std::exp2(-22.9));
}

}  // namespace
}  // namespace tilegauge::probe
