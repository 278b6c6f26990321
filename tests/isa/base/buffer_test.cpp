#include "isa/base/buffer.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "isa/base/element.h"

namespace tilegauge {
namespace {

std::vector<double> valuesOf(const Buffer& buffer) {
  const Tensor tensor = toTensor(buffer);
  const ElementType type = buffer.type.element;
  std::vector<double> values(buffer.type.elements());
  for (size_t i = 0; i < values.size(); ++i) values[i] = valueOf(type, loadElement(type, tensor.data, i));
  return values;
}

TEST(Buffer, FillRepeatsOneElement) {
  EXPECT_THAT(valuesOf({{ElementType::I16, {3}}, Buffer::Fill{0xfffe}}), testing::ElementsAre(-2, -2, -2));
  EXPECT_THAT(valuesOf({{ElementType::F32, {2}}, Buffer::Unwritten{}}), testing::ElementsAre(0, 0));
}

TEST(Buffer, RandomFloatsFillTheHalfOpenInterval) {
  using enum ElementType;
  for (const ElementType type : {F64, F32, F16, BF16, F8E4M3, F8E5M2}) {
    const std::vector<double> values = valuesOf({{type, {8192}}, Buffer::Random{7}});
    EXPECT_THAT(std::ranges::min(values), testing::AllOf(testing::Ge(-1), testing::Lt(-0.99)))
        << nameOf(type);
    EXPECT_THAT(std::ranges::max(values), testing::AllOf(testing::Gt(0.87), testing::Lt(1))) << nameOf(type);
    EXPECT_NEAR(std::reduce(values.begin(), values.end()) / values.size(), 0, 0.09) << nameOf(type);
  }
}

TEST(Buffer, RandomIntegersAreSmall) {
  const auto range = [](ElementType type) {
    const auto [least, most] = std::ranges::minmax(valuesOf({{type, {512}}, Buffer::Random{1}}));
    return std::pair(least, most);
  };
  EXPECT_THAT(range(ElementType::I64), testing::Pair(-8, 7));
  EXPECT_THAT(range(ElementType::I8), testing::Pair(-8, 7));
  EXPECT_THAT(range(ElementType::U16), testing::Pair(0, 15));
  EXPECT_THAT(range(ElementType::I1), testing::Pair(0, 1));
}

TEST(Buffer, AnyPartOfARandomBufferCanBeMadeAlone) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const auto type = static_cast<ElementType>(*rc::gen::inRange(0, 15));
    const Buffer buffer{{type, {64}}, Buffer::Random{seed}};
    const size_t first = *rc::gen::inRange(0, 60);
    std::vector<std::byte> part(4 * bytesOf(type));
    materialize(buffer, part, first);
    RC_ASSERT(std::equal(part.begin(), part.end(), toTensor(buffer).data.begin() + first * bytesOf(type)));
    RC_ASSERT(valuesOf(buffer) != valuesOf({buffer.type, Buffer::Random{seed + 1}}));
  }));
}

TEST(Element, AValueThatDoesNotFitHasNoBits) {
  using enum ElementType;
  EXPECT_EQ(bitsOf(I8, -128), 0x80);
  EXPECT_EQ(bitsOf(I8, 128), std::nullopt);
  EXPECT_EQ(bitsOf(U8, -1), std::nullopt);
  EXPECT_EQ(bitsOf(I32, 1.5), std::nullopt);
  EXPECT_EQ(bitsOf(I32, NAN), std::nullopt);
  EXPECT_EQ(bitsOf(I1, 2), std::nullopt);
  EXPECT_EQ(bitsOf(F16, 65519), 0x7bff);
  EXPECT_EQ(bitsOf(F16, 65520), std::nullopt);
  EXPECT_EQ(bitsOf(F16, -INFINITY), 0xfc00);
  EXPECT_EQ(bitsOf(F8E4M3, INFINITY), std::nullopt);
}

TEST(Element, ALongIntegerIsRoundedOnce) {
  // Just above a tie between two floats, by a bit that a double drops.
  EXPECT_EQ(bitsOf(ElementType::F32, (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1), 0x5d800001);
}

TEST(Element, LongIntegersAreExact) {
  EXPECT_TRUE(rc::check([](uint64_t bits) {
    RC_ASSERT(*bitsOf(ElementType::U64, valueOf(ElementType::U64, bits)) == bits);
    RC_ASSERT(formatElement(ElementType::I64, bits) == std::to_string(static_cast<int64_t>(bits)));
  }));
}

}  // namespace
}  // namespace tilegauge
