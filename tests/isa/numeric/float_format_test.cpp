#include "isa/numeric/float_format.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "isa/numeric/half.h"
#include "isa/numeric/narrow.h"

namespace tilegauge::numeric {
namespace {

using enum Rounding;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr std::array kRoundings = {NearestEven, TowardZero, Down, Up, NearestAway};

TEST(FloatFormat, HasThePublishedRanges) {
  EXPECT_EQ(decode(kF16, kF16.largest()), 65504);
  EXPECT_EQ(decode(kF16, 1), 0x1p-24);
  EXPECT_EQ(decode(kBF16, kBF16.largest()), 0x1.FEp127);
  EXPECT_EQ(decode(kTF32, kTF32.largest()), 0x1.FFCp127);
  EXPECT_EQ(decode(kF32, kF32.largest()), std::numeric_limits<float>::max());
  EXPECT_EQ(decode(kE4M3, 0x7E), 448);
  EXPECT_EQ(decode(kE4M3, 0x81), -0x1p-9);
  EXPECT_EQ(decode(kE5M2, 0x7B), 57344);
  EXPECT_EQ(epsilon(kBF16), 0x1p-7);
}

TEST(FloatFormat, KnowsInfinitiesAndNans) {
  EXPECT_EQ(decode(kE5M2, 0xFC), -kInf);
  EXPECT_EQ(decode(kE4M3, 0x78), 256);
  EXPECT_TRUE(std::isnan(decode(kE4M3, 0x7F)));
  EXPECT_EQ(encode(kF16, std::nan("")), 0x7E00U);
  EXPECT_EQ(encode(kE4M3, kInf), 0x7FU);
  EXPECT_EQ(encode(kE4M3, -kInf, NearestEven, Overflow::Saturate), 0xFEU);
}

TEST(FloatFormat, OverflowsAsTheRoundingSays) {
  EXPECT_EQ(encode(kF16, 65519.99), 0x7BFFU);
  EXPECT_EQ(encode(kF16, 65520), 0x7C00U);
  EXPECT_EQ(encode(kF16, 1e300, TowardZero), 0x7BFFU);
  EXPECT_EQ(encode(kF16, -1e300, Up), 0xFBFFU);
  EXPECT_EQ(encode(kF16, -1e300, Down), 0xFC00U);
  EXPECT_EQ(encode(kE4M3, 464), 0x7EU);
  EXPECT_EQ(encode(kE4M3, 465), 0x7FU);
}

TEST(FloatFormat, RoundsTheTiniestValuesByDirection) {
  EXPECT_EQ(encode(kF16, 5e-324, Up), 1U);
  EXPECT_EQ(encode(kF16, -5e-324, Up), 0x8000U);
  EXPECT_EQ(encode(kF16, 5e-324, NearestAway), 0U);
}

TEST(FloatFormat, RoundsEveryGapOfTheSmallFormats) {
  for (const FloatFormat& format : {kF16, kBF16, kE4M3, kE5M2}) {
    for (uint64_t low = 0; low < format.largest(); ++low) {
      const double value = decode(format, low);
      const double middle = (value + decode(format, low + 1)) / 2;
      const std::array<uint64_t, 8> found = {encode(format, value, Up),
                                             encode(format, middle),
                                             encode(format, middle, NearestAway),
                                             encode(format, std::nextafter(middle, 0)),
                                             encode(format, std::nextafter(middle, kInf)),
                                             encode(format, middle, TowardZero),
                                             encode(format, std::nextafter(value, kInf), Up),
                                             encode(format, -middle, Down) ^ format.signBit()};
      const std::array<uint64_t, 8> expected = {low,     low + low % 2, low + 1, low,
                                                low + 1, low,           low + 1, low + 1};
      ASSERT_EQ(found, expected) << value;
    }
  }
}

TEST(FloatFormat, AgreesWithTheHost) {
  EXPECT_TRUE(rc::check([](uint64_t bits, uint8_t exponent) {
    const double value = std::ldexp(static_cast<double>(bits), exponent - 200);
    RC_ASSERT(encode(kF32, value) == std::bit_cast<uint32_t>(static_cast<float>(value)));
    RC_ASSERT(encode(kF64, value) == std::bit_cast<uint64_t>(value));
    RC_ASSERT(encodeScaled(kF32, false, bits, 0) == std::bit_cast<uint32_t>(static_cast<float>(bits)));
    RC_ASSERT(encodeScaled(kF64, false, bits, 0) == std::bit_cast<uint64_t>(static_cast<double>(bits)));
  }));
}

/// Every sign and exponent, with fractions on and beside the ties of each format.
template <class Visit>
void forEachSample(Visit visit) {
  for (uint32_t top = 0; top < 512; ++top) {
    for (const uint32_t fraction : {0x0U, 0x1000U, 0x3000U, 0x8000U, 0x18000U, 0x80000U, 0x180000U, 0x300000U,
                                    0x400000U, 0x680000U, 0x7F8000U, 0x7FF000U}) {
      for (const uint32_t step : {0U, 1U, ~0U}) {
        const auto value = std::bit_cast<float>((top << 23 | fraction) + step);
        if (!std::isnan(value)) visit(value);
      }
    }
  }
}

template <const FloatFormat& kFormat>
void expectNarrowIsEncode() {
  forEachSample([](float value) {
    for (const Rounding rounding : kRoundings) {
      for (const Overflow overflow : {Overflow::Ieee, Overflow::Saturate}) {
        ASSERT_EQ(narrow<kFormat>(value, rounding, overflow), encode(kFormat, value, rounding, overflow))
            << value;
      }
    }
  });
}

TEST(FastPaths, NarrowAsEncodeDoes) {
  expectNarrowIsEncode<kF16>();
  expectNarrowIsEncode<kBF16>();
  expectNarrowIsEncode<kTF32>();
  expectNarrowIsEncode<kE4M3>();
  expectNarrowIsEncode<kE5M2>();
}

TEST(FastPaths, ConvertHalvesAsEncodeAndDecodeDo) {
  forEachSample([](float value) {
    ASSERT_EQ(F16::nearest(value).bits, encode(kF16, value));
    ASSERT_EQ(BF16::nearest(value).bits, encode(kBF16, value));
    ASSERT_EQ(F16::nearest(value).value(), decode(kF16, encode(kF16, value)));
    ASSERT_EQ(BF16::nearest(value).value(), decode(kBF16, encode(kBF16, value)));
  });
  EXPECT_TRUE(std::isnan(BF16::nearest(std::bit_cast<float>(0x7F800001U)).value()));
}

}  // namespace
}  // namespace tilegauge::numeric
