#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// One thread, with %r0 read from a word of which only the low byte was written, and %r1 from an unwritten
/// one.
TestKernel afterReading(const std::string& use) {
  return {.body = "st.shared.u8 [s], 5;\nld.shared.u32 %r0, [s];\nld.shared.u32 %r1, [s+4];\n" + use,
          .threads = 1};
}

/// Whether `instructions` leave %r2 fit to decide a branch.
bool leavesDefined(const std::string& instructions) {
  return run(afterReading(instructions + "\nsetp.eq.u32 %p7, %r2, 77;\n@%p7 ret;")).rules().empty();
}

TEST(Unwritten, AReadAloneIsNoFault) {
  EXPECT_CLEAN(afterReading("add.u32 %r2, %r1, 1;\nst.shared.u32 [s+8], %r2;"));
}

TEST(Unwritten, ReachesAResultAnAddressOrABranch) {
  const Ran stored = run(afterReading("add.u32 %r2, %r1, 1;\nst.global.u32 [%out], %r2;"));
  EXPECT_THAT(stored.rules(), ElementsAre("uninitialized-read"));
  EXPECT_EQ(stored.finding().message,
            "thread (0,0,0) of block (0,0,0) reads byte 4 of shared 's', which nothing has written; the "
            "value is stored to global memory");
  EXPECT_THAT(stored.lines(), ElementsAre("ld.shared.u32 %r1, [s+4];", "st.global.u32 [%out], %r2;"));
  EXPECT_THAT(
      run(afterReading("mad.wide.u32 %d0, %r1, 4, %in;\nld.global.u32 %r2, [%d0];")).finding().message,
      HasSubstr("decides an address"));
  EXPECT_THAT(run(afterReading("setp.eq.u32 %p0, %r1, 3;\n@%p0 bra end;\nend:")).finding().message,
              HasSubstr("decides a branch"));
}

TEST(Unwritten, IsMaskedOffBitByBit) {
  EXPECT_TRUE(leavesDefined("and.b32 %r2, %r0, 0xff;"));
  EXPECT_FALSE(leavesDefined("and.b32 %r2, %r0, 0x1ff;"));
  EXPECT_TRUE(leavesDefined("or.b32 %r2, %r0, 0xffffff00;"));
  EXPECT_TRUE(leavesDefined("shl.b32 %r2, %r0, 24;"));
  EXPECT_FALSE(leavesDefined("shl.b32 %r2, %r0, 23;"));
  EXPECT_TRUE(leavesDefined("cvt.u32.u8 %r2, %r0;"));
  EXPECT_TRUE(leavesDefined("cvt.rn.f16x2.f32 %r2, %r1, %t;\ncvt.u32.u16 %r2, %r2;"));
  EXPECT_FALSE(leavesDefined("cvt.rn.f16x2.f32 %r2, %t, %r1;\ncvt.u32.u16 %r2, %r2;"));
  EXPECT_TRUE(leavesDefined("prmt.b32 %r2, %r0, %t, 0x4500;"));
  EXPECT_FALSE(leavesDefined("prmt.b32 %r2, %r0, %t, 0x4510;"));
  EXPECT_TRUE(leavesDefined("add.u32 %r2, %r0, 3;\nbfe.u32 %r2, %r2, 0, 8;"));
  EXPECT_TRUE(leavesDefined("mov.b64 %d0, {%t, %r1};\nmov.b64 {%r2, %r3}, %d0;"));
  EXPECT_FALSE(leavesDefined("mov.b64 %d0, {%t, %r1};\nmov.b64 {%r3, %r2}, %d0;"));
}

TEST(Unwritten, IsDroppedBySelectsAndOverwriting) {
  const std::string first = "setp.eq.u32 %p0, %t, 0;\n";
  EXPECT_TRUE(leavesDefined(first + "selp.u32 %r2, 1, %r1, %p0;"));
  EXPECT_FALSE(leavesDefined(first + "selp.u32 %r2, %r1, 1, %p0;"));
  EXPECT_TRUE(leavesDefined(first + "mov.u32 %r2, %r1;\n@%p0 mov.u32 %r2, 1;"));
  EXPECT_FALSE(leavesDefined(first + "mov.u32 %r2, %r1;\n@!%p0 mov.u32 %r2, 1;"));
  EXPECT_TRUE(
      leavesDefined(first + "setp.eq.u32 %p1, %r1, 0;\nor.pred %p1, %p1, %p0;\nselp.u32 %r2, 1, 2, %p1;"));
  EXPECT_FALSE(
      leavesDefined(first + "setp.eq.u32 %p1, %r1, 0;\nand.pred %p1, %p1, %p0;\nselp.u32 %r2, 1, 2, %p1;"));
}

TEST(Unwritten, TravelsThroughMemoryShufflesAndCalls) {
  const TestKernel legal = {.body = R"(
    .local .u32 own;
    setp.lt.u32 %p0, %t, 32;
    @%p0 st.shared.u32 [%slot], 1;
    ld.shared.u32 %r0, [%slot];
    st.local.u32 [own], %r0;
    ld.local.u32 %r0, [own];
    { .param .b32 a; .param .b32 b; st.param.b32 [a], %r0; call (b), same, (a); ld.param.b32 %r0, [b]; }
    shfl.sync.idx.b32 %r0, %r0, 31, 31, -1;
    st.shared.u32 [%slot+512], %r0;
    bar.sync 0;
    ld.shared.u32 %r1, [s+512];
    st.global.u32 [%out], %r1;)",
                            .before =
                                ".func (.param .b32 y) same(.param .b32 x) { .reg .b32 v; ld.param.b32 v, "
                                "[x]; st.param.b32 [y], v; }"};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "%t, 32", "%t, 31"));
  EXPECT_THAT(ran.finding().message, HasSubstr("thread (31,0,0) of block (0,0,0) reads byte 124"));
  EXPECT_THAT(ran.lines(), ElementsAre("ld.shared.u32 %r0, [%slot];", "st.global.u32 [%out], %r1;"));
}

TEST(Unwritten, AnAccumulatorThatNobodyCleared) {
  for (const char* body :
       {"red.global.add.u32 [%out], 1;",
        "ld.global.u32 %r0, [%mine];\nadd.u32 %r0, %r0, 1;\nst.global.u32 [%mine], %r0;"}) {
    EXPECT_CLEAN((TestKernel{.body = body, .out = 0}));
    EXPECT_RULES((TestKernel{.body = body, .out = std::nullopt}), "uninitialized-read");
  }
  EXPECT_CLEAN((TestKernel{.body = "atom.global.exch.b32 %r0, [%out], 1;", .out = std::nullopt}));
}

TEST(Unwritten, ALocalArray) {
  const TestKernel legal = {.body =
                                ".local .u32 own[2];\nst.local.u32 [own], 1;\nld.local.u32 %r0, "
                                "[own+0];\nst.global.u32 [%mine], %r0;"};
  EXPECT_CLEAN(legal);
  EXPECT_THAT(run(edited(legal, "own+0", "own+4")).finding().message, HasSubstr("byte 4 of local 'own'"));
}

TEST(Unwritten, EachBlockStartsWithNothing) {
  const TestKernel kernel = {.body =
                                 "setp.lt.u32 %p0, %b, 200;\n@%p0 st.shared.u32 [s], 1;\nld.shared.u32 %r0, "
                                 "[s];\nst.global.u32 [%mine], %r0;",
                             .threads = 1,
                             .blocks = 200,
                             .sharedBytes = 200'000};
  EXPECT_CLEAN(kernel);
  EXPECT_RULES(edited(kernel, "200", "199"), "uninitialized-read");
}

TEST(Unwritten, PaddingIsCopiedOutAndStaysUnwritten) {
  const Ran ran = run(afterReading("st.global.u32 [%out+4], %r0;"));
  EXPECT_THAT(ran.rules(), ElementsAre("gpu.unwritten-padding"));
  const std::vector<bool>& unwritten = ran.outcome.buffers.at("out").unwritten;
  EXPECT_EQ(std::ranges::count(unwritten, true), 1);
  EXPECT_TRUE(unwritten.at(1));
}

TEST(Unwritten, ATilesTailIsNotPadding) {
  const TestKernel padded = {.body = R"(
    mad.lo.u32 %r0, %t, 8, %sm;
    st.shared.u32 [%r0], 1;
    setp.lt.u32 %p0, %t, 0;
    @%p0 st.shared.u32 [%r0+4], 1;
    ld.shared.v2.u32 {%r1, %r2}, [%r0];
    mov.u32 %r2, %r2;
    mad.wide.u32 %d0, %t, 8, %out;
    st.global.v2.u32 [%d0], {%r1, %r2};)"};
  EXPECT_RULES(padded, "gpu.unwritten-padding");
  EXPECT_CLEAN(edited(padded, "%t, 0", "%t, 32"));
  EXPECT_RULES(edited(padded, "%t, 0", "%t, 31"), "uninitialized-read");
  EXPECT_RULES(edited(padded, "mov.u32 %r2, %r2", "add.u32 %r2, %r2, 1"), "uninitialized-read");
}

}  // namespace
}  // namespace tilegauge::gpu
