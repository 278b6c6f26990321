#include "sim/access_history.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <random>

#include "sim/access_history_packing.h"

namespace tilegauge::sim {
namespace {

RC_GTEST_PROP(HistoryPacking, GivesBackAnyRecords, (std::vector<uint32_t> words)) {
  const auto width = *rc::gen::inRange<size_t>(1, 4);
  const auto repeats = *rc::gen::inRange<size_t>(1, 20);
  std::vector<uint32_t> records;
  for (size_t i = 0; i < repeats * width; ++i) records.insert(records.end(), words.begin(), words.end());
  RC_PRE(!records.empty());
  std::vector<uint32_t> code;
  packRecords(std::as_bytes(std::span(records)), 4 * width, code);
  std::vector<uint32_t> back(records.size());
  RC_ASSERT(unpackRecords(code.data(), 4 * width, std::as_writable_bytes(std::span(back))) ==
            &code.back() + 1);
  RC_ASSERT(back == records);
}

Viewpoint ownerOf(uint64_t byte) { return {Stamp(byte / 256, byte % 256, 1)}; }

TEST(AccessHistory, OfBytesTakesFarLessThanAStampEachAndForgetsNothing) {
  constexpr uint64_t kBytes = 4 << 20;
  AccessHistory history(kBytes);
  for (uint64_t at = 0; at < kBytes; at += 32) ASSERT_TRUE(history.writePlainly({at, 1, 32}, ownerOf(at), 7));
  EXPECT_LT(history.bytesInUse(), 3 * kBytes);

  EXPECT_EQ(history.lastWrite(5000).stamp, ownerOf(5000).self);
  for (uint64_t at = 1; at < kBytes; at += 99'991) {
    AccessHistory::ReadResult result;
    EXPECT_FALSE(history.checkRead(at, 1, ownerOf(at), result));
    ASSERT_TRUE(history.checkRead(at, 1, ownerOf(at - 1), result));
    EXPECT_EQ(result.racing.stamp, ownerOf(at).self);
    EXPECT_EQ(result.racing.site, 7);
  }
}

TEST(AccessHistory, ThatExpectsNoWritesKeepsNothingAndTellsOfOne) {
  AccessHistory history(4096);
  history.expectNoWrites();
  history.noteRead(0, 4, ownerOf(0).self, 0);
  EXPECT_EQ(history.bytesInUse(), 0);
  EXPECT_FALSE(history.wasWrittenUnexpectedly());
  AccessHistory::WriteResult result;
  history.write(0, 4, 15, ownerOf(1), 0, result);
  EXPECT_TRUE(history.wasWrittenUnexpectedly());
}

/// What one access of a word is told.
using Told = std::tuple<Stamp, uint32_t, Stamp, Stamp, uint32_t, bool>;

Told access(AccessHistory& history, uint64_t offset, bool reads, bool writes, const Viewpoint& view,
            uint32_t site) {
  AccessHistory::ReadResult read;
  AccessHistory::WriteResult written;
  if (reads) history.checkRead(offset, 4, view, read);
  if (writes) {
    history.write(offset, 4, 15, view, site, written);
  } else {
    history.noteRead(offset, 4, view.self, view.groupFloor);
  }
  return {read.racing.stamp,    read.racing.site,    read.handedOver.stamp,
          written.racing.stamp, written.racing.site, written.contestsReads};
}

// Mostly atomics, with a few plain accesses that show what the history holds.
RC_GTEST_PROP(AccessHistory, JoinsAtomicsAsTheGeneralWayDoes, (uint32_t seed)) {
  std::mt19937 random(seed);
  AccessHistory quick(64);
  AccessHistory general(64);
  std::array<uint32_t, 2> times = {1, 1};
  const Clock clock(Stamp(0, 0, 1).key(Reach::Team), 2);
  for (uint32_t site = 0; site < 40; ++site) {
    const uint32_t group = random() % 2;
    times[group] += random() % 4 == 0 ? 1 : 0;
    const bool isAtomic = random() % 5 != 0;
    const Reach scope = random() % 6 == 0 ? Reach::Group : Reach::All;
    const Viewpoint first = {Stamp(group, random() % 2 * 32, times[group], isAtomic ? scope : Reach::Agent),
                             times[group] & ~1U,
                             times[group],
                             {random() % 8 == 0 ? &clock : nullptr},
                             isAtomic && random() % 3 == 0};
    std::array<int32_t, 4> deltas = {};
    for (int32_t& delta : deltas) delta = random() % 6 * 4;
    const uint32_t altering = random() % 3 == 0 ? random() : 15;
    uint32_t left = 15;
    for (uint32_t agent = 0; agent < deltas.size(); ++agent) {
      Viewpoint view = first;
      view.self = first.self.plusAgents(agent);
      const bool writes = (altering >> agent & 1) != 0;
      const Told told = access(general, deltas[agent], isAtomic || !writes, writes, view, site);
      const uint32_t bit = 1U << agent;
      if (isAtomic && (left & bit) != 0)
        left = quick.joinAtomics({0, deltas.data(), 4, left, altering}, first, site);
      const Told quickly =
          (left & bit) == 0 ? Told() : access(quick, deltas[agent], isAtomic || !writes, writes, view, site);
      left &= ~bit;
      RC_ASSERT(quickly == told);
    }
  }
}

}  // namespace
}  // namespace tilegauge::sim
