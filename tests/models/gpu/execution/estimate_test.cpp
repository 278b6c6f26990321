#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

/// Expects the same time as a run with values, and returns what the estimate left unchecked.
size_t uncheckedByEstimate(TestKernel kernel) {
  const Ran full = run(kernel);
  kernel.options.values = false;
  const Ran estimate = run(kernel);
  EXPECT_THAT(estimate.rules(), testing::IsEmpty());
  EXPECT_EQ(estimate.outcome.calls.at(0).profile.cycles, full.outcome.calls.at(0).profile.cycles);
  EXPECT_EQ(estimate.outcome.calls.at(0).profile.counters, full.outcome.calls.at(0).profile.counters);
  EXPECT_TRUE(estimate.outcome.buffers.empty());
  return estimate.outcome.verdict.notChecked.size();
}

TEST(Estimate, TimesAsARunDoes) {
  EXPECT_EQ(uncheckedByEstimate({.body = R"(
    ld.global.f32 %f0, [%mine];
    st.shared.f32 [%slot], %f0;
    bar.sync 0;
    ld.shared.f32 %f1, [s];
    shfl.sync.bfly.b32 %f1, %f1, 1, 31, -1;
    fma.rn.f32 %f0, %f0, %f1, %f1;
    st.global.f32 [%mine], %f0;)",
                                 .threads = 128,
                                 .blocks = 300}),
            0U);
}

TEST(Estimate, FollowsDataThatDecideThePathAndSaysSo) {
  EXPECT_EQ(uncheckedByEstimate({.body = R"(
    mad.wide.u32 %d0, %t, 4, %in;
    ld.global.u32 %r0, [%d0];
    st.shared.u32 [%slot], %r0;
    bar.sync 0;
    ld.shared.u32 %r1, [s+20];
    shfl.sync.idx.b32 %r1, %r1, 0, 31, -1;
  top:
    sub.u32 %r1, %r1, 1;
    setp.gt.s32 %p0, %r1, 0;
    @%p0 bra top;)",
                                 .in = tabulate(32, [](uint32_t t) { return 100 * t; })}),
            1U);
}

TEST(Estimate, AllocatesNoBufferThatItDoesNotRead) {
  Executable executable =
      TestKernel{.body = "ld.global.u32 %r0, [%mine];\nst.global.u32 [%mine+40000000000], %r0;"}.executable();
  executable.buffers["out"].type.shape = {15'000'000'000};
  EXPECT_THAT((Ran{.outcome = simulate(h100(), executable, {.values = false})}).rules(), testing::IsEmpty());
  executable.buffers["out"].type.shape = {10'000'000'000};
  EXPECT_THAT((Ran{.outcome = simulate(h100(), executable, {.values = false})}).rules(),
              testing::ElementsAre("out-of-bounds"));
}

}  // namespace
}  // namespace tilegauge::gpu
