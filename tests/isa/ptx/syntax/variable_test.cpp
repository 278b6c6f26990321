#include <gmock/gmock.h>

#include "tests/isa/ptx/syntax/parse.h"

namespace tilegauge::ptx::syntax_test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

Variable lastOf(const std::string& text) { return parse(text).variables.back(); }

std::vector<int> bytesOf(const std::string& text) {
  std::vector<int> bytes;
  for (const std::byte byte : lastOf(text).initializer) bytes.push_back(static_cast<int>(byte));
  return bytes;
}

TEST(Variable, HasSizeAndAlignment) {
  const Variable matrix = lastOf(".visible .const .v2 .f32 m[3][5];");
  EXPECT_EQ(matrix.space, Space::Const);
  EXPECT_EQ(matrix.bytes, 120U);
  EXPECT_EQ(matrix.alignment, 8U);
  const Variable dynamic = lastOf(".extern .shared .align 1024 .b8 s[];");
  EXPECT_TRUE(dynamic.isExtern && dynamic.isArray);
  EXPECT_EQ(dynamic.bytes, 0U);
  EXPECT_EQ(dynamic.alignment, 1024U);
  EXPECT_EQ(lastOf(".global .attribute(.managed) .align 4 .u16 a[][2] = {{1, 2}, {3, 4}, {5, 6}};").bytes,
            12U);
}

TEST(Variable, ComesSeveralToADeclaration) {
  const Function function = parseBody(".reg .b32 a, %r<12>, none<0>; .local .u32 t<2>;");
  ASSERT_EQ(function.variables.size(), 4U);
  EXPECT_EQ(function.variables[1].numbered, 12U);
  EXPECT_EQ(function.variables[3].name, "t1");
}

TEST(Variable, IsDefinedOnce) {
  const Module module = parse(".extern .global .u8 a; .weak .global .u8 a = 3; .common .global .u8 b;");
  ASSERT_EQ(module.variables.size(), 2U);
  EXPECT_FALSE(module.variables[0].isExtern);
  EXPECT_EQ(errorOf(".global .u8 a;\n.func a();"), "3:7: 'a' is already defined on line 2");
}

TEST(Variable, MayBeOpaque) {
  EXPECT_EQ(lastOf(".global .texref t; .global .samplerref s = { filter_mode = nearest, width = 4 };").bytes,
            8U);
}

// The bytes are those that ptxas 13.0 puts into the binary.
TEST(Initializer, IsLaidOutAsPtxasDoes) {
  EXPECT_THAT(bytesOf(".global .s16 a[4] = {-2, 0x102};"), ElementsAre(0xFE, 0xFF, 2, 1));
  EXPECT_THAT(bytesOf(".global .u8 a[2][3] = {{1}, {4, 5}};"), ElementsAre(1, 4, 5));
  EXPECT_THAT(bytesOf(".global .f32 a = 1.5;"), ElementsAre(0, 0, 0xC0, 0x3F));
  EXPECT_THAT(bytesOf(".global .f64 a = 0f3FC00000;"), ElementsAre(0, 0, 0xC0, 0x3F, 0, 0, 0, 0));
  EXPECT_THAT(bytesOf(".global .u8 a[2] = {0xFF(1000 + 546), 0xFF00(0x1234)};"), ElementsAre(0x0A, 0x12));
}

TEST(Initializer, HoldsAddresses) {
  const std::string declared = ".global .u32 g[4]; .func f();";
  EXPECT_THAT(lastOf(declared + ".global .u64 a[3] = {1, generic(g)+8, f};").relocations,
              ElementsAre(FieldsAre(8, "g", 8, 8, 0, true), FieldsAre(16, "f", 0, 8, 0, false)));
  EXPECT_THAT(lastOf(declared + ".global .u8 a[2] = {0xFF(g), 0xFF0000(generic(g)+4)};").relocations,
              ElementsAre(FieldsAre(0, "g", 0, 1, 0, false), FieldsAre(1, "g", 4, 1, 2, true)));
}

TEST(Variable, SaysWhatIsWrong) {
  EXPECT_EQ(errorOf(".global .u32 a[2] = {1, 2, 3};"),
            "2:21: this list has 3 values for the 2 elements of 'a'");
  EXPECT_EQ(errorOf(".shared .u32 a = 1;"), "2:14: 'a' is .shared and cannot have an initial value");
  EXPECT_EQ(errorOf(".global .u32 a[];"), "2:14: 'a' needs a size, an initial value or .extern");
  EXPECT_EQ(errorOf(".global .align 3 .u32 a;"), "2:16: the alignment 3 is not a power of two");
  EXPECT_EQ(errorOf(".global .int a;"), "2:9: expected a type, such as .b32, found '.int'");
  EXPECT_THAT(errorOf(".global .f32 a = 1;"), HasSubstr("needs a floating-point constant"));
  EXPECT_THAT(errorOf(".global .u64 a = b;"), HasSubstr("names 'b', which is not declared"));
  EXPECT_THAT(errorOf(".global .u8 a = 0xF(1);"), HasSubstr("must select one byte"));
}

}  // namespace
}  // namespace tilegauge::ptx::syntax_test
