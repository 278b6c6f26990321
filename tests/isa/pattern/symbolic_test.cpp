#include "isa/pattern/symbolic.h"

#include <gmock/gmock.h>

#include <array>

#include "tests/isa/pattern/patterns.h"

namespace tilegauge::pattern {
namespace {

/// A symbol is the address of its value.
constexpr std::array<int64_t, 2> kUnknowns{3, 7};

Term anyOffset() {
  const int64_t choice = between(0, 7);
  return choice < 2 ? Term{0, &kUnknowns[choice]} : Term{std::max<int64_t>(choice - 4, 0)};
}

Symbolic anySymbolic() {
  Symbolic pattern = symbolicOf(anyPattern());
  for (Axis& axis : pattern) {
    axis.offset = anyOffset();
    if (between(0, 15) == 0) axis.stride = {0, kUnknowns.data()};
  }
  return pattern;
}

Strided evaluate(Symbolic pattern) {
  for (Axis& axis : pattern) {
    for (Term* term : {&axis.offset, &axis.size, &axis.stride}) {
      if (!term->isConstant()) *term = {*static_cast<const int64_t*>(term->symbol)};
    }
  }
  return *stridedOf(pattern);
}

TEST(Symbolic, HoldsAnyStart) {
  EXPECT_TRUE(rc::check([] {
    const Strided pattern = anyPattern();
    RC_ASSERT(!symbolicOf(pattern).empty());
    RC_ASSERT(enumerate(evaluate(symbolicOf(pattern))) == enumerate(pattern));
  }));
}

TEST(Symbolic, RewritesKeepTheAddresses) {
  EXPECT_TRUE(rc::check([] {
    const Symbolic pattern = anySymbolic();
    const int64_t most = between(2, 20);
    const SizeLimit limit = [&](size_t inner) { return most + static_cast<int64_t>(inner); };
    for (const Symbolic& other :
         {foldUnits(pattern), foldLinear(pattern, limit), splitOversized(pattern, limit)}) {
      RC_ASSERT(!other.empty());
      RC_ASSERT(enumerate(evaluate(other)) == enumerate(evaluate(pattern)));
    }
  }));
}

TEST(Symbolic, UnitsLeaveTheirOffsetsBehind) {
  const Axis rows{{0}, {4}, {16}};
  EXPECT_EQ(foldUnits(Symbolic{{{2}, {1}, {32}}, rows}), (Symbolic{{{4}, {4}, {16}}}));
  EXPECT_EQ(foldUnits(Symbolic{{{2}, {1}, {3}}, rows, {{1}, {1}, {1}}}), (Symbolic{{{1}, {1}, {7}}, rows}));
}

TEST(Symbolic, CombiningGivesBothInOrder) {
  int combined = 0;
  EXPECT_TRUE(rc::check([&] {
    Symbolic first = anySymbolic();
    Symbolic second = first;
    if (between(0, 1) == 0) second[between(0, second.size() - 1)].offset = anyOffset();
    if (between(0, 2) == 0) second[0].size = {between(1, 3)};
    if (between(0, 2) == 0)
      second.insert(second.begin(), Axis{anyOffset(), {between(1, 2)}, {between(0, 4)}});
    if (between(0, 1) == 0) std::swap(first, second);
    const std::optional<Symbolic> both = combine(first, second);
    combined += both ? 1 : 0;
    if (both) RC_ASSERT(enumerate(evaluate(*both)) == enumerate(evaluate(first), evaluate(second)));
  }));
  EXPECT_GT(combined, 10);
}

}  // namespace
}  // namespace tilegauge::pattern
