#include "isa/base/error.h"
#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Control, LanesLeaveALoopApartAndMeetAfterIt) {
  const Ran ran = run({.body = R"(
    mov.u32 %r0, 0;
    mov.u32 %r1, 0;
  top:
    add.u32 %r0, %r0, %r1;
    add.u32 %r1, %r1, 1;
    setp.le.u32 %p0, %r1, %t;
    @%p0 bra top;
    activemask.b32 %r2;
    xor.b32 %r0, %r0, %r2;
    st.global.u32 [%mine], %r0;)"});
  EXPECT_EQ(ran.out(32), tabulate(32, [](uint32_t t) { return ~(t * (t + 1) / 2); }));
  EXPECT_EQ(ran.counter("gpu.warp_instructions"), 9 + 2 + 32 * 4 + 3 + 1);
}

TEST(Control, LanesMeetEvenWhenTheColdSideIsWrittenLast) {
  EXPECT_EQ(outputOf({.body = R"(
    setp.lt.u32 %p0, %t, 5;
    @%p0 bra cold;
  join:
    activemask.b32 %r0;
    st.global.u32 [%mine], %r0;
    ret;
  cold:
    bra.uni join;)"}),
            Words(32, ~0U));
}

TEST(Control, ALoopWithTwoEntriesRuns) {
  EXPECT_EQ(outputOf({.body = R"(
    mov.u32 %r0, 0;
    setp.lt.u32 %p0, %t, 16;
    @%p0 bra second;
  first:
    add.u32 %r0, %r0, 1;
  second:
    add.u32 %r0, %r0, 10;
    setp.lt.u32 %p1, %r0, 30;
    @%p1 bra first;
    st.global.u32 [%mine], %r0;)"}),
            tabulate(32, [](uint32_t t) { return t < 16 ? 32 : 33; }));
}

TEST(Control, IndexedBranch) {
  const TestKernel legal = {.body = R"(
  cases: .branchtargets zero, one, two;
    rem.u32 %r0, %t, 3;
    brx.idx %r0, cases;
  two:
    st.global.u32 [%mine], 22;
    exit;
  one:
    st.global.u32 [%mine], 11;
  zero:)"};
  EXPECT_EQ(outputOf(legal), tabulate(32, [](uint32_t t) { return t % 3 * 11; }));
  EXPECT_RULES(edited(legal, "%t, 3", "%t, 4"), "out-of-bounds");
}

TEST(Control, SpecialRegistersInThreeDimensions) {
  Executable executable = TestKernel{.body = R"(
    mov.u32 %r0, %tid.y;
    mov.u32 %r1, %tid.z;
    mov.u32 %r2, %ctaid.y;
    mov.u32 %r3, %nctaid.y;
    cvt.u16.u32 %h0, %laneid;
    cvt.u32.u16 %r4, %h0;
    mad.lo.u32 %r5, %r2, 2, %r1;
    mad.lo.u32 %r5, %r5, 5, %r0;
    mad.lo.u32 %r5, %r5, 4, %t;
    mad.wide.u32 %d0, %r5, 4, %out;
    mad.lo.u32 %r4, %r3, 100, %r4;
    st.global.u32 [%d0], %r4;)"}
                              .executable();
  executable.calls[0].launch = {.grid = Extent{1, 3, 1}, .block = Extent{4, 5, 2}};
  EXPECT_EQ((Ran{.outcome = simulate(h100(), executable, {})}).out(120),
            tabulate(120, [](uint32_t i) { return 300 + i % 40 % 32; }));
}

TEST(Control, ConversionsTakeWiderRegisters) {
  EXPECT_THAT(outputOf({.body = R"(
    mov.u64 %d0, 0x1234567890F0;
    cvt.s32.s8 %d1, %d0;
    st.global.u64 [%out], %d1;
    setp.eq.u32 %p0, %t, 1;
    setp.eq.and.u32 %p1|%p2, %t, 0, !%p0;
    selp.u32 %r0, 7, 8, %p1;
    st.global.u32 [%out+8], %r0;)",
                        .threads = 1},
                       3),
              ElementsAre(0xFFFFFFF0, 0xFFFFFFFF, 7));
}

constexpr const char* kTriangle = R"(
.func (.param .b32 result) triangle(.param .b32 n) {
  .reg .b32 %r<3>;
  .reg .pred %p;
  .local .u32 kept;
  ld.param.u32 %r0, [n];
  st.param.b32 [result], %r0;
  setp.eq.u32 %p, %r0, 0;
  @%p ret;
  st.local.u32 [kept], %r0;
  sub.u32 %r1, %r0, 1;
  { .param .b32 a; .param .b32 b; st.param.b32 [a], %r1; call (b), triangle, (a); ld.param.b32 %r2, [b]; }
  ld.local.u32 %r1, [kept];
  add.u32 %r2, %r2, %r1;
  st.param.b32 [result], %r2;
})";

TEST(Calls, RecursionKeepsEachLanesFrames) {
  const TestKernel legal = {.body = R"(
    { .param .b32 a; .param .b32 b; st.param.b32 [a], %t; call.uni (b), triangle, (a); ld.param.b32 %r0, [b]; }
    st.global.u32 [%mine], %r0;)",
                            .before = kTriangle};
  EXPECT_EQ(outputOf(legal), tabulate(32, [](uint32_t t) { return t * (t + 1) / 2; }));
  EXPECT_THAT([&] { run(edited(legal, "[a], %t", "[a], -1")); },
              ThrowsMessage<Unsupported>(HasSubstr("nested more than")));
}

TEST(Calls, ThroughATableOfPointersWithRegisterParameters) {
  const TestKernel legal = {.body = R"(
    and.b32 %r0, %t, 1;
    mov.u64 %d0, table;
    mad.wide.u32 %d0, %r0, 8, %d0;
    ld.global.u64 %d1, [%d0];
  shape: .callprototype (.reg .b32 _) _ (.reg .b32 _);
    call (%r1), %d1, (%t), shape;
    st.global.u32 [%mine], %r1;)",
                            .before = R"(
    .func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }
    .func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; ret; }
    .global .u64 table[2] = {twice, square};)"};
  EXPECT_EQ(outputOf(legal), tabulate(32, [](uint32_t t) { return t % 2 == 0 ? 2 * t : t * t; }));
  EXPECT_RULES(edited(legal, "%d1, (%t)", "%in, (%t)"), "out-of-bounds");
  EXPECT_RULES(edited(legal, "(%t)", "(%t, %t)"), "gpu.call");
}

TEST(Calls, ACalleeWritesItsCallersLocalButNotADeadOne) {
  const TestKernel legal = {.body = R"(
    .local .u32 own;
    cvta.local.u64 %d0, own;
    call (%d1), fill, (%d0);
    ld.u32 %r0, [%d0];
    st.global.u32 [%mine], %r0;)",
                            .before = R"(
    .func (.reg .b64 gone) fill(.reg .b64 at) { .local .u32 x; st.u32 [at], 9; cvta.local.u64 gone, x; })"};
  EXPECT_EQ(outputOf(legal), Words(32, 9));
  EXPECT_THAT(run(edited(legal, "%r0, [%d0]", "%r0, [%d1]")).finding().message,
              HasSubstr("no live variable"));
}

constexpr const char* kSystem = R"(
.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
.extern .func (.param .b64 r) malloc(.param .b64 a);
.extern .func free(.param .b64 a);
.global .b8 format[5] = {37, 100, 59};
.global .b8 word[3] = {111, 107};)";

TEST(SystemCalls, EachLanePrints) {
  const TestKernel legal = {.body = R"(
    .local .align 8 .b8 values[8];
    st.local.u32 [values], %t;
    cvta.global.u64 %d0, format;
    cvta.local.u64 %d1, values;
    call (%r0), vprintf, (%d0, %d1);)",
                            .threads = 3,
                            .before = kSystem};
  const Ran ran = run(legal);
  EXPECT_EQ(ran.printed, "0;1;2;");
  EXPECT_THAT(ran.rules(), testing::IsEmpty());
  EXPECT_RULES(edited(legal, "[values]", "[values+4]"), "uninitialized-read");
}

TEST(SystemCalls, AnAssertionNamesItsThread) {
  const TestKernel legal = {.body =
                                "cvta.global.u64 %d0, word;\nsetp.eq.u32 %p0, %i, 64;\n@%p0 call "
                                "__assertfail, (%d0, %d0, 12, %d0, 1);",
                            .blocks = 2,
                            .before = kSystem};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "64;", "35;"));
  EXPECT_THAT(ran.rules(), ElementsAre("gpu.assertion"));
  EXPECT_EQ(ran.finding().message,
            "thread (3,0,0) of block (1,0,0) fails the assertion `ok` at ok:12, in ok");
  EXPECT_RULES(TestKernel{.body = "trap;"}, "gpu.assertion");
}

TEST(SystemCalls, TheHeapIsChecked) {
  const TestKernel legal = {.body = R"(
    call (%d0), malloc, (8);
    st.u32 [%d0+4], %t;
    ld.u32 %r0, [%d0+4];
    call free, (%d0);
    st.global.u32 [%mine], %r0;)",
                            .before = kSystem};
  EXPECT_EQ(outputOf(legal), tabulate(32, [](uint32_t t) { return t; }));
  EXPECT_RULES(edited(legal, "(8)", "(7)"), "out-of-bounds");
  EXPECT_THAT(run(edited(legal, "[%mine]", "[%d0]")).finding().message, HasSubstr("has been freed"));
}

TEST(Control, AnEndlessCountReachesTheStepLimit) {
  const TestKernel kernel = {.body = "top:\nadd.u64 %d0, %d0, 2;\nsetp.ne.u64 %p0, %d0, 1;\n@%p0 bra top;",
                             .options = {.stepLimit = 100'000}};
  EXPECT_THAT([&] { run(kernel); }, ThrowsMessage<Unsupported>(HasSubstr("step limit")));
  EXPECT_CLEAN(edited(kernel, "%d0, 1;", "%d0, 20000;"));
}

TEST(Control, TheClockAdvancesWithTheWork) {
  const TestKernel kernel = {.body =
                                 "mov.u64 %d0, %clock64;\ntop:\nmov.u64 %d1, %clock64;\nsub.u64 %d1, %d1, "
                                 "%d0;\nsetp.lt.u64 %p0, %d1, 50000;\n@%p0 bra top;"};
  const Ran ran = run(kernel);
  EXPECT_THAT(ran.rules(), testing::IsEmpty());
  EXPECT_NEAR(
      ran.outcome.calls[0].profile.cycles - run(edited(kernel, "50000", "1")).outcome.calls[0].profile.cycles,
      50000, 200);
}

}  // namespace
}  // namespace tilegauge::gpu
