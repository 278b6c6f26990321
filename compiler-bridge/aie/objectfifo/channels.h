#pragma once

#include <map>
#include <set>

#include "compiler-bridge/aie/objectfifo/fifo.h"

namespace tilegauge::compiler::objectfifo {

/// Hands out the DMA channels that a design's tasks and flows leave free. Throws Refusal when there is none.
class Channels {
 public:
  Channels(const aie::Spec& spec, const aie::Design& design);

  /// The channel that the end asks for, or else the first free one that reaches all of `memories`.
  aie::ChannelId take(const Fifo& fifo, size_t end, const std::set<aie::TileId>& memories);

 private:
  const aie::Spec& spec_;
  const std::map<aie::TileId, Location>& tiles_;
  std::map<aie::ChannelId, aie::ChannelName> users_;
};

}  // namespace tilegauge::compiler::objectfifo
