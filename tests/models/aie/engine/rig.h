#pragma once

#include <string>
#include <vector>

#include "models/aie/engine/simulate.h"

namespace tilegauge::aie {

/// Builds a design of i32 buffers by hand, and runs it. Each part is on a line of its own.
class Rig {
 public:
  /// Buffers that one side fills and the other empties, in turn.
  struct Pool {
    std::vector<size_t> buffers;
    size_t free = 0;
    size_t full = 0;
    int64_t words = 0;
  };

  static ChannelId sender(TileId tile, int32_t index = 0) { return {tile, Direction::MM2S, index}; }
  static ChannelId receiver(TileId tile, int32_t index = 0) { return {tile, Direction::S2MM, index}; }

  /// An input counts 0, 1, 2, and an output starts unwritten.
  size_t input(const std::string& name, int64_t words);
  size_t output(const std::string& name, int64_t words);
  Pool pool(TileId tile, int64_t words, int64_t depth);
  /// A ring of descriptors that fills the pool or empties it, as the channel's direction says.
  void ring(const ChannelId& channel, const Pool& pool, std::optional<int64_t> packetId = {});
  void flow(const ChannelId& from, const std::vector<ChannelId>& to, std::optional<int64_t> packetId = {});
  /// A core that for ever adds `addend` to an object of one pool, into the other, in a kernel of `cycles`.
  void adder(TileId tile, const Pool& from, const Pool& to, int32_t addend, uint64_t cycles);

  /// Starts a task with a token.
  Descriptor& start(const ChannelId& channel, size_t host, const pattern::Strided& access);
  Descriptor& start(const ChannelId& channel, size_t host, int64_t offset, int64_t words) {
    return start(channel, host, {offset, {{words, 1}}});
  }
  /// Waits for the oldest task of the channel that has not been waited for.
  void await(const ChannelId& channel);

  Configuration configured(const Spec& spec) const;
  sim::Outcome run(const Spec& spec, bool hasValues = true) const {
    return runWith(spec, {.values = hasValues});
  }
  sim::Outcome runWith(const Spec& spec, const sim::Options& options) const;

  Design design = {.sequence = std::vector<sequence::Step>()};
  Buffers buffers;

 private:
  Location next() { return {"rig.mlir", ++line_, 1}; }
  size_t host(const std::string& name, Buffer buffer);

  uint32_t line_ = 0;
  size_t tasks_ = 0;
  std::map<ChannelId, std::vector<size_t>> unawaited_;
};

Spec npu1(const std::vector<std::string>& settings = {});
std::vector<int32_t> wordsOf(const sim::Outcome& outcome, const std::string& buffer);
/// Each finding as "rule: message".
std::vector<std::string> findingsOf(const sim::Outcome& outcome);
/// What the first call charged a unit for a reason, or for "busy".
sim::Cycle cyclesOf(const sim::Outcome& outcome, const ChannelId& channel, const std::string& reason);

}  // namespace tilegauge::aie
