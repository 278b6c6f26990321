#include <set>

#include "tests/fuzz/targets/targets.h"
#include "tests/support/scratch.h"

namespace tilegauge::fuzz {
namespace {

namespace fs = std::filesystem;

class Replay : public testing::TestWithParam<size_t> {
 protected:
  static const Target& target() { return kTargets.at(GetParam()); }

  static std::set<fs::path> filesOf(const char* folder) {
    std::error_code none;
    const fs::path path = fs::path(TILEGAUGE_SOURCE_DIR) / "tests/fuzz" / folder / target().name;
    return {fs::directory_iterator(path, none), {}};
  }
};

TEST_P(Replay, SeedsAreAccepted) {
  EXPECT_FALSE(filesOf("seeds").empty());
  for (const fs::path& seed : filesOf("seeds")) {
    SCOPED_TRACE(seed);
    EXPECT_TRUE(target().accepts(contentsOf(seed)));
  }
}

TEST_P(Replay, SeedsThatAreCutShortKeepTheInvariants) {
  constexpr size_t kCuts = 50;
  for (const fs::path& seed : filesOf("seeds")) {
    const std::string bytes = contentsOf(seed);
    for (size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / kCuts)
      EXPECT_NO_THROW(target().accepts(bytes.substr(0, size))) << seed << " cut to " << size;
  }
}

// A find's name starts with what must become of it.
TEST_P(Replay, FindsStayMended) {
  for (const fs::path& find : filesOf("finds")) {
    SCOPED_TRACE(find);
    EXPECT_EQ(target().accepts(contentsOf(find)), find.filename().string().starts_with("accepted-"));
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, testing::Range<size_t>(0, kTargets.size()),
                         [](const auto& test) { return std::string(kTargets.at(test.param).name); });

}  // namespace
}  // namespace tilegauge::fuzz
