#include "tools/report/html/sources.h"

#include <gmock/gmock.h>

#include "tests/support/scratch.h"

namespace tilegauge::report {
namespace {

namespace fs = std::filesystem;

class SourceText : public testing::Test {
 protected:
  SourceText() {
    put("job/k.ptx", "first\nsecond\n");
    put("job/k.cu", "beside\n");
  }

  static std::string lineOf(const std::string& file, uint32_t line = 1) {
    return Sources({"job/k.ptx", "data/x.npy"}).lineOf(file, line).value_or("none");
  }

  Scratch scratch_;
};

TEST_F(SourceText, ComesFromWhatWasReadAndFromBesideIt) {
  EXPECT_EQ(lineOf("job/k.ptx", 2), "second");
  EXPECT_EQ(lineOf("job/k.ptx", 3), "none");
  EXPECT_EQ(lineOf("job/k.ptx", 0), "none");
  for (const std::string& name : {std::string("k.cu"), fs::absolute("job/k.cu").string(),
                                  std::string("built/elsewhere/k.cu"), std::string("C:\\src\\k.cu")}) {
    EXPECT_EQ(lineOf(name), "beside") << name;
  }
}

TEST_F(SourceText, ComesFromNowhereElse) {
  for (const char* path : {"up.cu", "job/below/deep.cu", "data/by_data.cu", "job/.hidden.cu", "job/keys.json",
                           "job/notes.txt", "job/bare", "other/k.cu"}) {
    put(path, "private\n");
    EXPECT_EQ(lineOf(path), "none") << path;
    EXPECT_EQ(lineOf(fs::absolute(path)), "none") << path;
  }
  EXPECT_EQ(lineOf("job/../up.cu"), "none");
  EXPECT_EQ(lineOf("../up.cu"), "none");
  EXPECT_EQ(lineOf(std::string("notes.txt\0.cu", 13)), "none");
  fs::create_symlink("../up.cu", "job/link.cu");
  EXPECT_EQ(lineOf("link.cu"), "none");
  put("job/binary.cu", std::string("a\0b", 3));
  EXPECT_EQ(lineOf("binary.cu"), "none");
}

TEST_F(SourceText, IsNotGuessedBetweenTwoFolders) {
  put("b/k.cu", "the other\n");
  const Sources sources({"job/k.ptx", "b/k.ptx"});
  EXPECT_FALSE(sources.lineOf("k.cu", 1));
  EXPECT_EQ(sources.lineOf("b/k.cu", 1), "the other");
}

TEST_F(SourceText, IsTheSameHoweverTheFileWasSaved) {
  for (const std::string& bytes : {std::string("a\r\nb\r\n"),
                                   std::string("\xef\xbb\xbf"
                                               "a\nb"),
                                   std::string("a\rb\r"),
                                   std::string("\xff\xfe"
                                               "a\0\n\0b\0",
                                               8)}) {
    put("job/k.cu", bytes);
    EXPECT_EQ(lineOf("k.cu", 1) + lineOf("k.cu", 2), "ab");
  }
}

TEST_F(SourceText, CutsALongLineBetweenCharacters) {
  put("job/k.cu", std::string(239, 'x') + "\xc3\xa9" + std::string(100'000, 'y'));
  EXPECT_EQ(lineOf("k.cu"), std::string(239, 'x') + "…");
}

}  // namespace
}  // namespace tilegauge::report
