#pragma once

#include <rapidcheck.h>

#include <numeric>

#include "rig.h"

namespace tilegauge::aie {

inline constexpr TileId kShim{0, 0};
inline constexpr TileId kMemory{0, 1};
inline constexpr TileId kCore{0, 2};
inline const ChannelId kIn = Rig::sender(kShim);
inline const ChannelId kOut = Rig::receiver(kShim);

inline int64_t upTo(int64_t most, int64_t least = 1) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

inline Spec anyTiming() {
  static const Spec usual = npu1();
  Spec spec = usual;
  spec.stream = {.bytesPerCycle = 1.0 * upTo(16), .hopCycles = 1UL * upTo(20, 0), .bufferWords = upTo(16, 0)};
  spec.dma.descriptorCycles = upTo(100);
  spec.lockCycles = upTo(50);
  spec.dram = {1.0 * upTo(40),     1.0 * upTo(500, 0), 0, 1.0 * upTo(500, 0), 1UL * upTo(2000, 0),
               1UL * upTo(500, 0), 1UL * upTo(500, 0)};
  spec.controller = {1UL * upTo(200), 1, 1, 1UL * upTo(3000), 1UL * upTo(200)};
  spec.launchNs = upTo(1000, 0);
  return spec;
}

/// A memory tile cuts the input anew and broadcasts it. Core c adds c + 1, into "y<c>".
struct Fanout {
  Fanout() : cores(upTo(3)) {
    const int64_t large = upTo(40);
    const int64_t small = upTo(40);
    words = std::lcm(large, small) * upTo(3);
    const size_t x = rig.input("x", words);
    const Rig::Pool staged = rig.pool(kMemory, large, upTo(3));
    const std::optional<int64_t> packetId = upTo(2) == 1 ? std::optional(upTo(31)) : std::nullopt;
    rig.flow(kIn, {Rig::receiver(kMemory)});
    rig.ring(Rig::receiver(kMemory), staged);
    rig.ring(Rig::sender(kMemory), staged, packetId);
    std::vector<ChannelId> listeners;
    for (int32_t c = 0; c < cores; ++c) {
      const TileId tile = {c, 2};
      const Rig::Pool from = rig.pool(tile, small, upTo(3));
      const Rig::Pool to = rig.pool(tile, small, upTo(2));
      listeners.push_back(Rig::receiver(tile));
      rig.ring(Rig::receiver(tile), from);
      rig.adder(tile, from, to, c + 1, upTo(300));
      rig.ring(Rig::sender(tile), to);
      rig.flow(Rig::sender(tile), {Rig::receiver({c, 0})});
      rig.start(Rig::receiver({c, 0}), rig.output("y" + std::to_string(c), words), 0, words);
    }
    rig.flow(Rig::sender(kMemory), listeners, packetId);
    const int64_t cut = upTo(words);
    rig.start(kIn, x, 0, cut);
    if (cut < words) rig.start(kIn, x, cut, words - cut);
    for (int32_t c = 0; c < cores; ++c) rig.await(Rig::receiver({c, 0}));
  }

  Rig rig;
  int32_t cores;
  int64_t words = 0;
};

inline sim::Cycle sumOf(const std::vector<sim::Stall>& stalls) {
  return std::accumulate(stalls.begin(), stalls.end(), sim::Cycle{0},
                         [](sim::Cycle sum, const sim::Stall& stall) { return sum + stall.cycles; });
}

/// From the shim through one core, which adds 1, and back.
inline Rig throughACore(int64_t objectWords, int64_t depth = 2) {
  Rig rig;
  const Rig::Pool from = rig.pool(kCore, objectWords, depth);
  const Rig::Pool to = rig.pool(kCore, objectWords, depth);
  rig.flow(kIn, {Rig::receiver(kCore)});
  rig.ring(Rig::receiver(kCore), from);
  rig.adder(kCore, from, to, 1, 10);
  rig.ring(Rig::sender(kCore), to);
  rig.flow(Rig::sender(kCore), {kOut});
  return rig;
}

}  // namespace tilegauge::aie
