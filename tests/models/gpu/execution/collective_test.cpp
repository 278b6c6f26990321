#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each lane's %r0 after `instructions`, which start with %r0 = %t.
Words lanesAfter(const std::string& instructions, uint64_t threads = 32) {
  return outputOf(
      {.body = "mov.u32 %r0, %t;\n" + instructions + "\nst.global.u32 [%mine], %r0;", .threads = threads},
      threads);
}

TEST(Shuffle, SourceAndResultMayBeOneRegister) {
  EXPECT_EQ(lanesAfter("shfl.sync.up.b32 %r0, %r0, 3, 0, -1;"),
            tabulate(32, [](uint32_t t) { return t < 3 ? t : t - 3; }));
  EXPECT_EQ(lanesAfter("shfl.sync.down.b32 %r0, %r0, 5, 31, -1;"),
            tabulate(32, [](uint32_t t) { return t > 26 ? t : t + 5; }));
  EXPECT_EQ(lanesAfter("shfl.sync.bfly.b32 %r0, %r0, 9, 31, -1;"),
            tabulate(32, [](uint32_t t) { return t ^ 9; }));
  EXPECT_EQ(lanesAfter("sub.u32 %r1, 63, %t;\nshfl.sync.idx.b32 %r0, %r0, %r1, 31, -1;"),
            tabulate(32, [](uint32_t t) { return 31 - t; }));
}

TEST(Shuffle, StaysWithinSegmentsOfEight) {
  EXPECT_EQ(lanesAfter("shfl.sync.idx.b32 %r0, %r0, 10, 0x181f, -1;"),
            tabulate(32, [](uint32_t t) { return t / 8 * 8 + 2; }));
  EXPECT_EQ(lanesAfter("shfl.sync.up.b32 %r0|%p0, %r0, 2, 0x1800, -1;\n@!%p0 mov.u32 %r0, 99;"),
            tabulate(32, [](uint32_t t) { return t % 8 < 2 ? 99 : t - 2; }));
  EXPECT_EQ(lanesAfter("shfl.sync.down.b32 %r0, %r0, 2, 0x181f, -1;"),
            tabulate(32, [](uint32_t t) { return t % 8 > 5 ? t : t + 2; }));
}

TEST(Shuffle, TwoSidesOfABranchMeetInIt) {
  EXPECT_EQ(lanesAfter(R"(
    setp.lt.u32 %p0, %t, 16;
    @%p0 bra low;
    add.u32 %r1, %t, 100;
    shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1;
    bra done;
  low:
    shfl.sync.idx.b32 %r2, %r0, 0, 31, 0xffff;
    shfl.sync.bfly.b32 %r0, %r0, 16, 31, -1;
  done:)"),
            tabulate(32, [](uint32_t t) { return t < 16 ? t + 116 : t - 16; }));
}

TEST(Shuffle, AnAbsentLanesValueMattersOnlyIfUsed) {
  const TestKernel legal = {.body =
                                "shfl.sync.down.b32 %r0, %t, 4, 31, -1;\nsetp.lt.u32 %p0, %t, 16;\n@%p0 "
                                "st.global.u32 [%mine], %r0;",
                            .threads = 20};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "%t, 16", "%t, 17"));
  EXPECT_THAT(ran.rules(), ElementsAre("uninitialized-read"));
  EXPECT_THAT(ran.finding().message, HasSubstr("thread (16,0,0) of block (0,0,0) shuffles from lane 20"));
}

TEST(Vote, AllModes) {
  const std::string thirds = "rem.u32 %r1, %t, 3;\nsetp.eq.u32 %p0, %r1, 0;\n";
  const std::string asNumber = "\nselp.u32 %r0, 1, 0, %p0;";
  EXPECT_EQ(lanesAfter(thirds + "vote.sync.ballot.b32 %r0, %p0, -1;"), Words(32, 0x49249249));
  EXPECT_EQ(lanesAfter(thirds + "vote.sync.ballot.b32 %r0, !%p0, -1;", 8), Words(8, 0xB6));
  EXPECT_EQ(lanesAfter(thirds + "vote.sync.any.pred %p0, %p0, -1;" + asNumber), Words(32, 1));
  EXPECT_EQ(lanesAfter(thirds + "vote.sync.all.pred %p0, %p0, -1;" + asNumber), Words(32, 0));
  const std::string halves =
      "setp.lt.u32 %p1, %t, 16;\nselp.b32 %r2, 0xffff, 0xffff0000, %p1;\nsetp.lt.u32 %p0, %t, 8;\n";
  EXPECT_EQ(lanesAfter(halves + "vote.sync.uni.pred %p0, %p0, %r2;" + asNumber),
            tabulate(32, [](uint32_t t) { return t / 16; }));
}

TEST(Match, AnyAndAll) {
  EXPECT_EQ(lanesAfter("shr.u32 %r0, %t, 2;\nmatch.any.sync.b32 %r0, %r0, -1;"),
            tabulate(32, [](uint32_t t) { return 15U << (t & ~3U); }));
  EXPECT_EQ(lanesAfter("match.all.sync.b64 %r0|%p0, %in, -1;\n@!%p0 mov.u32 %r0, 5;"), Words(32, ~0U));
  EXPECT_EQ(lanesAfter("match.all.sync.b64 %r0|%p0, %mine, -1;\n@%p0 mov.u32 %r0, 5;"), Words(32, 0));
}

TEST(Redux, SignedAndUnsigned) {
  EXPECT_EQ(lanesAfter("redux.sync.add.u32 %r0, %r0, -1;"), Words(32, 496));
  EXPECT_EQ(lanesAfter("sub.u32 %r0, %t, 4;\nredux.sync.min.s32 %r0, %r0, -1;"), Words(32, -4U));
  EXPECT_EQ(lanesAfter("sub.u32 %r0, %t, 4;\nredux.sync.max.u32 %r0, %r0, -1;"), Words(32, -1U));
  EXPECT_EQ(lanesAfter("redux.sync.xor.b32 %r0, %r0, -1;", 7), Words(7, 7));
}

TEST(Elect, PicksTheLowestMember) {
  EXPECT_THAT(
      lanesAfter("setp.gt.u32 %p1, %t, 0;\n@!%p1 exit;\nelect.sync %r0|%p0, 0xe;\n@%p0 add.u32 %r0, %r0, 10;",
                 4),
      ElementsAre(0, 11, 1, 1));
}

TEST(Collective, ALaneMustNameItself) {
  const TestKernel legal = {.body = "setp.lt.u32 %p0, %t, 16;\n@%p0 bar.warp.sync 0xffff;"};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "0xffff", "0x7fff"), "gpu.member-mask");
}

TEST(Barrier, ReducesOverTheBlock) {
  const std::string some = "setp.lt.u32 %p0, %t, 45;\n";
  EXPECT_EQ(lanesAfter(some + "bar.red.popc.u32 %r0, 0, %p0;", 70), Words(70, 45));
  EXPECT_EQ(lanesAfter(some + "bar.red.and.pred %p1, 1, %p0;\nselp.u32 %r0, 1, 2, %p1;", 70), Words(70, 2));
  EXPECT_EQ(lanesAfter(some + "barrier.red.or.aligned.pred %p1, 1, 96, !%p0;\nselp.u32 %r0, 1, 2, %p1;", 70),
            Words(70, 1));
}

TEST(Barrier, ThreadsThatExitAreNotAwaited) {
  const TestKernel kernel = {
      .body = "setp.ge.u32 %p0, %t, 40;\n@%p0 ret;\nbar.sync 0;\nst.global.u32 [%mine], 1;", .threads = 128};
  EXPECT_EQ(outputOf(kernel, 64), tabulate(64, [](uint32_t t) { return t < 40 ? 1 : 0; }));
}

TEST(Barrier, ItsOperandsAreChecked) {
  const TestKernel legal = {.body = "mov.u32 %r0, 15;\nmov.u32 %r1, 64;\nbar.sync %r0, %r1;", .threads = 64};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "15", "16"), "gpu.barrier");
  EXPECT_RULES(edited(legal, "64", "48"), "gpu.barrier");
}

TEST(Barrier, LanesOfAWarpMayComeApartOnlyIfItIsNotAligned) {
  const TestKernel legal = {
      .body = "setp.lt.u32 %p0, %t, 7;\n@%p0 bra other;\nbarrier.sync 0;\nret;\nother:\nbarrier.cta.sync 0;"};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "barrier.sync", "bar.sync"), "gpu.divergent-barrier");
}

}  // namespace
}  // namespace tilegauge::gpu
