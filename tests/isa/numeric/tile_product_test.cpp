#include "isa/numeric/tile_product.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>
#include <functional>
#include <vector>

#include "isa/numeric/half.h"

namespace tilegauge::numeric {
namespace {

using Axis = TileProduct::Axis;
using Type = TileProduct::Type;

template <typename T>
std::byte* bytesOf(std::vector<T>& values) {
  return reinterpret_cast<std::byte*>(values.data());
}

struct Nest {
  std::vector<Axis> axes;
  std::array<int64_t, 3> elements = {1, 1, 1};
};

/// Batch, row, column and reduced loops in any order, each operand dense in those that move it.
Nest anyNest() {
  Nest nest;
  for (int count = *rc::gen::inRange(0, 6); count > 0; --count) {
    Axis axis{*rc::gen::resize(100, rc::gen::inRange<int64_t>(1, 7))};
    // The first loop is the innermost in memory, where a long one is moved and summed in vectors.
    if (nest.axes.empty() && count <= 4) axis.size = *rc::gen::resize(100, rc::gen::inRange<int64_t>(1, 70));
    const int unmoved = *rc::gen::resize(100, rc::gen::inRange(0, 4));
    const std::array strides = {&axis.a, &axis.b, &axis.c};
    for (int i = 0; i < 3; ++i) {
      if (i != unmoved) *strides[i] = std::exchange(nest.elements[i], nest.elements[i] * axis.size);
    }
    nest.axes.insert(*rc::gen::arbitrary<bool>() ? nest.axes.begin() : nest.axes.end(), axis);
  }
  return nest;
}

void sweep(std::span<const Axis> axes, const std::function<void(int64_t, int64_t, int64_t)>& visit,
           int64_t a = 0, int64_t b = 0, int64_t c = 0) {
  if (axes.empty()) {
    visit(a, b, c);
    return;
  }
  for (int64_t i = 0; i < axes[0].size; ++i)
    sweep(axes.subspan(1), visit, a + i * axes[0].a, b + i * axes[0].b, c + i * axes[0].c);
}

template <typename T>
std::vector<T> anyValues(int64_t count) {
  return *rc::gen::container<std::vector<T>>(count, rc::gen::arbitrary<T>());
}

TEST(TileProduct, IntegersWrapAsThePlainLoopsDo) {
  EXPECT_TRUE(rc::check([] {
    const Nest nest = anyNest();
    auto a = anyValues<int8_t>(nest.elements[0]);
    auto b = anyValues<uint16_t>(nest.elements[1]);
    auto c = anyValues<int16_t>(nest.elements[2]);
    auto want = c;
    sweep(nest.axes, [&](int64_t i, int64_t j, int64_t k) { want[k] = want[k] + a[i] * b[j]; });
    TileProduct(Type::I8, Type::U16, Type::I16, nest.axes).accumulate(bytesOf(a), bytesOf(b), bytesOf(c));
    RC_ASSERT(c == want);
  }));
}

TEST(TileProduct, FloatsAreSummedInTheOrderOfThePlainLoops) {
  EXPECT_TRUE(rc::check([] {
    const Nest nest = anyNest();
    std::array<std::vector<float>, 3> operands;
    for (size_t i = 0; i < 3; ++i) {
      for (const int16_t value : anyValues<int16_t>(nest.elements[i])) operands[i].push_back(value / 7.0F);
    }
    auto want = operands[2];
    sweep(nest.axes, [&](int64_t i, int64_t j, int64_t k) { want[k] += operands[0][i] * operands[1][j]; });
    TileProduct(Type::F32, Type::F32, Type::F32, nest.axes)
        .accumulate(bytesOf(operands[0]), bytesOf(operands[1]), bytesOf(operands[2]));
    RC_ASSERT(operands[2] == want);
  }));
}

TEST(TileProduct, AMarkReachesJustTheSumsThatReadIt) {
  EXPECT_TRUE(rc::check([] {
    const Nest nest = anyNest();
    std::array<std::vector<uint8_t>, 3> marks;
    for (size_t i = 0; i < 3; ++i) marks[i].resize(nest.elements[i]);
    std::vector<uint8_t>& marked = marks[*rc::gen::resize(100, rc::gen::inRange(0, 3))];
    marked[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, marked.size()))] = 1;
    auto want = marks[2];
    sweep(nest.axes, [&](int64_t i, int64_t j, int64_t k) {
      want[k] = (marks[0][i] | marks[1][j] | want[k]) != 0 ? 2 : 0;
    });
    TileProduct(Type::I8, Type::I8, Type::I8, nest.axes)
        .propagate(marks[0].data(), marks[1].data(), marks[2].data(), 2);
    RC_ASSERT(marks[2] == want);
  }));
}

TEST(TileProduct, ANarrowSumIsRoundedOnceInTheGivenMode) {
  const TileProduct dot(Type::BF16, Type::BF16, Type::BF16, std::array{Axis{3, 1, 1, 0}});
  std::vector<BF16> halves(3, BF16::nearest(0.5F));
  std::vector<BF16> ones(3, BF16::nearest(1));
  const auto sum = [&](Rounding rounding) {
    std::vector<BF16> c = {BF16::nearest(256)};
    dot.accumulate(bytesOf(halves), bytesOf(ones), bytesOf(c), rounding);
    return c[0].value();
  };
  EXPECT_EQ(sum(Rounding::NearestEven), 258);
  EXPECT_EQ(sum(Rounding::Down), 256);
}

}  // namespace
}  // namespace tilegauge::numeric
