#include "isa/ptx/kernel/printf.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>

namespace tilegauge::ptx {
namespace {

constexpr uint64_t kFormat = 256;
constexpr uint64_t kWord = 512;

/// The values are laid out as a compiler lays out `vprintf`'s.
template <typename... Values>
std::string print(const char* format, Values... values) {
  std::array<char, 1024> memory = {};
  std::memcpy(&memory[kFormat], format, std::strlen(format) + 1);
  std::memcpy(&memory[kWord], "word", 5);
  [[maybe_unused]] size_t at = 0;
  ((at = (at + sizeof values - 1) / sizeof values * sizeof values,
    std::memcpy(&memory[at], &values, sizeof values), at += sizeof values),
   ...);
  return formatPrintf(kFormat, 0, [&](uint64_t address) { return memory.at(address); }).text;
}

TEST(Printf, AlignsEachArgument) {
  EXPECT_EQ(print("%d %.2f %u %lld", -1, 0.125, 7, int64_t{1} << 40), "-1 0.12 7 1099511627776");
}

TEST(Printf, TakesFlagsWidthsAndPrecisions) {
  EXPECT_EQ(print("[%-4d|%04x|%+.1e|%*d|%hhd]", 5, 255, 1500.0, 3, 9, 257), "[5   |00ff|+1.5e+03|  9|1]");
  EXPECT_EQ(print("%c%6s %.2s %s %p", 'a' + 0, kWord, kWord, uint64_t{0}, kWord), "a  word wo (null) 0x200");
}

TEST(Printf, LeavesWhatIsNoConversionAsText) { EXPECT_EQ(print("100%% %n %"), "100% %n %"); }

}  // namespace
}  // namespace tilegauge::ptx
