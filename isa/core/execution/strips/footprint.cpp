#include "isa/core/execution/strips/footprint.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <type_traits>

namespace tilegauge::core {
namespace {

using Column = StripPlan::Column;
using Shape = StripPlan::Shape;

/// For sizes, strides and offsets: past any memory of a core, and far from overflow.
constexpr int64_t kLarge = int64_t{1} << 26;

constexpr auto kAllTrips = [] {
  std::array<uint64_t, StripPlan::kTrips> mask{};
  mask.fill(~uint64_t{0});
  return mask;
}();

/// Calls `add(index, size, bytes)` for the offset and each dimension, until it returns false.
template <typename Add>
bool forEachTerm(const StripPlan::Access& access, const Strip& strip, Add add) {
  for (const auto& dimension : access.dimensions) {
    const uint64_t size = *strip[dimension.size];
    const auto stride = static_cast<int64_t>(*strip[dimension.stride]);
    if (size > kLarge || stride > kLarge || stride < -kLarge ||
        !add(dimension.index, size, stride * access.bytes))
      return false;
  }
  return add(access.offset, kLarge, 1);
}

template <typename Visit>
auto withElement(uint32_t bytes, Visit visit) {
  switch (bytes) {
    case 1: return visit(int8_t{});
    case 2: return visit(int16_t{});
    case 4: return visit(int32_t{});
    default: return visit(int64_t{});
  }
}

template <typename T>
T elementAt(const void* base, int64_t at) {
  T element;
  std::memcpy(&element, static_cast<const std::byte*>(base) + at, sizeof(T));
  return element;
}

template <typename T>
void setElement(void* base, int64_t at, uint64_t value) {
  const auto element = static_cast<T>(value);
  std::memcpy(static_cast<std::byte*>(base) + at, &element, sizeof(T));
}

/// A memory and its tags, copied so that no store can change where they are.
template <typename T>
struct Target {
  Target(const Memory& memory, const TouchLog::Trail& trail)
      : memory(memory), tags(trail.tags), tag(uint64_t{0x0101010101010101} * trail.tag) {}

  void touch(int64_t at) const { setElement<T>(tags, at, tag); }
  void store(int64_t at, uint64_t value) const {
    touch(at);
    setElement<T>(memory.bytes, at, value);
    setElement<T>(memory.undefined, at, 0);
  }

  Memory memory;
  uint8_t* tags;
  uint64_t tag;
};

}  // namespace

bool Footprint::locate(const StripPlan::Access& access, const Strip& strip,
                       std::span<const Memory> memories) {
  access_ = &access;
  mask_ = access.mask ? strip[*access.mask] : nullptr;
  number_ = *strip[access.memory];
  if (number_ >= memories.size() || memories[number_].bytes == nullptr) return false;
  memory_ = memories[number_];
  const auto isInside = [&] { return begin_ >= 0 && static_cast<uint64_t>(end_) <= memory_.size; };
  isStrided_ = locateStrided(strip) && isInside();
  return isStrided_ || (locateEach(strip) && isInside());
}

bool Footprint::locateStrided(const Strip& strip) {
  int64_t first = 0;
  int64_t stride = 0;
  const size_t last = strip.trips - 1;
  const bool isStrided = forEachTerm(*access_, strip, [&](Column column, uint64_t size, int64_t bytes) {
    const uint64_t* index = strip[column];
    const uint64_t step = index[1] - index[0];
    if (index[0] >= size || index[1] >= size || index[0] + last * step >= size) return false;
    first += static_cast<int64_t>(index[0]) * bytes;
    stride += static_cast<int64_t>(step) * bytes;
    if (strip.shapeOf(column) != Shape::Varying) return true;
    uint64_t odd = 0;
    for (size_t trip = 1; trip < last; ++trip) odd |= (index[trip + 1] - index[trip]) ^ step;
    return odd == 0;
  });
  if (!isStrided) return false;
  const int64_t reach = static_cast<int64_t>(last) * stride;
  first_ = first;
  stride_ = stride;
  begin_ = first + std::min<int64_t>(reach, 0);
  end_ = first + std::max<int64_t>(reach, 0) + access_->bytes;
  return true;
}

bool Footprint::locateEach(const Strip& strip) {
  const size_t trips = strip.trips;
  int64_t* addresses = addresses_.data();
  std::fill_n(addresses, trips, 0);
  int64_t base = 0;
  bool varies = false;
  const uint64_t* mask = mask_ != nullptr ? mask_ : kAllTrips.data();
  const bool isInView = forEachTerm(*access_, strip, [&](Column column, uint64_t size, int64_t bytes) {
    const uint64_t* index = strip[column];
    if (strip.shapeOf(column) == Shape::Uniform) {
      base += index[0] < size ? static_cast<int64_t>(index[0]) * bytes : 0;
      return index[0] < size;
    }
    varies = true;
    const auto add = [=](auto indexIn) {
      uint64_t outside = 0;
      for (size_t trip = 0; trip < trips; ++trip) {
        const uint64_t counted = indexIn(trip) & mask[trip];
        outside |= counted | (size - 1 - counted);
        addresses[trip] += int64_t{static_cast<int32_t>(counted % kLarge)} * static_cast<int32_t>(bytes);
      }
      return static_cast<int64_t>(outside) >= 0;
    };
    if (strip.shapeOf(column) == Shape::Varying) return add([=](size_t trip) { return index[trip]; });
    return add([first = index[0], step = index[1] - index[0]](size_t trip) { return first + trip * step; });
  });
  // The mask of an access that does not vary may not be known yet.
  if (!isInView || !varies) return false;
  const size_t first = firstTrip(trips);
  begin_ = end_ = 0;
  if (first == trips) return true;
  const int64_t standIn = addresses[first];
  int64_t low = standIn;
  int64_t high = standIn;
  for (size_t trip = 0; trip < trips; ++trip) {
    const int64_t address = standIn + ((addresses[trip] - standIn) & static_cast<int64_t>(mask[trip]));
    addresses[trip] = base + address;
    low = std::min(low, address);
    high = std::max(high, address);
  }
  begin_ = base + low;
  end_ = base + high + access_->bytes;
  return true;
}

size_t Footprint::firstTrip(size_t trips) const {
  return mask_ == nullptr ? 0 : std::find(mask_, mask_ + trips, ~uint64_t{0}) - mask_;
}

template <typename T>
bool Footprint::loadAs(uint64_t* to, size_t trips) const {
  const Memory memory = memory_;
  const auto loadFrom = [&](auto addressIn) {
    std::make_unsigned_t<T> marks = 0;
    for (size_t trip = 0; trip < trips; ++trip) {
      const int64_t at = addressIn(static_cast<int64_t>(trip));
      to[trip] = int64_t{elementAt<T>(memory.bytes, at)};
      marks |= elementAt<decltype(marks)>(memory.undefined, at);
    }
    return marks == 0;
  };
  if (!isStrided_) return begin_ == end_ || loadFrom([&](int64_t trip) { return addresses_[trip]; });
  const int64_t first = first_;
  const int64_t stride = stride_;
  const bool isDefined = stride == sizeof(T)
                             ? loadFrom([=](int64_t trip) { return first + trip * int64_t{sizeof(T)}; })
                             : loadFrom([=](int64_t trip) { return first + trip * stride; });
  if (isDefined || mask_ == nullptr || trips == 1) return isDefined;
  for (size_t trip = 0; trip < trips; ++trip) {
    if (mask_[trip] != 0 && elementAt<T>(memory.undefined, addressIn(trip)) != 0) return false;
  }
  return true;
}

bool Footprint::load(uint64_t* to, size_t trips) {
  return isDefined_ = withElement(access_->bytes, [&]<typename T>(T) { return loadAs<T>(to, trips); });
}

bool Footprint::isDefinedAfter(const Footprint& store) const {
  const bool follows = isStrided_ && store.isStrided_ && store.mask_ == nullptr && stride_ != 0 &&
                       store.stride_ == stride_ && store.first_ == first_ + stride_;
  return isDefined_ || (follows && std::ranges::all_of(std::span(memory_.undefined + first_, access_->bytes),
                                                       std::logical_not()));
}

bool Footprint::canIgnore(const Footprint& store) const {
  if (onHost(end_) <= store.onHost(store.begin_) || store.onHost(store.end_) <= onHost(begin_)) return true;
  const bool isOfGroup = access_->group == store.access_->group;
  // An update may read its memory again while the stores are made.
  if (access_->isUpdated && access_->memory != store.access_->memory) return false;
  const int64_t bytes = access_->bytes;
  if (!isStrided_ || !store.isStrided_ || stride_ != store.stride_ || bytes != store.access_->bytes)
    return false;
  const bool isStore = access_->stored.has_value();
  // Of the stores to a fixed address, the last in the program must be the last to happen.
  if (stride_ == 0)
    return isOfGroup && (isStore ? !std::max(access_, store.access_)->mask : access_->isCarried);
  const int64_t distance = store.onHost(store.first_) - onHost(first_);
  if ((distance & (bytes - 1)) != 0) return false;
  if (isStore || isOfGroup || distance % stride_ != 0) return true;
  // A load must come to each element before the store does.
  return distance == 0 ? access_ < store.access_ : (distance < 0) == (stride_ > 0);
}

int64_t Footprint::rank() const {
  if (!isStrided_ || stride_ == 0) return std::numeric_limits<int64_t>::max();
  return stride_ > 0 ? -onHost(first_) : onHost(first_);
}

template <typename Visit>
void Footprint::forEachTrip(size_t first, size_t trips, Visit visit) const {
  const auto visitAll = [&](auto addressIn) {
    const uint64_t* mask = mask_;
    if (mask == nullptr) {
      for (size_t trip = first; trip < trips; ++trip) visit(trip, addressIn(trip));
      return;
    }
    // Listed without a branch, which the host could not predict.
    std::array<uint8_t, StripPlan::kTrips> taking;
    size_t count = 0;
    for (size_t trip = 0; trip < trips; count += mask[trip++] & 1) taking[count] = trip;
    for (const size_t trip : std::span(taking).first(count)) visit(trip, addressIn(trip));
  };
  if (isStrided_) {
    visitAll([start = first_, stride = stride_](int64_t trip) { return start + trip * stride; });
  } else {
    visitAll([addresses = addresses_.data()](int64_t trip) { return addresses[trip]; });
  }
}

template <typename T>
void Footprint::commitAs(TouchLog::Trail& trail, const Strip& strip) const {
  const Memory memory = memory_;
  const size_t trips = strip.trips;
  const uint64_t* stored = access_->stored ? strip[*access_->stored] : nullptr;
  if (isStrided_ && mask_ == nullptr && stride_ == sizeof(T)) {
    trail.touch(first_, trips * sizeof(T));
    if (stored == nullptr) return;
    std::memset(memory.undefined + first_, 0, trips * sizeof(T));
    std::byte* bytes = memory.bytes + first_;
    for (size_t trip = 0; trip < trips; ++trip) setElement<T>(bytes, trip * sizeof(T), stored[trip]);
    return;
  }
  trail.widen(begin_, end_);
  const size_t first = isStrided_ && stride_ == 0 ? trips - 1 : 0;
  const Target<T> target(memory, trail);
  if (stored == nullptr) return forEachTrip(first, trips, [=](size_t, int64_t at) { target.touch(at); });
  forEachTrip(first, trips, [=](size_t trip, int64_t at) { target.store(at, stored[trip]); });
}

void Footprint::update(const Footprint& load, TouchLog::Trail& trail, const Strip& strip) const {
  trail.widen(begin_, end_);
  const Turns turns(access_->update.value().tasks, strip);
  uint64_t* element = strip[load.access_->contents];
  const uint64_t* stored = strip[access_->stored.value()];
  withElement(access_->bytes, [&]<typename T>(T) {
    forEachTrip(0, strip.trips,
                [&, element, stored, target = Target<T>(memory_, trail)](size_t trip, int64_t at) {
                  element[trip] = int64_t{elementAt<T>(target.memory.bytes, load.addressIn(trip))};
                  turns.take(trip);
                  target.store(at, stored[trip]);
                });
  });
}

void Footprint::commit(TouchLog::Trail& trail, const Strip& strip) const {
  withElement(access_->bytes, [&]<typename T>(T) { commitAs<T>(trail, strip); });
}

}  // namespace tilegauge::core
