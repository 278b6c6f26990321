#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "isa/aie/descriptor.h"
#include "isa/aie/tile.h"

// The static rules of one descriptor.
namespace tilegauge::aie {

inline constexpr std::string_view kDimensionsRule = "aie.dma-dimensions";
inline constexpr std::string_view kRangeRule = "aie.dma-range";
inline constexpr std::string_view kAlignmentRule = "aie.dma-alignment";
inline constexpr std::string_view kBoundsRule = "out-of-bounds";
inline constexpr std::string_view kInvalidRule = "invalid-ir";

/// The first rule that a descriptor breaks.
struct Violation {
  std::string_view rule;
  std::string message;
};

/// The DMA that is to run a descriptor.
struct DmaSite {
  TileKind kind = TileKind::Shim;
  Direction direction = Direction::MM2S;
  int64_t maxBurstBytes = 256;
};

/// The fields of a descriptor as it is written: no dimension is merged, split or dropped. The address counts
/// from the start of its buffer, and the lock ids and `next` are left to the caller.
std::variant<BufferDescriptor, Violation> encode(const Descriptor& descriptor, const DmaSite& site);

/// Holds each field against its limit, but for the address, the lock ids and `next`.
std::optional<Violation> checkFields(const BufferDescriptor& fields, const DmaSite& site);

/// Whether the first `runs` runs stay inside the buffer. `fields` is what `encode` gave.
std::optional<Violation> checkBounds(const Descriptor& descriptor, const BufferDescriptor& fields,
                                     int64_t runs, std::string_view bufferName, int64_t bufferBytes);

/// For a descriptor that `encode` refuses and that a task runs `runs` times: another way to write it that
/// visits the same addresses, as a clause for the message. Empty if there is none.
std::string suggestionFor(const Descriptor& descriptor, const DmaSite& site, int64_t runs);

}  // namespace tilegauge::aie
