#include "models/gpu/engine/timing/memory_system.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

#include "tests/models/gpu/spec/kernels.h"

namespace tilegauge::gpu {
namespace {

TEST(Bandwidth, AnIdleBusCostsNothingAndABusyOneQueues) {
  Bandwidth bus(2);
  EXPECT_EQ(bus.book(1600, 2), 1600);
  EXPECT_EQ(bus.book(1600, 1), 1601);
  EXPECT_EQ(bus.book(1600, 197), 1699);
  EXPECT_EQ(bus.book(1650, 1), 1700);
}

TEST(Bandwidth, AnSmThatRanAheadDoesNotDelayOneThatIsBehind) {
  Bandwidth bus(2);
  bus.book(5000, 1000);
  EXPECT_EQ(bus.book(100, 1), 100);
}

RC_GTEST_PROP(Bandwidth, NoOrderOfRequestsBeatsTheRate, ()) {
  const double rate = *rc::gen::element(0.01, 0.7, 3.0, 50.5);
  Bandwidth bus(rate);
  std::vector<Cycle> done;
  for (Cycle at : *rc::gen::container<std::vector<Cycle>>(300, rc::gen::inRange<Cycle>(0, 200))) {
    done.push_back(bus.book(at, 4));
    RC_ASSERT(done.back() >= at);
  }
  std::ranges::sort(done);
  for (size_t i = 0; i < done.size(); ++i)
    RC_ASSERT(4.0 * static_cast<double>(i) <= rate * static_cast<double>(done[i] + 1));
  RC_ASSERT(static_cast<double>(done.back()) <= 200 + 1200 / rate);
}

TEST(Cache, HoldsItsCapacityAndSparesWhatWasUsed) {
  Cache cache;
  cache.reset(1000 * kLineBytes);
  uint32_t writeBacks = 0;
  for (uint64_t line = 0; line < 1000; ++line) cache.obtain(line << 20, writeBacks).dirty = 0b0111;
  cache.obtain(0, writeBacks);
  EXPECT_EQ(writeBacks, 0);
  cache.obtain(1, writeBacks);
  EXPECT_EQ(writeBacks, 3);
  for (uint64_t line = 0; line < 1000; ++line) EXPECT_EQ(cache.find(line << 20) == nullptr, line == 1);
}

class Memory : public testing::Test {
 protected:
  Memory() {
    spec.dramBusBits = 1 << 20;
    spec.l2Partitions = 1;
  }

  Spec spec = test::specOf("a100");
  const Cycle dram = spec.cyclesOf(spec.dramLatencyNs);
};

TEST_F(Memory, AHitOnALineInFlightWaitsForIt) {
  MemorySystem memory(spec);
  EXPECT_EQ(memory.read(0, {7, 0xF}, 1000), Ready(1000 + dram + spec.l2Latency, Reason::DramLatency));
  EXPECT_EQ(memory.read(1, {7, 0xF}, 1000 + dram - 1).at(), 1000 + dram + spec.l2Latency);
  EXPECT_EQ(memory.read(1, {7, 0xF}, 1000 + dram + 1),
            Ready(1001 + dram + spec.l2Latency, Reason::L2Latency));
  EXPECT_EQ(memory.read(2, {7, 0xF}, 100).at(), 100 + dram + spec.l2Latency);
  EXPECT_EQ(memory.takeTraffic().dramReads, 4);
}

TEST_F(Memory, LatencyGrowsWithLoadAndMixedTrafficCostsTime) {
  spec.dramBusBits = 64;
  spec.l2Kib = 1;
  const double cyclesPerLine = kLineBytes / (spec.dramBytesPerCycle() * spec.dramEfficiency);
  MemorySystem memory(spec);
  uint64_t line = 0;
  const auto stream = [&](bool writes, Cycle at) {
    Cycle done = 0;
    for (int i = 0; i < 10000; ++i) {
      done = (writes && i % 2 == 0 ? memory.write(0, {++line, 0xF}, at) : memory.read(0, {++line, 0xF}, at))
                 .at();
    }
    return done - at;
  };

  stream(false, 0);
  const auto halfLoad = static_cast<Cycle>(20000 * cyclesPerLine);
  memory.observe(halfLoad);
  EXPECT_NEAR(memory.read(0, {++line, 1}, halfLoad).at() - halfLoad - spec.l2Latency,
              spec.cyclesOf(spec.dramLatencyNs + spec.dramLoadedLatencyNs / 8), 8);

  stream(true, 2 * halfLoad);
  memory.observe(4 * halfLoad);
  EXPECT_NEAR(static_cast<double>(stream(true, 4 * halfLoad)) / (10000 * cyclesPerLine),
              1 + spec.dramTurnaround, 0.01);
}

TEST_F(Memory, AMissFetchesWholeBursts) {
  spec.dramBurstSectors = 2;
  MemorySystem memory(spec);
  memory.read(0, {1, 0b0100}, 0);
  memory.read(0, {1, 0b1000}, 0);
  EXPECT_EQ(memory.takeTraffic().dramReads, 2);
  memory.read(0, {2, 0b0110}, 0);
  EXPECT_EQ(memory.takeTraffic().dramReads, 4);
}

TEST_F(Memory, StoresReachDramOnlyWhenEvicted) {
  spec.l2Kib = 1;
  MemorySystem memory(spec);
  for (uint64_t line = 0; line < 8; ++line) memory.write(0, {line, 0xF}, 0);
  EXPECT_EQ(memory.takeTraffic().dramWrites, 0);
  memory.write(0, {8, 0xF}, 0);
  EXPECT_EQ(memory.read(0, {8, 0xF}, 1000).at(), 1000 + spec.l2Latency);
  EXPECT_EQ(memory.takeTraffic().dramWrites, 4);
}

TEST_F(Memory, TheFarPartitionIsCrossedOnce) {
  spec.l2Partitions = 2;
  MemorySystem memory(spec);
  memory.write(0, {5, 1}, 0);
  const std::set<Cycle> first = {memory.read(0, {5, 1}, 1000).at() - 1000,
                                 memory.read(1, {5, 1}, 1000).at() - 1000};
  EXPECT_THAT(first, testing::ElementsAre(spec.l2Latency, spec.l2Latency + spec.l2FarLatency));
  for (uint32_t sm : {0, 1}) EXPECT_EQ(memory.read(sm, {5, 1}, 2000).at(), 2000 + spec.l2Latency);
}

TEST_F(Memory, AtomicsOnOneLineTakeTurns) {
  spec.l2AtomicInterval = 3;
  MemorySystem memory(spec);
  for (uint64_t line : {1, 2}) memory.write(0, {line, 1}, 0);
  EXPECT_EQ(memory.update(0, {1, 1}, 32, 1000).at(), 1000 + 96 + spec.l2Latency);
  EXPECT_EQ(memory.update(1, {1, 1}, 1, 1000), Ready(1000 + 96 + spec.l2Latency, Reason::Atomic));
  EXPECT_EQ(memory.update(1, {2, 1}, 1, 1000).at(), 1000 + spec.l2Latency);
}

}  // namespace
}  // namespace tilegauge::gpu
