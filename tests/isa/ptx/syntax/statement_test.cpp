#include <gmock/gmock.h>

#include <bit>

#include "tests/isa/ptx/syntax/parse.h"

namespace tilegauge::ptx::syntax_test {
namespace {

using testing::ElementsAre;
using Kind = Operand::Kind;

Statement statementOf(const std::string& text) { return parseBody(text).statements.at(0); }
Operand operandOf(const std::string& text) { return statementOf("mov.b64 d, " + text + ";").operands.at(1); }
int64_t integerOf(const std::string& text) { return static_cast<int64_t>(operandOf(text).bits); }

TEST(Statement, HasGuardOpcodeModifiersAndPlace) {
  const Statement statement = statementOf("  @!%p1 ld.global.L1::no_allocate.v2.f32 {%f1, _}, [%rd1+-8];");
  EXPECT_EQ(statement.guard->name, "%p1");
  EXPECT_TRUE(statement.guard->negated);
  EXPECT_THAT(statement.modifiers, ElementsAre("global", "L1::no_allocate", "v2", "f32"));
  EXPECT_EQ(statement.position.line, 3U);
  EXPECT_EQ(statement.position.column, 3U);
  EXPECT_EQ(statement.operands[0].elements[1].kind, Kind::Sink);
  EXPECT_EQ(statement.operands[1].kind, Kind::Address);
  EXPECT_EQ(statement.operands[1].bits, ~uint64_t{7});
}

TEST(Statement, NeedsNoKnowledgeOfTheOpcode) {
  const std::string mnemonic = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes";
  const Statement copy = statementOf(mnemonic + " [%r1], [%rd1, {%r2, %r3}], [%r4];");
  EXPECT_EQ(copy.mnemonic(), mnemonic);
  EXPECT_EQ(copy.operands[1].elements.at(0).elements.at(1).name, "%r3");
  EXPECT_TRUE(statementOf("tcgen05.ld.sync.aligned.16x64b.x1.b32 {%r1}, [%r2];").has("16x64b"));
}

TEST(Statement, ReadsPairsListsAndSelectors) {
  EXPECT_EQ(statementOf("shfl.sync.up.b32 a|p, b, 1, 0, -1;").operands[0].kind, Kind::Pair);
  EXPECT_EQ(statementOf("tex.2d.v4.f32.f32 {a,b,c,d}|p, [t, {x,y}];").operands[0].elements[0].kind,
            Kind::Vector);
  const Statement call = statementOf("call.uni (r), f, (\n a,\n b);");
  EXPECT_EQ(call.operands[0].kind, Kind::List);
  EXPECT_EQ(call.operands[2].elements.size(), 2U);
  EXPECT_TRUE(statementOf("call f, ();").operands[1].elements.empty());
  EXPECT_EQ(operandOf("%tid.x").name, "%tid.x");
  EXPECT_EQ(operandOf("table+16").bits, 16U);
}

TEST(Statement, ScalesAnArrayIndex) {
  const Function function = parseBody(".shared .v2 .u32 s[4]; ld.shared.u32 a, s[3]; mov.u32 a, s[1];");
  EXPECT_EQ(function.statements[0].operands[1].kind, Kind::Address);
  EXPECT_EQ(function.statements[0].operands[1].bits, 12U);
  EXPECT_EQ(function.statements[1].operands[1].kind, Kind::Name);
  EXPECT_EQ(errorOf(inEntry("ld.u32 a, s[3];")), "3:11: 's' is not an array");
}

TEST(Constant, HasEveryLiteralForm) {
  EXPECT_EQ(integerOf("0x1e+1"), 31);
  EXPECT_EQ(integerOf("017"), 15);
  EXPECT_EQ(integerOf("0b101U"), 5);
  EXPECT_EQ(integerOf("18446744073709551615"), -1);
  EXPECT_EQ(integerOf("WARP_SZ"), 32);
  EXPECT_EQ(operandOf("0F3f800000").kind, Kind::Float32);
  EXPECT_EQ(operandOf("0d7FF0000000000001").bits, 0x7FF0000000000001U);
  for (const char* half : {"0.5", ".5", "5e-1", "5.E-1", "1./2.", "-(-.05e+1)"}) {
    EXPECT_EQ(operandOf(half).kind, Kind::Float64) << half;
    EXPECT_EQ(std::bit_cast<double>(operandOf(half).bits), 0.5) << half;
  }
}

// The values are those that ptxas 13.0 puts into an initializer.
TEST(Constant, EvaluatesAsPtxasDoes) {
  EXPECT_EQ(integerOf("1 + 2 * 3 << 1"), 14);
  EXPECT_EQ(integerOf("(0xF0 & 0xCC) ^ 0xAA | 1"), 0x6B);
  EXPECT_EQ(integerOf("-7 / 2"), -3);
  EXPECT_EQ(integerOf("-7 % 5"), 4);
  EXPECT_EQ(integerOf("-8 >> 1"), -4);
  EXPECT_EQ(integerOf("(.u64)-8 >> 60"), 15);
  EXPECT_EQ(integerOf("~0 >> 60"), 15);
  EXPECT_EQ(integerOf("1 << 65"), 2);
  EXPECT_EQ(integerOf("-1 < 1U"), 0);
  EXPECT_EQ(integerOf("1.5 < 2.0 && !0 ? 7 : 8"), 7);
}

TEST(Constant, SaysWhatIsWrong) {
  EXPECT_EQ(errorOf(inEntry("mov.f32 a, 1.0f;")), "3:12: '1.0f' is not a number");
  EXPECT_EQ(errorOf(inEntry("mov.u32 a, 08;")), "3:12: '08' is not a number");
  EXPECT_EQ(errorOf(inEntry("mov.f32 a, 0f3F80;")), "3:12: '0f3F80' needs 8 hexadecimal digits after '0f'");
  EXPECT_EQ(errorOf(inEntry("mov.u32 a, 1/0;")), "3:13: a constant expression divides by zero");
  EXPECT_EQ(errorOf(inEntry("mov.u64 a, 18446744073709551616;")),
            "3:12: the number '18446744073709551616' does not fit in 64 bits");
  EXPECT_THAT(errorOf(inEntry("mov.f64 a, 1.0 + 1;")),
              testing::HasSubstr("two integers or two 64-bit floats"));
}

}  // namespace
}  // namespace tilegauge::ptx::syntax_test
