// Where the engine guesses or shares for the sake of speed, no result may show it.
#include "isa/base/error.h"
#include "isa/ptx/analysis/written_parameters.h"
#include "models/gpu/spec/rules.h"
#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string writtenBy(const std::string& body) {
  const Plan plan = planExecutable(h100(), TestKernel{.body = body}.executable());
  const auto parameters = findWrittenParameters(*plan.launches[0].kernel);
  if (!parameters) return "any";
  std::string names;
  for (const ptx::Variable* parameter : *parameters) names += parameter->name;
  return names;
}

TEST(WrittenParameters, AreThoseThatReachTheAddressOfAGlobalWrite) {
  EXPECT_EQ(writtenBy("ld.global.u32 %r0, [%in];\nst.shared.u32 [%slot], %r0;"), "");
  EXPECT_EQ(writtenBy("ld.global.u32 %r0, [%in];\nmad.wide.u32 %d0, %r0, 4, %out;\nst.u32 [%d0], 1;"), "out");
  EXPECT_EQ(
      writtenBy("mov.u64 %d0, %out;\nagain:\nred.global.add.u32 [%d0], 1;\nmov.u64 %d0, %in;\nbra again;"),
      "inout");
  EXPECT_EQ(writtenBy("ld.global.u64 %d0, [%in];\nst.global.u32 [%d0], 1;"), "any");
}

TEST(WrittenParameters, AWrongGuessHidesNoRace) {
  // The address passes through two words, in which no pointer is looked for.
  const TestKernel kernel = {.body = R"(
    ld.global.u32 %r0, [%in];
    st.global.u32 [%mine], %r0;
    mov.b64 {%r1, %r2}, %in;
    mov.b64 %d0, {%r1, %r2};
    setp.eq.u32 %p0, %t, 63;
    @%p0 st.global.u32 [%d0], 7;)",
                             .threads = 64};
  ASSERT_EQ(writtenBy(kernel.body), "out");
  expectFinding(kernel, "data-race", "reads in[0]", {"ld.global", "[%d0], 7"});
  EXPECT_CLEAN(edited(kernel, "setp", "bar.sync 0;\nsetp"));
}

TEST(WrittenParameters, AreGuessedAnewForEachCall) {
  Executable executable =
      TestKernel{.body = "ld.global.u32 %r0, [%in];\nst.global.u32 [%mine], %r0;", .threads = 64}
          .executable();
  executable.calls.push_back(executable.calls[0]);
  std::swap(executable.calls[1].arguments[0], executable.calls[1].arguments[1]);
  EXPECT_TRUE(simulate(h100(), executable, {}).verdict.findings.empty());
  executable.calls[1].arguments[0] = executable.calls[1].arguments[1];
  executable.buffers["in"].contents = Buffer::Random{1};
  EXPECT_EQ(simulate(h100(), executable, {}).verdict.findings.at(0).rule, "data-race");
}

TEST(Plan, EqualProgramsAndLaunchesShareTheirCode) {
  Executable executable = TestKernel{}.executable();
  executable.programs.push_back(executable.programs[0]);
  executable.calls.resize(3, executable.calls[0]);
  executable.calls[1].program = 1;
  executable.calls[2].launch.registers = 64;
  const Plan plan = planExecutable(h100(), executable);
  EXPECT_EQ(plan.launches[0].code, plan.launches[1].code);
  EXPECT_NE(plan.launches[0].code, plan.launches[2].code);
  EXPECT_EQ(plan.launches[2].registers, 64);
}

TEST(Temporaries, AVoteSurvivesWhileItsLanesWaitAtABarrier) {
  const TestKernel kernel = {.body = R"(
    setp.lt.u32 %p0, %t, 10;
    @%p0 bra few;
    setp.lt.u32 %p1, %t, 40;
    barrier.red.popc.u32 %r0, 0, %p1;
    bra done;
  few:
    setp.gt.u32 %p2, %t, 6;
    barrier.red.popc.u32 %r0, 0, %p2;
  done:
    st.global.u32 [%mine], %r0;)",
                             .threads = 64};
  EXPECT_EQ(outputOf(kernel, 64), Words(64, 33));
}

TEST(Temporaries, LeaveTheRegistersOfWaitingLanesAlone) {
  const TestKernel kernel = {.body = R"(
    mov.u32 %r0, 0;
    mov.u32 %r1, 0;
  again:
    mul.lo.u32 %r2, %r0, 3;
    add.u32 %r1, %r1, %r2;
    add.u32 %r0, %r0, 1;
    setp.le.u32 %p0, %r0, %t;
    @%p0 bra again;
    st.global.u32 [%mine], %r1;)",
                             .threads = 64};
  EXPECT_EQ(outputOf(kernel, 64), tabulate(64, [](uint32_t t) { return 3 * t * (t + 1) / 2; }));
}

TEST(LocalMemory, OfAChainOfCallsHasALimit) {
  const TestKernel kernel = {
      .body = "call deeper;",
      .before = ".func deeper() { .local .b8 l[50000]; st.local.b8 [l], 1; call deeper; }"};
  EXPECT_THAT([&] { run(kernel); },
              ThrowsMessage<Unsupported>(HasSubstr("512 KiB of local memory a thread")));
}

TEST(LocalMemory, OfAllResidentThreadsHasALimit) {
  const TestKernel kernel = {
      .body = ".local .b8 l[500000];\nst.local.b8 [l], 1;", .threads = 1024, .blocks = 1000};
  EXPECT_THAT([&] { run(kernel); }, ThrowsMessage<Unsupported>(HasSubstr("past the limit of 16 GiB")));
}

}  // namespace
}  // namespace tilegauge::gpu
