#include <gmock/gmock.h>

#include <algorithm>

#include "isa/pattern/addresses.h"
#include "isa/pattern/rewrite.h"
#include "isa/pattern/saturating.h"
#include "tests/isa/pattern/patterns.h"

namespace tilegauge::pattern {
namespace {

TEST(Addresses, FollowTheDefinition) {
  EXPECT_TRUE(rc::check([] {
    Strided pattern = anyPattern();
    if (!pattern.dimensions.empty() && between(0, 3) == 0) pattern.dimensions[0].stride *= -1;
    const std::vector<int64_t> expected = enumerate(pattern);
    RC_ASSERT(addressesOf(pattern) == expected);
    const auto [lowest, highest] = std::ranges::minmax(expected);
    RC_ASSERT((*extentOf(pattern) == Extent{lowest, highest}));
    RC_ASSERT(isContiguous(pattern) == (expected == enumerate({pattern.offset, {{pattern.count(), 1}}})));
  }));
}

TEST(Addresses, AreComparedWithoutVisitingThem) {
  EXPECT_TRUE(sameAddresses({7, {{1 << 30, 1 << 30}, {1, 5}, {1 << 30, 1}}}, {7, {{int64_t{1} << 60, 1}}}));
  EXPECT_TRUE(sameAddresses({1, {{0, 1}}}, {2, {{3, 1}, {0, 4}}}));
  EXPECT_TRUE(rc::check([] {
    const Strided a = anyPattern();
    Strided b = splitOversized(a, [](size_t) { return 3; });
    if (!b.dimensions.empty()) b.dimensions[between(0, b.dimensions.size() - 1)].stride += between(0, 1);
    RC_ASSERT(sameAddresses(a, b) == (enumerate(a) == enumerate(b)));
  }));
}

TEST(Addresses, Saturate) {
  const Strided huge{0, {{kUnbounded / 2, 8}, {8, 1}}};
  EXPECT_EQ(huge.count(), kUnbounded);
  EXPECT_EQ(extentOf(huge)->highest, kUnbounded);
  EXPECT_EQ(canonical(huge), huge);
  EXPECT_EQ(extentOf({4, {{0, 1}}}), std::nullopt);
}

TEST(Rewrites, KeepTheAddressesAndTheLimit) {
  EXPECT_TRUE(rc::check([] {
    const Strided pattern = anyPattern();
    const int64_t most = between(6, 20);
    const Strided folded = foldLinear(foldUnits(pattern), [&](size_t) { return most; });
    RC_ASSERT(enumerate(folded) == enumerate(pattern));
    for (const Dimension& dimension : folded.dimensions)
      RC_ASSERT(dimension.size > 1 && dimension.size <= most);

    // No size here has a prime factor above 5.
    const Strided split = splitOversized(canonical(pattern), [](size_t) { return 5; });
    RC_ASSERT(enumerate(split) == enumerate(pattern));
    for (const Dimension& dimension : split.dimensions) RC_ASSERT(dimension.size <= 5);
  }));
}

TEST(Rewrites, SplitByTheSmallestFactorThatFits) {
  const SizeLimit wrap = [](size_t) { return 1023; };
  EXPECT_EQ(splitOversized({3, {{2048, 2}}}, wrap), (Strided{3, {{4, 1024}, {512, 2}}}));
  EXPECT_EQ(splitOversized({0, {{1031, 1}}}, wrap), (Strided{0, {{1031, 1}}}));
}

TEST(Combine, JoinsTheTwoPartsOfAnyPattern) {
  EXPECT_TRUE(rc::check([] {
    const Strided whole = canonical(anyPattern());
    RC_PRE(!whole.dimensions.empty());
    Strided first = whole;
    Strided second = whole;
    first.dimensions[0].size = between(1, whole.dimensions[0].size - 1);
    second.dimensions[0].size -= first.dimensions[0].size;
    second.offset += first.dimensions[0].size * whole.dimensions[0].stride;
    RC_ASSERT(combine(first, second) == std::optional(whole));
  }));
}

TEST(Combine, GivesNothingButBothInOrder) {
  EXPECT_EQ(combine({8, {{4, 1}}}, {0, {{4, 1}}}), std::nullopt);
  EXPECT_TRUE(rc::check([] {
    const Strided first = anyPattern();
    Strided second = first;
    second.offset = between(0, 24);
    if (!second.dimensions.empty()) second.dimensions[0].size = between(1, 6);
    const std::optional<Strided> both = combine(first, second);
    if (both) RC_ASSERT(enumerate(*both) == enumerate(first, second));
  }));
}

}  // namespace
}  // namespace tilegauge::pattern
