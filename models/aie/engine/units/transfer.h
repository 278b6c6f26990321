#pragma once

#include "isa/aie/walk.h"
#include "models/aie/engine/units/setting.h"

namespace tilegauge::aie {

/// A descriptor in its slot, with all that does not change from one run of it to the next.
struct LoadedSlot {
  LoadedSlot() = default;
  LoadedSlot(const Setting& setting, TileId tile, const Slot& written);

  /// Null if nothing was written there.
  const Slot* slot = nullptr;
  /// Null for a host buffer that is not bound.
  Region* region = nullptr;
  /// What iteration 0 touches, and what any may.
  ByteRange span;
  ByteRange bounds;
  /// It touches all of its span.
  bool isDense = false;
  bool isContiguous = false;
  double dramCyclesPerWord = 0;
  int64_t iteration = 0;
};

/// Moves the data of one run of a descriptor, in as many parcels as the stream makes of it.
class Transfer {
 public:
  Transfer(const Setting& setting, const Unit& channel) : setting_(setting), channel_(channel) {}

  void start(const LoadedSlot& loaded);
  const LoadedSlot& loaded() const { return loaded_; }

  /// Both throw a Fault for words that are out of bounds.
  Parcel read(int64_t words, Cargo& cargo);
  void write(const Parcel& parcel);

 private:
  /// `data` is given each range of bytes, and `padding` each count of words.
  template <typename Data, typename Padding>
  void advance(int64_t words, const Data& data, const Padding& padding);
  /// The quick ways, for words that have no marks and whose runs no check looks at one by one.
  void gather(int64_t words, std::byte* to);
  void scatter(int64_t words, const std::byte* from);
  /// Returns the end of the padding.
  std::byte* pad(std::byte* to, int64_t words) const;
  bool looksClean(int64_t words) const;
  void checkBounds(int64_t words) const;
  /// Both tell the tracer of the words that are about to move.
  void traceRead(int64_t words, std::vector<uint32_t>& steps) const;
  void traceWrite(const Parcel& parcel) const;
  Tracer::Deed deed(Tracer::Kind kind) const;
  /// A tile's descriptor may have thousands of tiny runs that together cover its buffer.
  bool isLoggedWhole() const { return loaded_.isDense && !loaded_.isContiguous && !loaded_.region->isHost; }

  const Setting& setting_;
  const Unit& channel_;
  LoadedSlot loaded_;
  ByteRange span_;
  bool isSuspect_ = false;
  /// Kept only with values, or if it is suspect.
  Walk walk_;
};

}  // namespace tilegauge::aie
