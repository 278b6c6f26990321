#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "tests/models/gpu/spec/kernels.h"

namespace tilegauge::gpu {
namespace {

using namespace test;
using testing::HasSubstr;
using testing::StartsWith;

const Spec& a100() {
  static const Spec spec = specOf("a100");
  return spec;
}

MachineCode codeOf(const std::string& body, RegisterTarget target = {}) {
  return assemble(a100(), *kernelOf(body), target);
}

/// The opcode behind each operation, with the bytes of an access, along the path through every region.
std::string listingOf(const std::string& body) {
  const auto kernel = kernelOf(body);
  const MachineCode code = assemble(a100(), *kernel, {});
  std::string listing;
  for (size_t at = 0; at < code.segments.size(); at += code.segments[at].regionParts) {
    const SegmentCode& segment = code.segments[at];
    const OpRange range = segment.regionParts > 1 ? segment.region : segment.alone;
    for (uint32_t op = range.first; op < range.end; ++op) {
      const std::string& opcode = kernel->instructions[code.origins[op]].statement->opcode;
      if (opcode == "ret") continue;
      if (!listing.empty()) listing += " ";
      listing += code.ops[op].bytes > 0 ? opcode + std::to_string(code.ops[op].bytes) : opcode;
    }
  }
  return listing;
}

const std::string kStore = "st.global.f32 [a0], f9;";

TEST(Folding, ParametersMovesAndOffsetsCostNothing) {
  EXPECT_EQ(
      listingOf("ld.param.u64 a1, [out]; cvta.to.global.u64 a2, a1; mov.b64 a3, a2; add.s64 a4, a3, 16;"
                "ld.const.f32 f1, [table+4]; neg.f32 f2, f0; add.f32 f3, f1, f2; st.global.f32 [a4], f3;"),
      "add st4");
}

TEST(Folding, AnIndexedConstantIsLoaded) {
  EXPECT_EQ(listingOf("ld.const.f32 f9, [a1];" + kStore), "ld4 st4");
}

TEST(Folding, DeadCodeGoesButAVolatileLoadStays) {
  EXPECT_EQ(listingOf("ld.global.f32 f1, [a0]; sqrt.rn.f32 f2, f1;"), "");
  EXPECT_EQ(listingOf("ld.volatile.global.f32 f1, [a0]; sqrt.rn.f32 f2, f1;"), "ld4");
}

TEST(Folding, MultiplyAndAddContractUnlessTheyNameTheirRounding) {
  EXPECT_EQ(listingOf("mul.f32 f2, f0, f1; add.f32 f9, f2, f1;" + kStore), "add st4");
  EXPECT_EQ(codeOf("mul.f32 f2, f0, f1; add.f32 f9, f2, f1;" + kStore).segments[0].work.fp32Flop, 2);
  EXPECT_EQ(listingOf("mul.rn.f32 f2, f0, f1; add.f32 f9, f2, f1;" + kStore), "mul add st4");
}

TEST(Folding, AScaledIndexAndItsBaseAreOneInstruction) {
  EXPECT_EQ(listingOf("mul.wide.s32 a2, r0, 4; add.s64 a3, a1, a2; st.global.f32 [a3], f0;"), "add st4");
  EXPECT_EQ(listingOf("add.s64 a3, a1, a2; st.global.f32 [a3], f0;"), "add add st4");
}

TEST(Folding, ALoopCarriedCopyIsFreeUnlessBothValuesAreLive) {
  const std::string loop = "mov.f32 f9, f0; L: ld.global.f32 f1, [a1];";
  EXPECT_EQ(listingOf(loop + "mov.f32 f9, f1; @p0 bra L;" + kStore), "mov ld4 bra st4");
  EXPECT_THAT(listingOf(loop + kStore + "mov.f32 f9, f1; @p0 bra L;"), HasSubstr("mov bra"));
}

TEST(Expansion, ARoundedDivisionIsASequenceAndAnApproximateOneIsNot) {
  const auto length = [](const std::string& division) {
    return codeOf(division + kStore).ops.size() - codeOf(kStore).ops.size();
  };
  EXPECT_EQ(length("div.approx.ftz.f32 f9, f0, f1;"), 2);
  EXPECT_GE(length("div.rn.f32 f9, f0, f1;"), 8);
  EXPECT_GE(length("sqrt.rn.f32 f9, f0;"), 8);
  EXPECT_GE(length("div.u32 r9, r0, r1; mov.b32 f9, r9;"), 16);
  EXPECT_LE(length("div.u32 r9, r0, 7; mov.b32 f9, r9;"), 3);
}

std::string sumOfFourAt(const std::string& address, const std::string& between = "") {
  return address + repeat("ld.shared.f32 f#, [r1+@@];" + between, 4) +
         "st.global.v4.f32 [a0], {f0, f1, f2, f3};";
}

TEST(Widening, FollowsTheAlignmentThatIsKnown) {
  const std::string row = "mov.u32 r0, %tid.x; mov.u32 r2, tile; mad.lo.s32 r1, r0, ";
  EXPECT_EQ(listingOf(sumOfFourAt(row + "48, r2;")), "mov mad ld16 st16");
  EXPECT_EQ(listingOf(sumOfFourAt(row + "24, r2;")), "mov mad ld8 ld8 st16");
  EXPECT_EQ(listingOf(sumOfFourAt(row + "20, r2;")), "mov mad ld4 ld4 ld4 ld4 st16");
}

TEST(Widening, StopsAtAStore) {
  EXPECT_THAT(listingOf(sumOfFourAt("mov.u32 r1, tile;", "st.shared.u8 [r5], h0;")),
              StartsWith("ld4 st1 ld4"));
}

TEST(Widening, MergesStoresToo) {
  EXPECT_EQ(listingOf(repeat("st.shared.f32 [tile+@@], f#;", 6)), "st16 st8");
}

TEST(Scheduling, LoadsMoveAboveUsesButNotAboveStoresThatMayAlias) {
  const auto twice = [](const std::string& load, const std::string& store) {
    return listingOf(repeat(load + ".f32 f#, [a1+@@];" + store + ", f#;", 2));
  };
  EXPECT_EQ(twice("ld.global", "st.shared.f32 [r#]"), "ld4 ld4 st4 st4");
  EXPECT_EQ(twice("ld.global", "st.global.f32 [a2+@@]"), "ld4 st4 ld4 st4");
  EXPECT_EQ(twice("ld.global.nc", "st.global.f32 [a2+@@]"), "ld4 ld4 st4 st4");
  EXPECT_EQ(twice("ld.global", "st.global.f32 [a1+@@]"), "ld4 ld4 st4 st4");
}

TEST(Scheduling, ShortBranchesBecomePredicates) {
  EXPECT_EQ(listingOf(repeat("@p# bra L#; ld.global.f32 f#, [a1+@@]; L#: st.shared.f32 [r#], f#;", 2)),
            "ld4 ld4 st4 st4");
  EXPECT_THAT(listingOf("@p0 bra L;" + repeat("st.global.f32 [a1+@@], f0;", 20) + "L:"),
              StartsWith("bra st4"));
}

TEST(Registers, HoistingStopsAtTheBudget) {
  const std::string sum =
      repeat("ld.global.f32 f#, [a1+@@]; add.f32 f299, f299, f#;", 100) + "st.global.f32 [a0], f299;";
  EXPECT_EQ(codeOf(sum).registers, 32);
  EXPECT_THAT(codeOf(sum, {.limit = 64, .isExact = true}).registers,
              testing::AllOf(testing::Gt(56), testing::Le(64)));
}

TEST(Registers, AnAccumulatorCountsOnceHoweverOftenItIsUpdated) {
  const std::string updates = repeat("fma.rn.f32 f#, f200, f201, f#;", 64);
  const uint32_t registers =
      codeOf("L:" + updates + updates + "@p0 bra L;" + repeat("st.global.f32 [a0+@@], f#;", 64)).registers;
  EXPECT_THAT(registers, testing::AllOf(testing::Ge(64), testing::Le(80)));
}

TEST(Registers, AStencilUsesEachLoadedValueAtOnce) {
  // The second sum needs each value 60 steps before the first does.
  std::string body = "mov.u32 r0, %tid.x;" + repeat("ld.shared.f32 f#, [r0+@@];", 180);
  for (int i = 0; i < 120; ++i) {
    body += "add.f32 f298, f298, f" + std::to_string(i) + "; add.f32 f299, f299, f" + std::to_string(i + 60) +
            ";";
  }
  EXPECT_LE(codeOf(body + "st.global.v2.f32 [a0], {f298, f299};").registers, 32);
}

RC_GTEST_PROP(MachineCode, AnyProgramKeepsItsStoresAndEndsEachBlockWithItsBranch, ()) {
  const std::vector<std::string> forms = {"mov.b32 r?, r?;",
                                          "add.s32 r?, r?, r?;",
                                          "shl.b32 r?, r?, 4;",
                                          "@p? mov.b32 r?, 0;",
                                          "div.u32 r?, r?, r?;",
                                          "setp.lt.u32 p?, r?, r?;",
                                          "ld.shared.u32 r?, [r?];",
                                          "ld.shared.u32 r?, [r?+4];",
                                          "st.shared.u8 [r?], r?;",
                                          "mov.b64 a?, {r?, r?};",
                                          "mov.b64 {r0, r1}, a?;",
                                          "ld.global.u32 r?, [a?];",
                                          "@!p? bra L?;",
                                          "bar.sync 0;"};
  std::string body;
  for (int label = 0; label < 4; ++label) {
    body += "L" + std::to_string(label) + ":";
    for (const std::string& form : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(forms)))
      body += form;
  }
  for (char& c : body) c = c == '?' ? *rc::gen::element('0', '1', '2', '3') : c;

  const auto kernel = kernelOf(body);
  const MachineCode code = assemble(a100(), *kernel, {});
  size_t stores = 0;
  for (const SegmentCode& segment : code.segments) {
    for (uint32_t at = segment.alone.first; at < segment.alone.end; ++at) {
      const ptx::Action action = kernel->instructions[code.origins[at]].action;
      stores += action == ptx::Action::Store ? 1 : 0;
      RC_ASSERT((action != ptx::Action::Branch && action != ptx::Action::Barrier) ||
                at + 1 == segment.alone.end);
      RC_ASSERT(std::max(code.ops[at].sets, std::ranges::max(code.ops[at].waits)) < code.scoreboards);
    }
  }
  RC_ASSERT(stores == static_cast<size_t>(std::ranges::count(kernel->instructions, ptx::Action::Store,
                                                             &ptx::Instruction::action)));
}

}  // namespace
}  // namespace tilegauge::gpu
