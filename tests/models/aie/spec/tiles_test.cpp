#include <rapidcheck/gtest.h>

#include "models/aie/spec/memory_map.h"
#include "tests/models/aie/spec/designs.h"

namespace tilegauge::aie::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

std::vector<int64_t> addressesOf(const Sketch& sketch) {
  std::vector<int64_t> addresses;
  for (const TileBuffer& buffer : sketch.configured().design.buffers) addresses.push_back(*buffer.address);
  return addresses;
}

TEST(Buffers, GoToTheBanksInTurnTheLargestFirst) {
  Sketch sketch;
  sketch.core(kCore);
  for (const int64_t bytes : {8, 100, 8, 8, 8}) sketch.buffer(kCore, bytes);
  EXPECT_THAT(addressesOf(sketch), ElementsAre(16384, 1024, 32768, 49152, 1152));
  sketch.design.buffers[4].bank = 1;
  EXPECT_EQ(addressesOf(sketch)[4], 16384);
  sketch.design.buffers[4].bank = 4;
  EXPECT_THAT(sketch.findings(), isOnly("6 aie.resource", "banks 0 to 3"));
}

TEST(Buffers, ShareTheMemoryWithTheStack) {
  Sketch sketch;
  sketch.buffer(kCore, 32768);
  sketch.buffer(kCore, 32768);
  EXPECT_THAT(sketch.findings(), IsEmpty());
  sketch.core(kCore);
  EXPECT_THAT(sketch.findings(),
              ElementsAre("1 out-of-memory: core tile (0, 2) needs 66560 bytes where it has "
                          "65536: b0 32768, b1 32768, the stack 1024"));
  sketch.buffer({1, 2}, 66560);
  EXPECT_THAT(sketch.findings(), isOnly("1 out-of-memory", "core tile (0, 2), like 1 more, needs"));
}

TEST(Buffers, KeepTheirGivenAddresses) {
  Sketch sketch;
  sketch.buffer(kCore, 1024, 30000);
  sketch.buffer(kCore, 34000);
  EXPECT_THAT(addressesOf(sketch), ElementsAre(30000, 31024));
  sketch.design.buffers[1].type.shape = {35000};
  EXPECT_THAT(sketch.findings(), isOnly("2 out-of-memory", "the largest has 34512 bytes"));
  sketch.design.buffers[1].address = 0;
  EXPECT_THAT(sketch.findings(), isOnly("1 out-of-memory", "where b1 goes on to byte 34999"));
  sketch.design.buffers[1].address = 32768;
  EXPECT_THAT(sketch.findings(), isOnly("2 out-of-memory", "which has 65536"));
}

TEST(Buffers, FillGapsThatFirstFitWouldStrand) {
  Sketch sketch;
  sketch.buffer(kCore, 5536, 36000);
  for (const int64_t bytes : {24000, 18000, 18000}) sketch.buffer(kCore, bytes);
  EXPECT_THAT(addressesOf(sketch), ElementsAre(36000, 41536, 0, 18000));
}

RC_GTEST_PROP(AnyBuffers, ArePlacedApartExactlyIfTheirSumFits, ()) {
  Sketch sketch;
  int64_t total = sketch.core(kCore).stackBytes;
  for (int i = *rc::gen::resize(100, rc::gen::inRange(1, 12)); i > 0; --i) {
    const int64_t bytes = 4 * *rc::gen::resize(100, rc::gen::inRange(1, 5000));
    sketch.design.buffers[sketch.buffer(kCore, bytes)].bank =
        *rc::gen::element<std::optional<int64_t>>(std::nullopt, 0, 3);
    total += bytes;
  }
  const Configuration configuration = sketch.configured();
  RC_ASSERT(configuration.verdict.hasError() == (total > 65536));
  if (total > 65536) return;
  const auto tiles = memoryMapOf(configuration.design);
  int64_t end = 0;
  for (const Placement& placement : tiles.at(kCore)) {
    RC_ASSERT(placement.address >= end);
    end = placement.address + placement.bytes;
  }
  RC_ASSERT(end <= 65536);
}

TEST(Locks, TakeTheIdsThatAreLeft) {
  Sketch sketch;
  sketch.lock(kCore);
  sketch.lock(kCore, 0);
  EXPECT_EQ(sketch.configured().design.locks[0].id, 1);
  for (int i = 2; i < 18; ++i) sketch.lock(kCore);
  EXPECT_THAT(sketch.findings(), isOnly("17 aie.resource", "needs 18 locks where it has 16"));
}

TEST(Locks, HaveIdsOfTheirOwn) {
  Sketch sketch;
  sketch.lock(kMemory, 63);
  sketch.lock(kMemory, 63);
  EXPECT_THAT(sketch.findings(), isOnly("2 aie.resource", "two locks of memory tile (0, 1) have id 63"));
  sketch.design.locks[1].id = 64;
  EXPECT_THAT(sketch.findings(), isOnly("2 aie.resource", "locks 0 to 63"));
}

TEST(Tiles, MustExist) {
  Sketch sketch;
  sketch.buffer({4, 2}, 4);
  EXPECT_THAT(sketch.findings(), isOnly("1 aie.resource", "npu1 has columns 0 to 3 and rows 0 to 5"));
  EXPECT_THAT(sketch.findings("npu2"), IsEmpty());
}

TEST(Cores, DoNotReachEast) {
  Sketch sketch;
  const std::vector buffers = {sketch.buffer({0, 3}, 4), sketch.buffer({2, 3}, 4)};
  sketch.core({1, 3}).buffers = buffers;
  EXPECT_THAT(sketch.findings(), isOnly("2 aie.resource", "uses b1 on core tile (2, 3)"));
}

TEST(Cascades, GoEastOrSouthOnce) {
  Sketch sketch;
  sketch.design.cascades = {{{0, 3}, {1, 3}, sketch.next()}, {{1, 3}, {1, 2}, sketch.next()}};
  EXPECT_THAT(sketch.findings(), IsEmpty());
  sketch.design.cascades.push_back({{1, 4}, {1, 3}, sketch.next()});
  EXPECT_THAT(sketch.findings(), isOnly("3 aie.resource", "cascade input of tile (1, 3)"));
  sketch.design.cascades[2].to = {1, 5};
  EXPECT_THAT(sketch.findings(), isOnly("3 aie.resource", "to its east or south"));
}

TEST(StaticTasks, SplitAMemoryTilesDescriptorsByParity) {
  Sketch sketch;
  const size_t buffer = sketch.buffer(kMemory, 4);
  sketch.ring({kMemory, Direction::S2MM, 1}, buffer, 2);
  sketch.ring({kMemory, Direction::MM2S, 0}, buffer);
  const auto slots = sketch.configured().slots.at(kMemory);
  EXPECT_THAT(slots, ElementsAre(Key(0), Key(24), Key(25)));
  EXPECT_EQ(slots.at(25).fields.next, 24);
  sketch.ring({kMemory, Direction::MM2S, 2}, buffer, 24);
  EXPECT_THAT(sketch.findings(),
              isOnly("31 aie.resource", "24 for its even channels, and the design needs 25"));
}

TEST(StaticTasks, ReachTheNextMemoryTileOnFourChannels) {
  Sketch sketch;
  sketch.ring({kMemory, Direction::S2MM, 3}, sketch.buffer({1, 1}, 4, 64));
  sketch.design.descriptors[0].release = {.lock = sketch.lock({1, 1}, 5), .value = 1};
  const Slot slot = sketch.configured().slots.at(kMemory).at(24);
  EXPECT_EQ(slot.memory, (TileId{1, 1}));
  EXPECT_EQ(slot.word, 16);
  EXPECT_EQ(slot.fields.address, 2 * 131072 + 16);
  EXPECT_EQ(slot.fields.release->id, 128 + 5);
  sketch.design.descriptors[0].release.reset();
  sketch.design.tasks[0].channel.index = 4;
  EXPECT_THAT(sketch.findings(), isOnly("3 aie.resource", "uses b0 on memory tile (1, 1)"));
  sketch.design.tasks[0].channel.index = 6;
  EXPECT_THAT(sketch.findings(), isOnly("2 aie.resource", "channels 0 to 5"));
}

}  // namespace
}  // namespace tilegauge::aie::test
