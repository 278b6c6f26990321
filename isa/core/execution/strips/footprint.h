#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/core/execution/strips/strip.h"
#include "isa/core/execution/touch_log.h"

namespace tilegauge::core {

/// Where one access lies in each trip of a strip.
class Footprint {
 public:
  /// False unless it plainly stays inside its view and its memory.
  bool locate(const StripPlan::Access& access, const Strip& strip, std::span<const Memory> memories);
  /// The elements of the first `trips`. False if one that counts has a mark.
  bool load(uint64_t* to, size_t trips);
  /// Whether a load has found no marks but those that this store will have cleared a trip before.
  bool isDefinedAfter(const Footprint& store) const;

  /// Whether a store may be put off until after the strip, as far as this other access goes.
  bool canIgnore(const Footprint& store) const;
  /// Where accesses visit a byte in different trips, the one of the later trip has the higher rank.
  int64_t rank() const;
  /// `trips` if none of the first so many takes part.
  size_t firstTrip(size_t trips) const;
  uint64_t memory() const { return number_; }

  /// Logs it on a trail that is open on its memory, and makes the stores.
  void commit(TouchLog::Trail& trail, const Strip& strip) const;
  /// The same for an update whose trips meet.
  void update(const Footprint& load, TouchLog::Trail& trail, const Strip& strip) const;

 private:
  bool locateStrided(const Strip& strip);
  bool locateEach(const Strip& strip);
  template <typename T>
  bool loadAs(uint64_t* to, size_t trips) const;
  template <typename T>
  void commitAs(TouchLog::Trail& trail, const Strip& strip) const;
  /// Calls `visit` with each trip that takes part, and its address.
  template <typename Visit>
  void forEachTrip(size_t first, size_t trips, Visit visit) const;

  int64_t addressIn(size_t trip) const {
    return isStrided_ ? first_ + static_cast<int64_t>(trip) * stride_ : addresses_[trip];
  }
  /// Memories may share bytes.
  int64_t onHost(int64_t at) const { return reinterpret_cast<int64_t>(memory_.bytes) + at; }

  const StripPlan::Access* access_ = nullptr;
  const uint64_t* mask_ = nullptr;
  uint64_t number_ = 0;
  Memory memory_;
  /// All in bytes. Each trip has an address from `begin_` up to `end_`, even one that takes no part.
  int64_t begin_ = 0;
  int64_t end_ = 0;
  bool isStrided_ = false;
  bool isDefined_ = false;
  int64_t first_ = 0;
  int64_t stride_ = 0;
  std::array<int64_t, StripPlan::kTrips> addresses_{};
};

}  // namespace tilegauge::core
