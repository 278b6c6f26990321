#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/aie/buffer_descriptor.h"
#include "isa/aie/tile.h"
#include "models/aie/engine/fabric/unit.h"

namespace tilegauge::aie {

/// Words on their way through a stream.
struct Parcel {
  int64_t words = 0;
  /// Null without values.
  const std::byte* bytes = nullptr;
  /// Null if all are defined.
  const uint8_t* marks = nullptr;
  /// For each byte, its last step in the `Tracer`. Null unless an element is watched.
  const uint32_t* steps = nullptr;

  Parcel slice(int64_t from, int64_t count) const {
    const auto skip = [&](auto* start) { return start == nullptr ? nullptr : start + from * kWordBytes; };
    return {count, skip(bytes), skip(marks), skip(steps)};
  }
};

/// Storage for a parcel.
struct Cargo {
  std::vector<std::byte> bytes;
  std::vector<uint8_t> marks;
  std::vector<uint32_t> steps;
};

/// When words passed one end of a stream.
struct Passage {
  Cycle start = 0;
  /// When they would have been through if DRAM had kept up.
  Cycle due = 0;
  Cycle end = 0;
};

/// One end of a stream: a DMA channel, or a port of a core.
class Terminal {
 public:
  /// The words that it is ready to send or to receive next.
  struct Offer {
    int64_t words = 0;
    Cycle readyAt = 0;
    /// What each word takes of all of DRAM.
    double dramCycles = 0;
    std::optional<PacketHeader> header;
    bool endsPacket = false;
    const Location* location = nullptr;
  };

  explicit Terminal(Unit& owner) : unit(owner) {}
  virtual ~Terminal() = default;

  /// The next words of its offer, which may lie in `cargo`.
  virtual Parcel give(int64_t words, Cargo& cargo) = 0;
  virtual void take(const Parcel& parcel) = 0;

  /// Follows `give` or `take`. The time before the start is charged to `waited`.
  void pass(int64_t words, const Passage& passage, Reason waited) {
    unit.charge(waited, passage.start);
    unit.charge(Reason::Busy, passage.due);
    unit.drawBytes(words * kWordBytes);
    unit.charge(Reason::Dram, passage.end);
    wordsMoved += words;
    offer->words -= words;
    offer->readyAt = passage.end;
    if (offer->words > 0) return;
    offer.reset();
    finish();
  }

  Unit& unit;
  std::optional<Offer> offer;
  int64_t wordsMoved = 0;

 private:
  /// All of the offer has passed.
  virtual void finish() = 0;
};

}  // namespace tilegauge::aie
