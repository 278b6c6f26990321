#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/isa/ptx/arithmetic/evaluate.h"

namespace tilegauge::probe {
namespace {

TEST(Integer, WrapsOrSaturates) {
  EXPECT_EQ(evaluate("add.s32 s32,s32,s32", {INT32_MAX, 1}), s32(INT32_MIN));
  EXPECT_EQ(evaluate("add.sat.s32 s32,s32,s32", {INT32_MAX, 1}), s32(INT32_MAX));
  EXPECT_EQ(evaluate("sub.s16 s16,s16,s16", {1, 3}), s32(-2));
  EXPECT_EQ(evaluate("add.u16x2 u16x2,u16x2,u16x2", {0x0001FFFF, 0x00010001}), 0x00020000U);
  EXPECT_EQ(evaluate("min.relu.s32 s32,s32,s32", {s32(-4), 7}), 0U);
  EXPECT_EQ(evaluate("sad.u32 u32,u32,u32,u32", {3, 10, 100}), 107U);
}

TEST(Integer, Multiplies) {
  EXPECT_EQ(evaluate("mul.hi.s32 s32,s32,s32", {s32(-2), 3}), s32(-1));
  EXPECT_EQ(evaluate("mul.hi.u64 u64,u64,u64", {UINT64_MAX, UINT64_MAX}), UINT64_MAX - 1);
  EXPECT_EQ(evaluate("mad.wide.s32 s64,s32,s32,s64", {s32(-1), 4, 1ULL << 32}), 0xFFFFFFFCU);
  EXPECT_EQ(evaluate("mul24.lo.s32 s32,s32,s32", {0x12FFFFFF, 5}), s32(-5));
  EXPECT_EQ(evaluate("dp4a.s32.u32 b32,s32,u32,b32", {0x000002FF, 0x000003FF, 1000}), 751U);
}

TEST(Integer, DividesWithoutTrapping) {
  EXPECT_EQ(evaluate("div.s32 s32,s32,s32", {s32(INT32_MIN), s32(-1)}), s32(INT32_MIN));
  EXPECT_EQ(evaluate("rem.s64 s64,s64,s64", {1ULL << 63, UINT64_MAX}), 0U);
  EXPECT_EQ(evaluate("div.u32 u32,u32,u32", {7, 0}), UINT32_MAX);
  EXPECT_TRUE(rc::check([](int32_t a, int32_t b) {
    RC_PRE(b != 0 && b != -1);
    RC_ASSERT(evaluate("div.s32 s32,s32,s32", {s32(a), s32(b)}) == s32(a / b));
    RC_ASSERT(evaluate("rem.s32 s32,s32,s32", {s32(a), s32(b)}) == s32(a % b));
    RC_ASSERT(evaluate("div.u32 u32,u32,u32", {s32(a), s32(b)}) == s32(a) / s32(b));
  }));
}

TEST(Integer, CarriesMakeWiderArithmetic) {
  EXPECT_TRUE(rc::check([](uint64_t a, uint64_t b, bool subtracts) {
    const std::string opcode = subtracts ? "sub" : "add";
    const Values low = evaluateAll(opcode + ".cc.u32 u32,u32,u32", {a & UINT32_MAX, b & UINT32_MAX});
    const uint64_t high = evaluate(opcode + "c.u32 u32,u32,u32", {a >> 32, b >> 32, low[1]});
    RC_ASSERT((high << 32 | low[0]) == (subtracts ? a - b : a + b));
  }));
}

TEST(Bits, AreCountedAndFound) {
  EXPECT_EQ(evaluate("popc.b64 u32,b64", {0xF00000000F}), 8U);
  EXPECT_EQ(evaluate("clz.b32 u32,b32", {0}), 32U);
  EXPECT_EQ(evaluate("bfind.s32 u32,s32", {s32(-5)}), 2U);
  EXPECT_EQ(evaluate("fns.b32 b32,b32,b32,s32", {0xAAAAAAAA, 2, 2}), 5U);
  EXPECT_EQ(evaluate("brev.b32 b32,b32", {6}), 0x60000000U);
}

TEST(Bits, AreMoved) {
  EXPECT_EQ(evaluate("bfe.s32 s32,s32,u32,u32", {0xE50, 4, 8}), s32(-27));
  EXPECT_EQ(evaluate("bfi.b32 b32,b32,b32,u32,u32", {0xAB, 0x11111111, 28, 8}), 0xB1111111U);
  EXPECT_EQ(evaluate("shl.b32 b32,b32,u32", {1, 32}), 0U);
  EXPECT_EQ(evaluate("shr.s16 s16,s16,u32", {0x8000, 99}), s32(-1));
  EXPECT_EQ(evaluate("shf.r.wrap.b32 b32,b32,b32,u32", {0x12345678, 0xAB, 40}), 0xAB123456U);
  EXPECT_EQ(evaluate("prmt.b32 b32,b32,b32,b32", {0x83221100, 0x77665544, 0xB714}), 0xFF771144U);
  EXPECT_EQ(evaluate("lop3.b32 b32,b32,b32,b32,0x6D", {0xF0, 0xCC, 0xAA}), 0xFFFFFF6DU);
  EXPECT_EQ(evaluateAll("mov.b64 {b32,b32},b64", {0x100000002}), (Values{2, 1}));
  EXPECT_EQ(evaluate("mov.b32 b32,{b16,b16}", {2, 1}), 0x10002U);
}

TEST(Video, WorksOnEachElement) {
  EXPECT_EQ(evaluate("vabsdiff4.u32.u32.u32 b32,b32,b32,b32", {0x01FF0010, 0x03000020, 9}), 0x02FF0010U);
  EXPECT_EQ(evaluate("vabsdiff4.u32.u32.u32.add b32,b32,b32,b32", {0x01FF0010, 0x03000020, 9}), 282U);
  EXPECT_EQ(evaluate("vadd2.s32.s32.s32.sat b32,b32,b32,b32", {0x7FFF8000, 0x0001FFFF, 0}), 0x7FFF8000U);
}

TEST(Atomic, LeavesTheRightValue) {
  EXPECT_EQ(evaluate("atom.global.inc.u32 u32,u32,u32", {5, 5}), 0U);
  EXPECT_EQ(evaluate("atom.global.dec.u32 u32,u32,u32", {0, 5}), 5U);
  EXPECT_EQ(evaluate("atom.global.min.s32 s32,s32,s32", {1, s32(-1)}), s32(-1));
  EXPECT_EQ(evaluate("atom.shared.cas.b32 b32,b32,b32,b32", {4, 4, 9}), 9U);
  EXPECT_EQ(evaluate("atom.shared.cas.b32 b32,b32,b32,b32", {4, 5, 9}), 4U);
  EXPECT_EQ(evaluate("atom.global.add.f32 f32,f32,f32", {1, 1}), 0U);
  EXPECT_EQ(evaluate("atom.shared.add.f32 f32,f32,f32", {1, 1}), 2U);
  EXPECT_EQ(ptx::selectAtomic("min", ptx::Type::F32, ptx::Space::Global), nullptr);
}

}  // namespace
}  // namespace tilegauge::probe
