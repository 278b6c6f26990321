#include <rapidcheck/gtest.h>

#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TestKernel exchange(uint32_t distance, const std::string& barrier) {
  return {.body = "st.shared.u32 [%slot], %t;\n" + barrier + "\nxor.b32 %r0, %t, " +
                  std::to_string(distance) + R"(;
    mad.lo.u32 %r0, %r0, 4, %sm;
    ld.shared.u32 %r1, [%r0];
    st.global.u32 [%mine], %r1;)",
          .threads = 64};
}

TEST(Race, WarpsNeedABarrier) {
  EXPECT_EQ(outputOf(exchange(32, "bar.sync 0;"), 64), tabulate(64, [](uint32_t t) { return t ^ 32; }));
  const Ran ran = run(exchange(32, "bar.warp.sync -1;"));
  ASSERT_EQ(ran.outcome.verdict.findings.size(), 1U);
  EXPECT_EQ(ran.finding().rule, "data-race");
  EXPECT_EQ(ran.finding().message,
            "thread (0,0,0) of block (0,0,0) reads byte 128 of shared 's' while thread (32,0,0) of block "
            "(0,0,0) writes it, "
            "and no barrier is between them; the value is stored to global memory");
  EXPECT_THAT(ran.lines(), ElementsAre("ld.shared.u32 %r1, [%r0];", "st.shared.u32 [%slot], %t;",
                                       "st.global.u32 [%mine], %r1;"));
}

TEST(Race, LanesNeedAWarpBarrierThatHoldsBoth) {
  EXPECT_CLEAN(exchange(1, "bar.warp.sync -1;"));
  EXPECT_RULES(exchange(1, ""), "data-race");
  EXPECT_RULES(exchange(1, "shfl.sync.bfly.b32 %r5, %t, 1, 31, -1;"), "data-race");
  const std::string halves = "and.b32 %r2, %t, 16;\nshl.b32 %r2, 0xffff, %r2;\nbar.warp.sync %r2;";
  EXPECT_CLEAN(exchange(15, halves));
  EXPECT_RULES(exchange(16, halves), "data-race");
}

TEST(Race, NamesTheThreadsThatAreFurthestApart) {
  const Ran ran =
      run(edited(exchange(1, ""), "xor.b32 %r0, %t, 1;", "add.u32 %r0, %t, 1;\nand.b32 %r0, %r0, 63;"));
  ASSERT_EQ(ran.outcome.verdict.findings.size(), 1U);
  EXPECT_THAT(
      ran.finding().message,
      HasSubstr("thread (31,0,0) of block (0,0,0) reads byte 128 of shared 's' while thread (32,0,0)"));
}

TEST(Race, ANamedBarrierOrdersOnlyItsOwnWarps) {
  TestKernel pairs = exchange(32, "shr.u32 %r2, %t, 6;\nbar.sync %r2, 64;");
  pairs.threads = 128;
  EXPECT_CLEAN(pairs);
  EXPECT_RULES(edited(pairs, "%t, 32", "%t, 64"), "data-race");
}

TEST(Race, ArriveOrdersOneWay) {
  const TestKernel legal = {.body = R"(
    setp.lt.u32 %p0, %t, 32;
    @%p0 st.shared.u32 [%slot+128], %t;
    @%p0 bar.arrive 1, 64;
    @%p0 ret;
    bar.sync 1, 64;
    ld.shared.u32 %r0, [%slot];
    st.global.u32 [%mine], %r0;)",
                            .threads = 64};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "@%p0 ret", "@%p0 st.shared.u32 [%slot+128], 99;\n@%p0 ret"), "data-race");
}

TEST(Race, ATileIsReusedBeforeItsReadersAreDone) {
  const TestKernel legal = {.body = R"(
    st.shared.u32 [%slot], %t;
    bar.sync 0;
    ld.shared.u32 %r0, [%sm+252];
    bar.sync 1;
    st.shared.u32 [%slot], 0;
    st.global.u32 [%mine], %r0;)",
                            .threads = 64};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "bar.sync 1;", ""), "data-race");
}

TEST(Race, ARacingReadMattersOnlyIfItsValueIsUsed) {
  for (const char* writers : {"lt", "ge"}) {
    const TestKernel legal = {.body = R"(
      and.b32 %r0, %t, 31;
      mad.wide.u32 %d0, %r0, 4, %in;
      ld.global.u32 %r1, [%d0];
      add.u32 %r1, %r1, 1;
      setp.)" + std::string(writers) + R"(.u32 %p0, %t, 32;
      @%p0 st.global.u32 [%d0], %r1;)",
                              .threads = 64};
    EXPECT_CLEAN(legal);
    EXPECT_RULES(edited(legal, "@%p0 st", "st.global.u32 [%mine], %r1;\n@%p0 st"), "data-race");
  }
}

TEST(Race, WritesOfOneValueDoNotRace) {
  const TestKernel legal = {
      .body = "st.global.u32 [%in], 7;\nld.global.u32 %r0, [%in];\nst.global.u32 [%mine], %r0;",
      .threads = 64,
      .blocks = 3};
  EXPECT_EQ(outputOf(legal, 192), Words(192, 7));
  const TestKernel storing = {.body = "st.global.u32 [%in], 7;", .blocks = 2};
  for (const char* value : {"%t;", "%b;"}) {
    EXPECT_THAT(run(edited(storing, "7;", value)).finding().message,
                HasSubstr("write different values to in[0]"));
  }
}

TEST(Race, AValueThatAWholeWarpStoresStillNeedsABarrier) {
  const TestKernel legal = {.body =
                                "setp.lt.u32 %p0, %t, 32;\n@%p0 st.shared.u32 [s], 5;\nbar.sync "
                                "0;\nld.shared.u32 %r0, [s];\nst.global.u32 [%mine], %r0;",
                            .threads = 64};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "bar.sync 0;", ""), "data-race");
}

TEST(Race, AnIncrementWithoutAnAtomicLosesUpdates) {
  EXPECT_CLEAN((TestKernel{.body = "red.global.add.u32 [%out], 1;", .blocks = 2}));
  EXPECT_RULES(
      (TestKernel{.body = "ld.global.u32 %r0, [%out];\nadd.u32 %r0, %r0, 1;\nst.global.u32 [%out], %r0;"}),
      "data-race");
  EXPECT_RULES((TestKernel{.body = "red.global.cta.add.u32 [%out], 1;", .blocks = 2}), "data-race");
}

TEST(Race, NeighbouringBytesAreNoConflict) {
  const TestKernel legal = {.body =
                                "cvt.u64.u32 %d0, %i;\nadd.u64 %d0, %d0, %out;\nld.global.u8 %r0, "
                                "[%d0];\nadd.u32 %r0, %r0, %i;\nst.global.u8 [%d0+0], %r0;",
                            .threads = 3,
                            .blocks = 5};
  EXPECT_CLEAN(legal);
  EXPECT_RULES(edited(legal, "+0", "+1"), "data-race");
}

TEST(Race, ThreadsReadWhatAtomicsAreStillChanging) {
  const TestKernel legal = {.body = R"(
    setp.eq.u32 %p0, %t, 0;
    @%p0 st.shared.u32 [s], 0;
    bar.sync 0;
    red.shared.add.u32 [s], 1;
    bar.sync 1;
    setp.eq.u32 %p0, %t, 63;
    @%p0 ld.shared.u32 %r0, [s];
    @%p0 st.global.u32 [%out], %r0;)",
                            .threads = 64};
  EXPECT_THAT(outputOf(legal, 1), ElementsAre(64));
  EXPECT_RULES(edited(legal, "bar.sync 1;", "bar.warp.sync -1;"), "data-race");
  EXPECT_RULES(edited(legal, "bar.sync 0;", ""), "data-race");
}

TEST(Race, OneBlockClearsATotalThatAllAddTo) {
  TestKernel kernel = {.body =
                           "setp.eq.u32 %p0, %i, 0;\n@%p0 st.global.u32 [%out], 9;\nbar.sync "
                           "0;\nred.global.add.u32 [%out], 1;"};
  EXPECT_CLEAN(kernel);
  kernel.blocks = 2;
  EXPECT_RULES(kernel, "data-race");
}

TEST(Race, ALaunchOrdersItsBlocksBeforeTheNextOnes) {
  const TestKernel kernel = {.body =
                                 "mov.u64 %d0, %gridid;\ncvt.u32.u64 %r0, %d0;\nsetp.eq.u32 %p0, %r0, "
                                 "%b;\n@%p0 st.global.u32 [%out], %b;",
                             .threads = 1,
                             .blocks = 3};
  Executable twice = kernel.executable();
  twice.calls.push_back(twice.calls[0]);
  const Ran ran = {.outcome = simulate(h100(), twice, {})};
  EXPECT_THAT(ran.rules(), testing::IsEmpty());
  EXPECT_THAT(ran.out(1), ElementsAre(2));
}

TEST(Race, NamesSourceLinesAndTheCallsThatInlinedThem) {
  const Ran ran =
      run({.body = ".loc 1 7 3\n.loc 2 90 1, function_name f, inlined_at 1 7 3\nst.global.u32 [%out], %t;",
           .before = ".file 1 \"k.cu\"\n.file 2 \"util.h\""});
  std::vector<std::string> places;
  for (const Location& location : ran.finding().locations)
    places.push_back(location.file == "k.ptx" ? location.note : toString(location));
  EXPECT_THAT(places, ElementsAre("written by thread (1,0,0) of block (0,0,0)", "util.h:90:1", "k.cu:7:3",
                                  "written by thread (0,0,0) of block (0,0,0)", "util.h:90:1", "k.cu:7:3"));
}

// Each phase, every thread reads or writes one word. Whether two of those conflict unordered is easy to say.
RC_GTEST_PROP(Race, IsFoundExactlyWhenTwoAccessesConflictUnordered, ()) {
  struct Phase {
    bool writes;
    uint32_t flip;
    /// After it: none, the warp's, the block's.
    int barrier;
  };
  std::vector<Phase> phases(*rc::gen::inRange(2, 6));
  const bool inShared = *rc::gen::arbitrary<bool>();
  std::string body =
      inShared ? "st.shared.u32 [%slot], 0;\nbar.sync 0;\ncvta.shared.u64 %d1, s;\n" : "mov.u64 %d1, %in;\n";
  for (size_t i = 0; i < phases.size(); ++i) {
    Phase& phase = phases[i];
    phase = {*rc::gen::arbitrary<bool>(), *rc::gen::element(0U, 0U, 3U, 32U), *rc::gen::element(0, 1, 2)};
    body += "xor.b32 %r0, %t, " + std::to_string(phase.flip) + ";\nmad.wide.u32 %d0, %r0, 4, %d1;\n";
    body += phase.writes ? "st.u32 [%d0], " + std::to_string(i + 1) + ";\n"
                         : "ld.u32 %r1, [%d0];\nadd.u32 %r2, %r2, %r1;\n";
    body += std::array{"", "bar.warp.sync -1;\n", "bar.sync 0;\n"}[phase.barrier];
  }
  bool races = false;
  for (size_t i = 0; i < phases.size(); ++i) {
    int barrier = 0;
    for (size_t j = i + 1; j < phases.size(); ++j) {
      barrier = std::max(barrier, phases[j - 1].barrier);
      const uint32_t apart = phases[i].flip ^ phases[j].flip;
      races |= (phases[i].writes || phases[j].writes) && apart != 0 && barrier < (apart < 32 ? 1 : 2);
    }
  }
  RC_LOG() << body;
  const Ran ran = run({.body = body + "st.global.u32 [%mine], %r2;", .threads = 64});
  RC_ASSERT(ran.rules() == (races ? std::vector<std::string>{"data-race"} : std::vector<std::string>{}));
}

}  // namespace
}  // namespace tilegauge::gpu
