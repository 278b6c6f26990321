#include "compiler-bridge/tensor/index.h"

#include <gtest/gtest.h>

#include <random>

namespace tilegauge::compiler {
namespace {

/// A variable is told from another by its extent, so none needs IR.
class IndexTest : public testing::Test {
 protected:
  Index variable(int64_t extent) { return pool_.variable({}, extent); }

  int64_t valueOf(const Index& index) const {
    int64_t sum = index.constant();
    for (const auto& [atom, factor] : index.terms()) sum += factor * valueOf(*atom);
    EXPECT_GE(sum, index.min());
    EXPECT_LE(sum, index.max());
    return sum;
  }

  int64_t valueOf(const Atom& atom) const {
    if (atom.kind == Atom::Kind::Variable) return values.at(atom.max + 1);
    const int64_t operand = valueOf(atom.operand);
    if (atom.kind == Atom::Kind::Minimum) return std::min(operand, atom.constant);
    EXPECT_GE(operand, 0);
    return atom.kind == Atom::Kind::Quotient ? operand / atom.constant : operand % atom.constant;
  }

  std::map<int64_t, int64_t> values;

 private:
  AtomPool pool_;
};

TEST_F(IndexTest, ReshapesCancel) {
  const Index position = variable(105) * 4 + 3;
  EXPECT_EQ(linearize(delinearize(position, {5, 1, 7, 12}), {5, 1, 7, 12}), position);
  const Indices coordinates{variable(3), variable(5), variable(8)};
  EXPECT_EQ(delinearize(linearize(coordinates, {3, 5, 8}), {3, 5, 8}), coordinates);
}

TEST_F(IndexTest, LanesOfAVectorShareQuotientAndBounds) {
  const Index first = variable(100) * 4;
  EXPECT_EQ((first + 3) / 24, first / 24);
  EXPECT_EQ((first + 3) % 24, first % 24 + 3);
  EXPECT_EQ(Guard().within(first + 3, 8, 200), Guard().within(first, 8, 200));
  EXPECT_NE(Guard().within(first + 3, 8, 202), Guard().within(first, 8, 202));
}

TEST_F(IndexTest, RangesDecideGuards) {
  EXPECT_TRUE(Guard().within(variable(10), 0, 10).always());
  EXPECT_FALSE(Guard().within(variable(10), 0, 9).always());
  EXPECT_TRUE(Guard().within(variable(10), 10, 20).never());
  EXPECT_FALSE(Guard().within(variable(10), 9, 20).never());
}

TEST_F(IndexTest, SimplifyingKeepsTheValue) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto below = [&](size_t limit) { return static_cast<int64_t>(random() % limit); };
  for (int trial = 0; trial < 3000 && !HasFailure(); ++trial) {
    std::vector<std::pair<Index, int64_t>> made;
    for (const int64_t extent : {2, 4, 7, 96})
      made.emplace_back(variable(extent), values[extent] = below(extent));
    for (int step = 0; step < 12; ++step) {
      const auto [a, x] = below(2) == 0 ? made.back() : made[below(made.size())];
      const auto [b, y] = made[below(made.size())];
      const int64_t c = std::array{1, 2, 3, 4, 6, 8, 12, 32}[below(8)];
      const int64_t quotient = llvm::divideFloorSigned(x, c);
      switch (below(6)) {
        case 0: made.emplace_back(a * c + b, x * c + y); break;
        case 1: made.emplace_back(a - b - c, x - y - c); break;
        case 2: made.emplace_back(minimum(a, c), std::min(x, c)); break;
        case 3: made.emplace_back(a / c, quotient); break;
        case 4: made.emplace_back(a % c, x - quotient * c); break;
        default: made.emplace_back(a / c * c + a % c + b, x + y);
      }
      EXPECT_EQ(valueOf(made.back().first), made.back().second) << "trial " << trial;
    }
  }
}

}  // namespace
}  // namespace tilegauge::compiler
