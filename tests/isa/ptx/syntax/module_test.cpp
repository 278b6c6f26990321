#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/isa/ptx/syntax/parse.h"

namespace tilegauge::ptx::syntax_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const char* const kModule = R"(// A comment may hold anything: é " /*
.version 8.7
.target sm_90a, debug
.address_size 64
.extern .func (.param .b32 r) vprintf (.param .b64 a, .param .b64 b);
.func (.reg .u32 y) twice (.reg .u32 x);
.func (.reg .u32 y) again (.reg .u32 x);
.const .align 4 .b8 table[4] = {1, 2, 3 + 4};
.visible .entry k(.param .u64 .ptr.global.align 16 p, .param .align 8 .b8 s[24])
.reqntid 128, 2 .maxnreg 64 .pragma "nounroll";
{
  .reg .b32 %r<3>; /* over
  two lines */
  .loc 1 20 3
  .loc 2 7 1, function_name $L__info_string0+4, inlined_at 1 20 3
  .loc 2 0 5, function_name $L__info_string0, inlined_at 2 7 1
  mov.u32 %r1, %tid.x;
  { .reg .pred p; again: { @p bra again; } }
  { .reg .pred p; again: ret; }
  list: .branchtargets end, case<2>;
  type: .callprototype (.param .b32 _) _ (.param .b32 _, .param .b32 _) .noreturn;
  some: .calltargets twice;
end:
}
.func (.reg .u32 y) twice (.reg .u32 x) { add.u32 y, x, x; }
.alias again, twice;
.file 1 "C:\\src\\k\303\251.cu", 1700000000, 420
.file 2 "C:\new\sum.h"
.section .debug_str { $L__info_string0: .b8 115,0 .b32 .debug_loc+4 .b64 end-list }
.section .debug_macinfo { }
)";

TEST(Module, HasHeaderAndFunctions) {
  const Module module = parseModule(kModule, "k.ptx");
  EXPECT_EQ(module.version, 87U);
  EXPECT_EQ(module.target, 90U);
  EXPECT_EQ(module.targetSuffix, "a");
  ASSERT_EQ(module.functions.size(), 4U);
  EXPECT_FALSE(module.functions[0].hasBody);
  EXPECT_TRUE(module.functions[1].hasBody);
  EXPECT_THAT(module.aliases, ElementsAre(Pair("again", "twice")));

  const Function& entry = module.functions[3];
  EXPECT_THAT(entry.directives,
              ElementsAre(Pair("maxnreg", ElementsAre(64)), Pair("reqntid", ElementsAre(128, 2))));
  EXPECT_EQ(entry.parameters[0].alignment, 8U) << "16 is the alignment of what it points at";
  EXPECT_EQ(entry.parameters[1].bytes, 24U);
}

TEST(Module, KeepsScopesApart) {
  const Function entry = parseModule(kModule, "k.ptx").functions[3];
  EXPECT_THAT(entry.scopes, ElementsAre(0, 0, 1, 0));
  EXPECT_EQ(entry.statements[1].scope, 2U);
  EXPECT_EQ(entry.variables[2].scope, 3U);
  ASSERT_EQ(entry.labels.size(), 4U);
  EXPECT_EQ(entry.labels[1].scope, 3U);
  EXPECT_THAT(entry.labels[2].targets, ElementsAre("end", "case0", "case1"));
  EXPECT_EQ(entry.labels[3].statement, 3U);
}

TEST(Module, LocatesThroughInlinedCalls) {
  const Module module = parseModule(kModule, "k.ptx");
  EXPECT_THAT(module.locate(module.functions[3].statements[0]),
              ElementsAre(Location{"k.ptx", 17, 3}, Location{R"(C:\new\sum.h)", 7, 1},
                          Location{R"(C:\src\ké.cu)", 20, 3}));
  EXPECT_EQ(module.locate(module.functions[1].statements[0]).size(), 1U) << "a .loc ends with its function";
}

TEST(Module, ReadsTheSameHoweverItWasSaved) {
  for (const char* lineEnd : {"\r\n", "\r"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : std::string_view(kModule)) text += c == '\n' ? lineEnd : std::string(1, c);
    const Module module = parseModule(text + '\0', "k.ptx");
    EXPECT_EQ(module.locate(module.functions[3].statements[0])[0], (Location{"k.ptx", 17, 3}));
  }
  EXPECT_EQ(parse("#line 9 \"a.ptx\"\n# 10 \"a.ptx\"\n.entry k { ret; }").functions[0].position.line, 4U);
}

TEST(Module, SaysWhatIsWrongAndWhere) {
  EXPECT_EQ(errorOf(inEntry("add.u32 a, b, c\nret;")), "4:1: expected ',' or ';', found 'ret'");
  EXPECT_EQ(errorOf(inEntry("add.u32 a, , c;")), "3:12: expected an operand, found ','");
  EXPECT_EQ(errorOf(inEntry("a:\na:")), "4:1: 'a' is already declared on line 3");
  EXPECT_EQ(
      errorOf(".entry k() { ret;"),
      "2:18: expected an instruction, a declaration or the '}' that ends 'k', found the end of the file");
  EXPECT_EQ(errorOf(".func f() {}\n.func f() {}"), "3:7: 'f' is already defined on line 2");
  EXPECT_EQ(errorOf(".entry k() .reqntid 0 {}"), "2:21: .reqntid needs a positive number, found 0");
  EXPECT_EQ(errorOf(" /* open"), "2:2: this comment has no closing '*/'");
  EXPECT_THAT(errorOf("#define N 4"), HasSubstr("preprocessor"));
  EXPECT_THAT(errorOf("\x80"), HasSubstr("byte 0x80"));
  EXPECT_THROW(parseModule("", "k.ptx"), InputError);
  EXPECT_THROW(parseModule(".version 8.7 .target gfx90a", "k.ptx"), InputError);
  EXPECT_THROW(parseModule(".version 8.7 .target sm_80 .address_size 32", "k.ptx"), Unsupported);
}

TEST(Module, StopsAtItsLimits) {
  for (const std::string& body :
       {std::string(9999, '{'), "mov.u32 a, " + std::string(9999, '('),
        "mov.u32 a, " + std::string(9999, '{'), "mov.u32 a, " + std::string(9999, '-')}) {
    EXPECT_THAT(errorOf<Unsupported>(inEntry(body)), HasSubstr("limit of 256 levels"));
  }
  EXPECT_EQ(errorOf(inEntry(std::string(256, '{') + std::string(256, '}'))), "accepted");
  EXPECT_THAT(errorOf<Unsupported>(".global .u64 a[4294967296][4294967296];"), HasSubstr("limit"));
  EXPECT_THAT(errorOf<Unsupported>(".global .u8 a<4000000000>;"), HasSubstr("limit"));
  EXPECT_THAT(errorOf<Unsupported>(inEntry("a: .branchtargets b<4000000000>;")), HasSubstr("limit"));
  EXPECT_TRUE(parse(".global .u8 a[1000000000000] = {};").variables[0].initializer.empty());
}

/// Whether the text is read, or refused with a line.
bool endsInOrder(const std::string& text) {
  try {
    parseModule(text, "k.ptx");
  } catch (const Error& error) {
    return error.where().line != 0;
  }
  return true;
}

TEST(Module, SurvivesDamage) {
  const std::string text = kModule;
  for (size_t size = 0; size < text.size(); ++size) ASSERT_TRUE(endsInOrder(text.substr(0, size))) << size;
  EXPECT_TRUE(rc::check([&text](uint16_t place, uint8_t length, const std::string& noise) {
    RC_ASSERT(endsInOrder(std::string(text).replace(place % text.size(), length % 8, noise.substr(0, 3))));
  }));
}

}  // namespace
}  // namespace tilegauge::ptx::syntax_test
