#pragma once

#include "isa/core/interpreter.h"
#include "models/aie/engine/units/setting.h"

namespace tilegauge::aie {

/// One direction of a core's stream port or cascade. It moves one value at a time.
class CorePort : public Terminal {
 public:
  CorePort(Unit& core, const Setting& setting, Stream& stream);
  CorePort(Unit& core, const Setting& setting, Sink& sink);

  /// Offers the value of a Put or a Get. The core is poked when `offer` is empty again.
  void start(const core::Request& request, const Location& location);
  std::optional<Wait> wait() const;
  bool isConnected() const { return stream_ != nullptr ? stream_->isRouted() : !sink_->feeders.empty(); }

 private:
  Parcel give(int64_t words, Cargo& cargo) override;
  void take(const Parcel& parcel) override;
  void finish() override { setting_.scheduler.poke(unit); }
  /// The part of the value that the next words stand for. A cascade's may be narrower than they are.
  ByteRange next(int64_t words) const;

  const Setting& setting_;
  /// One of the two is null.
  Stream* stream_ = nullptr;
  Sink* sink_ = nullptr;
  const core::Request* request_ = nullptr;
  int64_t words_ = 0;
};

}  // namespace tilegauge::aie
