#include <fmt/core.h>

#include <bit>

#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Memory, NarrowLoadsExtendByTheirSign) {
  EXPECT_THAT(
      outputOf({.body = R"(
    ld.global.s8 %r0, [%in];
    ld.global.u8 %r1, [%in];
    ld.global.s16 %r2, [%in+2];
    ld.global.u16 %r3, [%in+2];
    st.global.v4.u32 [%out], {%r0, %r1, %r2, %r3};
    ld.global.s32 %d0, [%in];
    ld.global.u32 %d1, [%in];
    st.global.v2.u64 [%out+16], {%d0, %d1};
    st.global.u8 [%out+33], %d0;)",
                .threads = 1,
                .in = {0x8001FF80}},
               9),
      ElementsAre(0xFFFFFF80, 0x80, 0xFFFF8001, 0x8001, 0x8001FF80, 0xFFFFFFFF, 0x8001FF80, 0, 0x8000));
}

TEST(Memory, VectorLoadMaySkipElementsAndOverwriteItsAddress) {
  EXPECT_EQ(outputOf({.body = R"(
    mad.wide.u32 %d0, %t, 16, %in;
    ld.global.nc.L1::no_allocate.v2.u64 {%d0, _}, [%d0];
    mov.b64 {%r0, %r1}, %d0;
    st.global.u32 [%mine], %r1;)",
                      .in = tabulate(128, [](uint32_t i) { return i; })}),
            tabulate(32, [](uint32_t t) { return 4 * t + 1; }));
}

TEST(Memory, OneGenericLoadReachesFourSpaces) {
  EXPECT_THAT(outputOf({.body = R"(
    .local .u32 own;
    st.local.u32 [own], 30;
    st.shared.u32 [%slot], 20;
    cvt.u64.u32 %d1, %slot;
    cvta.shared.u64 %d1, %d1;
    cvta.local.u64 %d2, own;
    cvta.const.u64 %d3, table;
    mov.u64 %d0, %in;
    setp.eq.u32 %p1, %t, 1;
    setp.eq.u32 %p2, %t, 2;
    setp.eq.u32 %p3, %t, 3;
    @%p1 mov.u64 %d0, %d1;
    @%p2 mov.u64 %d0, %d2;
    @%p3 add.u64 %d0, %d3, 4;
    ld.u32 %r0, [%d0];
    isspacep.shared %p4, %d0;
    isspacep.local %p5, %d0;
    @%p4 add.u32 %r0, %r0, 1;
    @%p5 add.u32 %r0, %r0, 2;
    st.u32 [%mine], %r0;)",
                        .threads = 4,
                        .before = ".const .u32 table[2] = {0, 40};",
                        .in = {10}},
                       4),
              ElementsAre(10, 21, 32, 40));
}

TEST(Memory, ModuleVariablesHoldAddressesAndOutliveACall) {
  const TestKernel kernel = {
      .body = R"(
    ld.global.u64 %d0, [pointer];
    atom.add.u32 %r0, [%d0], 1;
    st.global.u32 [%out], %r0;)",
      .threads = 1,
      .before = ".global .u32 counts[2] = {5, 7};\n.global .u64 pointer = generic(counts)+4;"};
  Executable twice = kernel.executable();
  twice.calls.push_back(twice.calls[0]);
  EXPECT_THAT((Ran{.outcome = simulate(h100(), twice, {})}).out(1), ElementsAre(8));
}

TEST(Memory, SymbolsAreFilledFromBuffers) {
  Executable executable = TestKernel{.body = "ld.const.u32 %r0, [table+4];\nst.global.u32 [%out], %r0;",
                                     .before = ".const .u32 table[2];",
                                     .in = {3, 4}}
                              .executable();
  executable.calls[0].launch.symbols = {{"table", "in"}};
  EXPECT_THAT((Ran{.outcome = simulate(h100(), executable, {})}).out(1), ElementsAre(4));
}

TEST(Memory, AtomicsTakeLanesInOrder) {
  EXPECT_EQ(outputOf({.body = "atom.global.add.u32 %r0, [%in], %t;\nst.global.u32 [%mine], %r0;"}),
            tabulate(32, [](uint32_t t) { return t * (t - 1) / 2; }));
}

TEST(Memory, ReductionsFromManyBlocksAllArrive) {
  EXPECT_THAT(outputOf({.body = R"(
    red.global.add.f32 [%out], 0f3F000000;
    red.global.max.u32 [%out+4], %i;
    atom.global.inc.u32 _, [%out+8], 99;
    red.global.add.v2.f32 [%out+16], {0f3F800000, 0f40000000};)",
                        .threads = 50,
                        .blocks = 7},
                       6),
              ElementsAre(std::bit_cast<uint32_t>(175.0F), 349, 50, 0, std::bit_cast<uint32_t>(350.0F),
                          std::bit_cast<uint32_t>(700.0F)));
}

TEST(Bounds, OneElementPastABuffer) {
  const TestKernel legal = {
      .body = "setp.lt.u32 %p0, %i, 256;\n@%p0 st.global.u32 [%mine], 1;\nld.global.u32 %r0, [%in+1020];",
      .threads = 256};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "[%mine]", "[%mine+4]"));
  EXPECT_THAT(ran.rules(), ElementsAre("out-of-bounds"));
  EXPECT_EQ(ran.finding().message,
            "thread (255,0,0) of block (0,0,0) writes 4 bytes at out[256], past the end of its 256 elements");
  EXPECT_THAT(ran.lines(), ElementsAre("@%p0 st.global.u32 [%mine+4], 1;"));
  EXPECT_FALSE(ran.outcome.finished);
  EXPECT_THAT(run(edited(legal, "%in+1020", "%in+-4")).finding().message,
              HasSubstr("in[-1], before the start"));
  EXPECT_THAT(run(edited(legal, "%in+1020", "%in+1000000000")).finding().message, HasSubstr("in[250000000]"));
  EXPECT_THAT(run(edited(legal, "%in+1020", "8")).finding().message, HasSubstr("null"));
}

TEST(Bounds, AnInstructionWithoutALineIsPlacedNearTheLastOne) {
  const Ran ran =
      run({.body = ".loc 1 7 3\nmov.u32 %r0, 1;\n.loc 1 0 3\nmov.u32 %r1, 2;\nld.global.u32 %r2, [%in+1024];",
           .before = ".file 1 \"k.cu\""});
  ASSERT_EQ(ran.finding().locations.size(), 2U);
  EXPECT_EQ(toString(ran.finding().locations[1]), "k.cu:7:3");
  EXPECT_THAT(ran.finding().locations[1].note, HasSubstr("near this line"));
}

TEST(Bounds, OneSharedArrayDoesNotRunIntoTheNext) {
  const TestKernel legal = {
      .body = ".shared .u32 next[8];\nst.shared.u32 [next], 1;\nst.shared.u32 [%sm+1020], 2;", .threads = 1};
  EXPECT_CLEAN(legal);
  EXPECT_THAT(run(edited(legal, "+1020", "+1024")).finding().message,
              HasSubstr("byte 1024 of shared 's', past the end of its 1024 bytes"));
  EXPECT_THAT(run(edited(legal, "[next]", "[next+-4]")).finding().message,
              HasSubstr("byte -4 of shared 'next'"));
}

TEST(Bounds, DynamicSharedMemoryIsAsLargeAsTheLaunchSays) {
  TestKernel kernel = {
      .body = "st.shared.u32 [room+60], 1;\nld.shared.u32 %r0, [alias+60];\nst.global.u32 [%out], %r0;",
      .threads = 1,
      .before = ".extern .shared .align 4 .b8 room[];\n.extern .shared .align 4 .b8 alias[];",
      .sharedBytes = 64};
  EXPECT_THAT(outputOf(kernel, 1), ElementsAre(1));
  kernel.sharedBytes = 63;
  EXPECT_RULES(kernel, "out-of-bounds");
  kernel.sharedBytes = 0;
  EXPECT_RULES(kernel, "out-of-bounds");
}

TEST(Bounds, LocalAndConstantArrays) {
  const TestKernel legal = {.body =
                                ".local .u32 own[32];\nmov.u64 %d0, own;\nmad.wide.u32 %d0, %t, 4, "
                                "%d0;\nst.local.u32 [%d0+0], 1;\nld.const.u32 %r0, [table+4];",
                            .before = ".const .u32 table[2];"};
  EXPECT_CLEAN(legal);
  EXPECT_THAT(run(edited(legal, "%d0+0", "%d0+4")).finding().message,
              HasSubstr("thread (31,0,0) of block (0,0,0) writes 4 bytes at byte 128 of local 'own'"));
  EXPECT_THAT(run(edited(legal, "%d0+0", "%d0+-4")).finding().message, HasSubstr("byte -4 of local 'own'"));
  EXPECT_RULES(edited(legal, "table+4", "table+8"), "out-of-bounds");
  EXPECT_THAT(run(edited(legal, "ld.const.u32 %r0, [table+4]", "cvta.const.u64 %d1, table;\nst.u32 [%d1], 0"))
                  .finding()
                  .message,
              HasSubstr("cannot write"));
}

TEST(Alignment, FollowsTheWholeVector) {
  const TestKernel legal = {.body =
                                "mad.wide.u32 %d0, %t, 16, %in;\nld.global.v4.u32 {%r0, %r1, %r2, %r3}, "
                                "[%d0];\nst.shared.u64 [%sm+8], %in;"};
  EXPECT_CLEAN(legal);
  const Ran ran = run(edited(legal, "%t, 16", "%t, 8"));
  EXPECT_THAT(ran.rules(), ElementsAre("misaligned"));
  EXPECT_EQ(
      ran.finding().message,
      "thread (1,0,0) of block (0,0,0) reads 16 bytes at in[2], whose address is 8 past a multiple of 16");
  EXPECT_RULES(edited(legal, "%sm+8", "%sm+4"), "misaligned");
}

TEST(Counters, SectorsAndBankConflictsFollowTheStride) {
  for (const auto [stride, sectors, conflicts] :
       {std::array<uint64_t, 3>{0, 1, 0}, {4, 4, 0}, {8, 8, 1}, {12, 12, 0}, {32, 32, 7}}) {
    const Ran ran = run({.body = fmt::format(R"(
      mad.wide.u32 %d0, %t, {0}, %in;
      ld.global.u32 %r0, [%d0];
      mad.lo.u32 %r1, %t, {0}, %sm;
      st.shared.u32 [%r1], 0;)",
                                             stride)});
    EXPECT_EQ(ran.counter("gpu.global_load_sectors"), sectors) << stride;
    EXPECT_EQ(ran.counter("gpu.shared_bank_conflicts"), conflicts) << stride;
    EXPECT_EQ(ran.counter("gpu.warp_instructions"), 9 + 4 + 1);
  }
}

}  // namespace
}  // namespace tilegauge::gpu
