#include <gmock/gmock.h>

#include "tests/isa/ptx/syntax/parse.h"
#include "tools/calibrate/arithmetic/probe/operands.h"

namespace tilegauge::ptx {
namespace {

using probe::Columns;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::optional<Arithmetic> select(const std::string& text) {
  return selectArithmetic(syntax_test::parseBody(text).statements.at(0), {"k.ptx", 3});
}

template <class Kind>
void expectRefusal(const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { select(text); }, ThrowsMessage<Kind>(HasSubstr(message))) << text;
}

TEST(Select, DescribesTheOperands) {
  const Arithmetic mad = *select("mad.wide.s32 d, a, b, 4;");
  EXPECT_THAT(mad.results, ElementsAre(Type::S64));
  EXPECT_THAT(mad.sources, ElementsAre(Type::S32, Type::S32, Type::S64));
  EXPECT_EQ(mad.operation, Operation::Multiply);
  EXPECT_THAT(select("setp.lt.or.f64 p|_, a, b, !c;")->results, ElementsAre(Type::Pred, Type::Pred));
  EXPECT_EQ(select("set.lt.u32.f64 d, a, b;")->type, Type::F64);
  EXPECT_EQ(select("cvt.rn.f16.f64 d, a;")->type, Type::F16);
  const Arithmetic carry = *select("addc.u32 d, a, b;");
  EXPECT_TRUE(carry.readsCarry && !carry.writesCarry);
  EXPECT_EQ(carry.sources.size(), 2U);
}

TEST(Select, TakesModifiersInAnyOrder) {
  EXPECT_EQ(select("add.f32.sat.rz d, a, b;")->modifiers, select("add.rz.sat.f32 d, a, b;")->modifiers);
}

TEST(Select, LeavesOtherInstructionsAlone) {
  EXPECT_FALSE(select("ld.global.u32 d, [a];"));
  EXPECT_TRUE(isOpcode("add") && isOpcode("wgmma") && isOpcode("vmad"));
  EXPECT_FALSE(isOpcode("addd"));
}

TEST(Select, RefusesWhatPtxDoesNotHave) {
  expectRefusal<InputError>("fma.f32 d, a, b, c;", "PTX has no 'fma.f32'; it has fma.rn.f32 or");
  expectRefusal<InputError>("add.rn.rz.f32 d, a, b;", "PTX has no");
  expectRefusal<InputError>("cvt.f32.s32 d, a;", "cvt.rn.f32.s32");
  expectRefusal<InputError>("and.u32 d, a, b;", "and takes .b32 or .b64 or .b16 or .pred");
  expectRefusal<InputError>("setp.lt.b32 p, a, b;", "setp.eq|ne.b32");
  expectRefusal<InputError>("add.s32 d, a;", "needs the operands (s32,s32,s32)");
  expectRefusal<InputError>("add.s32 d, a, [b];", "needs the operands");
}

TEST(Select, NamesWhatIsNotModelled) {
  for (const char* text :
       {"add.rn.f32x2 d, a, b;", "mov.b128 d, {a, b};", "max.f32 d, a, b, c;", "add.f32.bf16 d, a, b;",
        "vmad.s32.s32.s32 d, -a.h0, b, c;", "vadd4.u32.u32.u32 d.b10, a, b, c;"}) {
    expectRefusal<Unsupported>(text, "is not modelled");
  }
}

/// The bits of each result that `flow` allows to change when the `changed` bits of source `position` do.
Columns reach(const probe::Probe& probe, const Columns& sources, size_t position,
              const std::vector<uint64_t>& changed) {
  const Arithmetic& arithmetic = probe.arithmetic();
  if (arithmetic.flow == BitFlow::Routed) {
    Columns shadow = sources;
    for (size_t i = 0; i < arithmetic.dataSources; ++i) shadow[i].assign(changed.size(), 0);
    shadow[position] = changed;
    return probe.run(shadow);
  }
  Columns masks = {changed};
  for (uint64_t& mask : masks[0]) {
    if (arithmetic.flow == BitFlow::Upward) mask |= 0 - mask;
    if (arithmetic.flow == BitFlow::Halves) mask = mask > 0xFFFF ? 0xFFFF0000 : 0xFFFF;
  }
  return masks;
}

// A wrong flow would let an undefined bit reach a result unseen.
TEST(Select, GivesAFlowThatHolds) {
  constexpr size_t kCases = 64;
  for (const std::string& text : probe::allProbes()) {
    const probe::Probe probe(text);
    const Arithmetic& arithmetic = probe.arithmetic();
    if (arithmetic.flow == BitFlow::Whole) continue;
    Columns sources;
    for (const auto& column : probe::operandsFor(probe.sources()))
      sources.emplace_back(column.end() - kCases, column.end());
    const Columns before = probe.run(sources);
    const size_t data = arithmetic.flow == BitFlow::Routed ? arithmetic.dataSources : sources.size();
    for (size_t position = 0; position < data; ++position) {
      Columns flipped = sources;
      std::vector<uint64_t> changed;
      for (uint64_t& value : flipped[position]) {
        value ^= changed.emplace_back(uint64_t{1} << changed.size() % bitsOf(probe.sources()[position]));
      }
      const Columns after = probe.run(flipped);
      const Columns allowed = reach(probe, sources, position, changed);
      for (size_t i = 0; i < after.size() * kCases; ++i) {
        const size_t result = i / kCases;
        ASSERT_EQ((before[result][i % kCases] ^ after[result][i % kCases]) & ~allowed.at(result)[i % kCases],
                  0U)
            << text;
      }
    }
  }
}

}  // namespace
}  // namespace tilegauge::ptx
