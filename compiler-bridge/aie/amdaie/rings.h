#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler-bridge/aie/passes/ring.h"
#include "isa/pattern/addresses.h"
#include "models/aie/spec/spec.h"

// How circular DMAs become rings of descriptors. Patterns count elements of one object.
namespace tilegauge::compiler {

/// One descriptor of those that move an object. The numbers are those of the fifo's pairs of locks.
struct RingStep {
  pattern::Strided access;
  std::optional<size_t> acquire;
  std::optional<size_t> release;
};

/// The first descriptor acquires, and the last releases.
std::vector<RingStep> stepsOf(const amdaie::Ring& ring, size_t locks);

/// Cuts the single side of a join or a split so that it takes part i's lock before the part's first element,
/// and hands it on after the last. Empty unless it is one contiguous run, and the parts start and end apart.
std::optional<std::vector<RingStep>> cutAtParts(const amdaie::Ring& single,
                                                std::span<const pattern::Extent> parts);

/// A ring, or a connection's tasks, that needs a channel of some tile.
struct ChannelDemand {
  aie::Direction direction = aie::Direction::S2MM;
  int64_t descriptors = 0;
  /// Set beforehand if the program has chosen. Empty afterwards if none was left.
  std::optional<int32_t> channel;
};

/// Evens out the descriptors between the even and the odd channels of a memory tile, which each own half of
/// them. Returns whether all channels and descriptors fit.
bool assignChannels(std::span<ChannelDemand> demands, aie::TileKind kind, const aie::Spec& spec);

}  // namespace tilegauge::compiler
