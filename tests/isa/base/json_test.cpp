#include "isa/base/json.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "isa/base/text.h"
#include "tests/support/scratch.h"

namespace tilegauge {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using namespace std::string_literals;

std::string refusal(const std::string& text) {
  return refusalOf([&] { Json::parse(text, "f"); });
}

TEST(Json, KnowsWhereEachValueAndKeyIs) {
  const Json json = Json::parse("// \"a\": 0\r\n{\"a\": [1,/* ] */22],\r\n  \"b\" : {\"c\":null}}", "f");
  EXPECT_EQ(toString(json.location()), "f:2:1");
  EXPECT_EQ(toString(json.at("a").array()[1].location()), "f:2:17");
  EXPECT_EQ(toString(json.at("b").keyLocation()), "f:3:3");
  EXPECT_EQ(toString(json.at("b").at("c").location()), "f:3:14");
}

TEST(Json, PlacesHoldForAnySpacingAndComments) {
  EXPECT_TRUE(rc::check([] {
    std::string text = "[";
    std::vector<size_t> columns;
    const auto gap = rc::gen::element<std::string>("", " ", "/*,\"*/", "\t/**/ ");
    for (int count = *rc::gen::inRange(1, 9); count > 0; --count) {
      text += *gap;
      columns.push_back(text.size() + 1);
      text += *rc::gen::element<std::string>("1", "-2.5e3", "true", R"("//\"")", "[7]", R"({"k":8})");
      text += *gap + (count > 1 ? "," : "]");
    }
    const Json json = Json::parse(text, "f");
    for (size_t i = 0; i < columns.size(); ++i) RC_ASSERT(json.array()[i].location().column == columns[i]);
  }));
}

TEST(Json, ReadsWhatWindowsToolsWrite) {
  EXPECT_EQ(Json::parse("\xef\xbb\xbf\"\xc3\xa9\"", "f").string(), "\xc3\xa9");
  EXPECT_EQ(Json::parse("\xff\xfe\"\0\xe9\0\"\0"s, "f").string(), "\xc3\xa9");
  EXPECT_EQ(Json::parse("\xfe\xff\0\"\0\xe9\0\""s, "f").string(), "\xc3\xa9");
  EXPECT_THAT(refusal("\xff\xfe\"\0\xe9"s), HasSubstr("malformed UTF-16"));
  EXPECT_THAT(refusal("{\0}\0"s), StartsWith("f:1:2: a NUL byte"));
}

TEST(Json, NamesThePlaceAndTheCauseOfBadSyntax) {
  EXPECT_THAT(refusal(" // nothing"), HasSubstr("the file is empty"));
  EXPECT_EQ(refusal("{\"a\": 1,\n}"), "f:2:1: malformed JSON: a comma before '}'; remove it");
  EXPECT_THAT(refusal("{\"a\": 1\n \"b\": 2}"),
              testing::AllOf(StartsWith("f:2:2:"), HasSubstr("comma missing")));
  EXPECT_THAT(refusal("{'a': 1}"), HasSubstr("single quote"));
  EXPECT_THAT(refusal("{a: 1}"), HasSubstr("double quotes"));
  EXPECT_THAT(refusal(R"({"a": "c:\data"})"), HasSubstr("write paths with /"));
  EXPECT_EQ(refusal("{\n\"a\": [1,\n2"),
            "f:3:2: the file ends before the bracket opened on line 2 is closed");
  EXPECT_THAT(refusal("{} {}"), StartsWith("f:1:4:"));
  EXPECT_THAT(refusal("[1e999]"), HasSubstr("overflow"));
}

TEST(Json, RefusesADuplicateKey) {
  EXPECT_THAT(refusal("{\"a\": {\"a\": 1},\n \"a\": 2}"),
              StartsWith("f:2:2: duplicate key 'a', first given on line 1"));
}

TEST(Json, NestsUpToItsLimit) {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(refusal(nested(Json::kMaxDepth)), "accepted");
  EXPECT_THAT(refusal(nested(1'000'000)), StartsWith("unsupported: f:1:65:"));
}

TEST(Json, AnIntegerMayBeSpeltAsAFloat) {
  const Json json = Json::parse(R"({"a": 1.024e3, "b": 1.5, "c": 18446744073709551615, "d": "4"})", "f");
  EXPECT_EQ(json.at("a").integer(0), 1024);
  EXPECT_EQ(refusalOf([&] { json.at("b").integer(0); }),
            "f:1:21: 'b' is 1.5 where an integer of at least 0 is needed");
  EXPECT_THAT(refusalOf([&] { json.at("c").integer(0); }), HasSubstr("from 0 to 9223372036854775807"));
  EXPECT_THAT(refusalOf([&] { json.at("d").integer(0); }), HasSubstr("the string '4'"));
}

TEST(Json, DamagedTextIsReadOrRefused) {
  EXPECT_TRUE(rc::check([](char byte) {
    std::string text = R"(/* c */ {"a": [1, -2.5, "x\n"], "b": {"c": null}} // d)";
    text[*rc::gen::inRange<size_t>(0, text.size())] = byte;
    text.resize(*rc::gen::inRange<size_t>(0, text.size() + 1));
    const std::string answer = refusal(text);
    RC_ASSERT(answer == "accepted" || answer.starts_with("f:"));
  }));
}

TEST(Text, ControlCharactersAndBadUtf8AreSpeltOut) {
  EXPECT_EQ(printable("a\x1b[2J\n\xff\xc2\x9b\xc3\xa9"), "a\\x1b[2J\\x0a\\xff\\xc2\\x9b\xc3\xa9");
  EXPECT_EQ(printable("a\n\r", "\n"), "a\n\\x0d");
  EXPECT_TRUE(
      rc::check([](const std::string& text) { RC_ASSERT(printable(printable(text)) == printable(text)); }));
}

TEST(Text, SuggestsOnlyAWordThatIsClose) {
  EXPECT_EQ(cureFor("gird", {"block", "grid"}, "keys"), "did you mean 'grid'?");
  EXPECT_EQ(cureFor("threads", {"block", "grid"}, "keys"), "the keys are block, grid");
}

}  // namespace
}  // namespace tilegauge
