#include "tests/models/gpu/execution/harness.h"

// Data that passes between threads under a lock or a flag, and waits that never end.
namespace tilegauge::gpu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const TestKernel kLock = {.body = R"(
  take:
    atom.global.cas.b32 %r0, [%in], 0, 1;
    setp.ne.u32 %p0, %r0, 0;
    @%p0 bra take;
    membar.gl;
    ld.global.u32 %r1, [%out];
    add.u32 %r1, %r1, %i;
    st.global.u32 [%out], %r1;
    fence.acq_rel.gpu;
    atom.global.exch.b32 %r0, [%in], 0;)",
                          .threads = 40,
                          .blocks = 3};

TEST(Lock, LanesOfOneWarpTakeItInTurn) { EXPECT_THAT(outputOf(kLock, 1), ElementsAre(119 * 120 / 2)); }

TEST(Lock, NeedsItsFences) {
  EXPECT_RULES(edited(kLock, "fence.acq_rel.gpu;", ""), "data-race");
  EXPECT_RULES(edited(kLock, "fence.acq_rel.gpu;", "membar.cta;"), "data-race");
  EXPECT_RULES(edited(kLock, "membar.gl;", ""), "gpu.missing-acquire");
}

TEST(Lock, AcquireAndReleaseStandForFences) {
  const TestKernel acquiring =
      edited(edited(kLock, "membar.gl;", ""), "atom.global.cas", "atom.acquire.gpu.global.cas");
  EXPECT_CLEAN(edited(acquiring, "fence.acq_rel.gpu;\n    atom.global.exch.b32 %r0, [%in], 0;",
                      "st.release.gpu.global.u32 [%in], 0;"));
}

TEST(Lock, ACountingSpinnerStillYields) {
  const TestKernel counting = edited(
      kLock, "@%p0 bra take;", "add.u32 %r3, %r3, 1;\nsetp.eq.u32 %p1, %r3, -1;\n@%p1 trap;\n@%p0 bra take;");
  TestKernel oneWarp = counting;
  oneWarp.threads = 8;
  oneWarp.blocks = 1;
  EXPECT_THAT(outputOf(oneWarp, 1), ElementsAre(28));
}

TEST(Lock, NeverReleased) {
  const Ran ran = run(edited(kLock, "atom.global.exch.b32 %r0, [%in], 0;", ""));
  EXPECT_THAT(ran.rules(), ElementsAre("deadlock"));
  EXPECT_THAT(ran.finding().message, HasSubstr("spinning until in[0] is no longer 0x1"));
}

TEST(Lock, HeldAcrossABarrierIsACycle) {
  const Ran ran = run(edited(kLock, "membar.gl;", "bar.sync 0;"));
  EXPECT_THAT(ran.finding().message,
              AllOf(HasSubstr("thread 0 of block (0,0,0) waiting at barrier 0"),
                    HasSubstr("threads 1-39 of block (0,0,0) spinning"), HasSubstr("again")));
  EXPECT_THAT(ran.lines(),
              testing::UnorderedElementsAre("bar.sync 0;", "atom.global.cas.b32 %r0, [%in], 0, 1;"));
}

TEST(Flag, TheLastBlockSumsWhatAllReleased) {
  const TestKernel legal = {.body = R"(
    st.global.u32 [%mine], %b;
    membar.gl;
    bar.sync 0;
    setp.ne.u32 %p0, %t, 0;
    @%p0 ret;
    atom.global.inc.u32 %r0, [%in], 100;
    setp.ne.u32 %p0, %r0, 5;
    @%p0 ret;
    fence.sc.gpu;
    mov.u64 %d0, %out;
  sum:
    ld.global.u32 %r1, [%d0+252];
    add.u32 %r2, %r2, %r1;
    add.u64 %d0, %d0, 256;
    add.u32 %r3, %r3, 1;
    setp.lt.u32 %p0, %r3, 6;
    @%p0 bra sum;
    st.global.u32 [%in], 0;
    st.global.u32 [%out], %r2;)",
                            .threads = 64,
                            .blocks = 6};
  EXPECT_THAT(outputOf(legal, 1), ElementsAre(15));
  EXPECT_CLEAN(edited(legal, "membar.gl;\n    bar.sync 0;", "bar.sync 0;\nmembar.gl;"));
  EXPECT_RULES(edited(legal, "membar.gl;", ""), "data-race");
  EXPECT_RULES(edited(legal, "bar.sync 0;", ""), "data-race");
}

TEST(Flag, OneLaneAcquiresAndAShuffleTellsTheRest) {
  const TestKernel legal = {.body = R"(
    setp.eq.u32 %p0, %t, 0;
    setp.eq.u32 %p1, %b, 0;
    @%p1 bra wait;
    st.global.u32 [%mine], 4;
    bar.warp.sync -1;
    @%p0 st.release.gpu.global.u32 [%in], 1;
    ret;
  wait:
    mov.u32 %r0, 1;
    @%p0 ld.acquire.gpu.global.u32 %r0, [%in];
    shfl.sync.idx.b32 %r0, %r0, 0, 31, -1;
    setp.eq.u32 %p2, %r0, 0;
    @%p2 bra wait;
    ld.global.u32 %r1, [%mine+128];
    st.global.u32 [%mine], %r1;)",
                            .blocks = 2};
  EXPECT_EQ(outputOf(legal), Words(32, 4));
  EXPECT_RULES(edited(legal, "shfl.sync.idx.b32 %r0, %r0, 0, 31, -1;", ""), "data-race");
}

TEST(Flag, ItsObserverMayReadAndClearIt) {
  const TestKernel legal = {.body = R"(
    setp.eq.u32 %p0, %b, 1;
    @%p0 st.volatile.global.u32 [%in], 5;
    @%p0 ret;
  wait:
    ld.volatile.global.u32 %r0, [%in];
    setp.eq.u32 %p1, %r0, 0;
    @%p1 bra wait;
    ld.global.u32 %r1, [%in];
    st.global.u32 [%out], %r1;
    st.global.u32 [%in], 0;)",
                            .threads = 1,
                            .blocks = 2};
  EXPECT_THAT(outputOf(legal, 1), ElementsAre(5));
  EXPECT_RULES(edited(legal, "ld.volatile", "ld"), "data-race");
}

TEST(Flag, APlainGuessBeforeACompareAndSwapIsNoRace) {
  EXPECT_THAT(outputOf({.body = R"(
    ld.global.u32 %r0, [%out];
  retry:
    mov.u32 %r1, %r0;
    add.u32 %r2, %r1, 2;
    atom.global.cas.b32 %r0, [%out], %r1, %r2;
    setp.ne.u32 %p0, %r0, %r1;
    @%p0 bra retry;)",
                        .threads = 48,
                        .blocks = 2},
                       1),
              ElementsAre(192));
}

TEST(Spin, OnSharedMemoryWaitsForAnotherWarp) {
  const TestKernel legal = {.body = R"(
    st.shared.u32 [%slot], 0;
    bar.sync 0;
    setp.eq.u32 %p0, %t, 63;
    @%p0 bra set;
  wait:
    add.u32 %r5, %r5, 1;
    nanosleep.u32 20;
    ld.volatile.shared.u32 %r0, [s];
    setp.eq.u32 %p1, %r0, 0;
    @%p1 bra wait;
    ret;
  set:
    st.volatile.shared.u32 [s+0], 1;)",
                            .threads = 64};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "s+0", "s+4"));
  EXPECT_THAT(ran.rules(), ElementsAre("deadlock"));
  EXPECT_THAT(ran.lines(), ElementsAre("ld.volatile.shared.u32 %r0, [s];"));
}

TEST(Spin, ThroughABarrier) {
  const TestKernel legal = {.body = R"(
    setp.eq.u32 %p0, %b, 1;
    @%p0 bra set;
    setp.eq.u32 %p0, %t, 0;
  wait:
    @%p0 ld.volatile.global.u32 %r0, [%in];
    @%p0 st.shared.u32 [s], %r0;
    bar.sync 0;
    ld.shared.u32 %r1, [s];
    bar.sync 0;
    setp.eq.u32 %p1, %r1, 0;
    @%p1 bra wait;
    ret;
  set:
    nanosleep.u32 100000;
    st.volatile.global.u32 [%in+0], 1;)",
                            .threads = 96,
                            .blocks = 2};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "%in+0", "%in+4"));
  EXPECT_THAT(ran.rules(), ElementsAre("deadlock"));
  EXPECT_THAT(ran.finding().message, HasSubstr("spinning until in[0]"));
}

TEST(Spin, AGridBarrierNeedsAllBlocksResident) {
  TestKernel kernel = {.body = R"(
    red.global.add.u32 [%in], 1;
    mov.u32 %r1, %nctaid.x;
  wait:
    ld.acquire.gpu.global.u32 %r0, [%in];
    setp.lt.u32 %p0, %r0, %r1;
    @%p0 bra wait;)",
                       .threads = 1,
                       .blocks = 132,
                       .sharedBytes = 200'000};
  EXPECT_CLEAN(kernel);
  kernel.blocks = 133;
  EXPECT_THAT(run(kernel).finding().message, HasSubstr("1 block cannot start until a resident one ends"));
}

TEST(Spin, CooperativeGroupsFindTheirScratchMemory) {
  EXPECT_THAT(outputOf({.body = R"(
    mov.u32 %r0, %envreg2;
    mov.u32 %r1, %envreg1;
    mov.b64 %d0, {%r0, %r1};
    red.add.u32 [%d0+4], 1;
    mov.u32 %r2, %reserved_smem_offset_1;
    st.shared.u32 [%r2+280], 3;
  wait:
    ld.acquire.gpu.u32 %r3, [%d0+4];
    ld.shared.u32 %r4, [%r2+280];
    setp.lt.u32 %p0, %r3, %r4;
    @%p0 bra wait;
    st.global.u32 [%mine], %r3;)",
                        .threads = 1,
                        .blocks = 3},
                       3),
              ElementsAre(3, 3, 3));
}

TEST(Spin, AnEmptyLoop) { EXPECT_RULES(TestKernel{.body = "again:\nbra again;"}, "deadlock"); }

TEST(Spin, TheSameLoopInTwoCallsIsNotOne) {
  EXPECT_CLEAN((TestKernel{.body = "call poll, (%in);\ncall poll, (%in);\ncall poll, (%in);", .before = R"(
    .func poll(.reg .b64 at) {
      .reg .b32 n, v;
      .reg .pred p;
      mov.u32 n, 0;
    top:
      ld.volatile.u32 v, [at];
      add.u32 n, n, 1;
      add.u32 v, v, n;
      setp.lt.u32 p, v, 2;
      @p bra top;
    })"}));
}

TEST(Deadlock, ABarrierThatWantsMoreThreadsThanCome) {
  const TestKernel legal = {.body = "bar.sync 1, 64;", .threads = 64};
  EXPECT_CLEAN(legal);
  EXPECT_EQ(
      run(edited(legal, "64", "96")).finding().message,
      "nothing can move: threads 0-63 of block (0,0,0) waiting at barrier 1, which has 64 of its 96 threads");
}

TEST(Deadlock, WarpsAtDifferentBarriers) {
  const TestKernel legal = {.body = "setp.lt.u32 %p0, %t, 32;\n@%p0 bar.sync 1;\n@!%p0 bar.cta.sync 1;",
                            .threads = 64};
  EXPECT_CLEAN(legal);
  EXPECT_THAT(run(edited(legal, "cta.sync 1", "sync 2")).lines(),
              testing::UnorderedElementsAre("@%p0 bar.sync 1;", "@!%p0 bar.sync 2;"));
}

TEST(Deadlock, AShuffleThatNamesLanesAtABarrier) {
  const TestKernel legal = {.body =
                                "setp.lt.u32 %p0, %t, 16;\n@!%p0 bra rest;\nshfl.sync.idx.b32 %r0, %t, 0, "
                                "31, 0xffff;\nrest:\nbar.sync 0;"};
  EXPECT_CLEAN(legal);
  EXPECT_THAT(run(edited(legal, "0xffff", "-1")).finding().message,
              HasSubstr("threads 0-15 of block (0,0,0) waiting at shfl.sync.idx.b32 for lanes 0xffff0000"));
}

}  // namespace
}  // namespace tilegauge::gpu
