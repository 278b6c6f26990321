#include "sim/access_history_packing.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tilegauge::sim {
namespace {

/// A multiple of a team's width, and of the two, three or four cells that one agent often takes.
constexpr size_t kPeriod = 96;
/// The code has a mask for this many words, and then those of them that were not foreseen.
constexpr size_t kGroup = 32;

/// Room for `count` words, with zeros before the first and up to a whole group after the last.
uint32_t* workspace(size_t width, size_t count) {
  thread_local std::vector<uint32_t> words;
  const size_t lead = (kPeriod + 1) * width;
  words.resize(std::max(words.size(), lead + count + kGroup));
  std::fill_n(words.begin(), lead, 0);
  std::fill_n(words.begin() + lead + count, kGroup, 0);
  return words.data() + lead;
}

}  // namespace

void packRecords(std::span<const std::byte> records, size_t recordBytes, std::vector<uint32_t>& code) {
  const size_t width = recordBytes / sizeof(uint32_t);
  const size_t count = records.size() / sizeof(uint32_t);
  uint32_t* words = workspace(width, count);
  std::memcpy(words, records.data(), records.size());
  for (size_t first = 0; first < count; first += kGroup) {
    const uint32_t* now = words + first;
    const uint32_t* neighbour = now - width;
    const uint32_t* earlier = now - kPeriod * width;
    const uint32_t* earlierNeighbour = earlier - width;
    const auto surprise = [&](size_t i) { return now[i] - neighbour[i] - earlier[i] + earlierNeighbour[i]; };
    uint32_t mask = 0;
    for (uint32_t i = 0; i < kGroup; ++i) mask |= surprise(i) != 0 ? 1U << i : 0;
    code.push_back(mask);
    for (; mask != 0; mask &= mask - 1) code.push_back(surprise(std::countr_zero(mask)));
  }
}

const uint32_t* unpackRecords(const uint32_t* code, size_t recordBytes, std::span<std::byte> records) {
  const size_t width = recordBytes / sizeof(uint32_t);
  const size_t count = records.size() / sizeof(uint32_t);
  uint32_t* words = workspace(width, count);
  for (size_t first = 0; first < count; first += kGroup) {
    std::memcpy(words + first, words + first - kPeriod * width, kGroup * sizeof(uint32_t));
    for (uint32_t mask = *code++; mask != 0; mask &= mask - 1)
      words[first + std::countr_zero(mask)] += *code++;
  }
  for (size_t field = 0; field < width; ++field) {
    uint32_t sum = 0;
    for (size_t i = field; i < count; i += width) words[i] = sum += words[i];
  }
  std::memcpy(records.data(), words, records.size());
  return code;
}

}  // namespace tilegauge::sim
