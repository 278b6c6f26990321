#include "models/gpu/engine/execution/lane_transfer.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::kWarpSize;
using ptx::LaneMask;

constexpr size_t kMostElements = 8;

/// Calls `visit` with a zero of the unsigned type of that many bits.
template <typename Visit>
auto withUnsigned(uint32_t bits, Visit visit) {
  switch (bits) {
    case 8: return visit(uint8_t{});
    case 16: return visit(uint16_t{});
    case 32: return visit(uint32_t{});
    default: return visit(uint64_t{});
  }
}

template <typename T>
T fetch(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// Returns all its bytes if any was altered.
template <typename T>
uint32_t replace(std::byte* at, T value) {
  const bool differs = fetch<T>(at) != value;
  std::memcpy(at, &value, sizeof value);
  return differs ? lowBits(sizeof value) : 0;
}

template <typename Element, typename Lane>
void gather(const Issue& issue, const AccessShape& shape, const std::byte* __restrict from, Operand result) {
  LaneArray<Lane> scratch;
  const bool isWhole =
      issue.frame.isWhole(shape.lanes) || (issue.step.ownsResults && shape.lanes == issue.active);
  Lane* __restrict to = isWhole ? issue.frame.lanesOf<Lane>(result) : scratch.data();
  constexpr uint32_t kOctet = AccessShape::kOctet;
  const uint32_t packed = shape.bytes == sizeof(Element) ? shape.consecutiveOctets : 0;
  for (uint32_t octet = 0; octet < kWarpSize / kOctet; ++octet, to += kOctet) {
    const int32_t* deltas = &shape.deltas[octet * kOctet];
    if ((shape.uniformOctets >> octet & 1) != 0) {
      std::fill_n(to, kOctet, static_cast<Lane>(fetch<Element>(from + deltas[0])));
    } else if ((packed >> octet & 1) != 0) {
      std::ranges::copy(fetch<std::array<Element, kOctet>>(from + deltas[0]), to);
    } else {
      for (uint32_t lane = 0; lane < kOctet; ++lane)
        to[lane] = static_cast<Lane>(fetch<Element>(from + deltas[lane]));
    }
  }
  if (!isWhole) issue.frame.blend(result, scratch.data(), shape.lanes);
}

template <typename Element>
void gatherAll(const Issue& issue, const Target& target) {
  const std::byte* from = target.region.storage.data() + target.offset;
  for (const Operand result : issue.step.results) {
    if (result.width == ptx::Width::Double) {
      gather<Element, uint64_t>(issue, target.shape, from, result);
    } else {
      gather<Element, uint32_t>(issue, target.shape, from, result);
    }
    from += sizeof(Element);
  }
}

template <typename Element, typename Lane>
void scatter(const AccessShape& shape, const Lane* __restrict values, std::byte* __restrict to,
             uint32_t place, ChangedBytes& __restrict changed) {
  if (shape.lanes == ptx::kAllLanes && shape.runCount == 1 && shape.bytes == sizeof(Element)) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane)
      changed[lane] = replace<Element>(to + lane * sizeof(Element), values[lane]);
    return;
  }
  for (const uint32_t lane : ptx::Lanes(shape.lanes))
    changed[lane] |= replace<Element>(to + shape.deltas[lane] + place, values[lane]) << place;
}

template <typename Element>
uint32_t storeElements(const Issue& issue, uint32_t lane, std::byte* to) {
  uint32_t changed = 0;
  for (size_t i = 0; i + 1 < issue.step.sources.size(); ++i) {
    changed |= replace<Element>(to + i * sizeof(Element), issue.frame.read(issue.step.sources[i + 1], lane))
               << (i * sizeof(Element));
  }
  return changed;
}

LaneMask lanesAltering(const ChangedBytes& changed) {
  LaneMask altering = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) altering |= changed[lane] != 0 ? ptx::laneBit(lane) : 0;
  return altering;
}

LaneArray<uint64_t> widen(const Frame& frame, Operand operand) {
  LaneArray<uint64_t> values;
  if (operand.width == ptx::Width::Double) {
    std::copy_n(frame.lanesOf<uint64_t>(operand), kWarpSize, values.begin());
  } else {
    std::copy_n(frame.lanesOf<uint32_t>(operand), kWarpSize, values.begin());
  }
  return values;
}

bool isSpared(const Issue& issue, const Region& region) {
  return issue.warp.block.launch.sparesGlobalMemory && region.space == ptx::Space::Global &&
         !issue.memory().movesTensorMap;
}

LaneMask storeSparsely(const Issue& issue, const Target& target, ChangedBytes& changed) {
  LaneMask altering = 0;
  for (const uint32_t lane : ptx::Lanes(target.shape.lanes)) {
    changed[lane] = storeLane(issue, lane, target.region.sparse->at(target.offsetOf(lane), true));
    altering |= LaneMask{changed[lane] != 0} << lane;
  }
  return altering;
}

}  // namespace

void loadLanes(const Issue& issue, const Target& target) {
  if (target.region.sparse) {
    for (const uint32_t lane : ptx::Lanes(target.shape.lanes))
      loadLane(issue, lane, target.region.bytesAt(target.offsetOf(lane)));
    return;
  }
  withUnsigned(issue.step.elementBits, [&]<typename T>(T) {
    issue.step.extendsSign ? gatherAll<std::make_signed_t<T>>(issue, target) : gatherAll<T>(issue, target);
  });
}

LaneMask storeLanes(const Issue& issue, const Target& target, ChangedBytes& changed) {
  changed = {};
  if (isSpared(issue, target.region)) return 0;
  if (target.region.sparse) return storeSparsely(issue, target, changed);
  std::byte* to = target.region.storage.data() + target.offset;
  withUnsigned(issue.step.elementBits, [&]<typename T>(T) {
    uint32_t place = 0;
    for (const Operand value : issue.step.sources.subspan(1)) {
      if (value.width == ptx::Width::Double) {
        scatter<T>(target.shape, issue.frame.lanesOf<uint64_t>(value), to, place, changed);
      } else {
        scatter<T>(target.shape, issue.frame.lanesOf<uint32_t>(value), to, place, changed);
      }
      place += sizeof(T);
    }
  });
  return lanesAltering(changed);
}

LaneMask combineLanes(const Issue& issue, const Target& target, ChangedBytes& changed) {
  const Step& step = issue.step;
  const ptx::AtomicFunction combine =
      target.region.space == ptx::Space::Shared ? step.instruction->combineShared : step.instruction->combine;
  std::byte* data = target.region.storage.data() + target.offset;
  const bool stores = !isSpared(issue, target.region);
  changed = {};
  withUnsigned(step.elementBits, [&]<typename T>(T) {
    // A result may be the register of a later element's source.
    std::array<LaneArray<uint64_t>, kMostElements> old;
    for (size_t i = 0; i < issue.memory().elements; ++i) {
      const LaneArray<uint64_t> b = widen(issue.frame, step.sources[i + 1]);
      const LaneArray<uint64_t> c = widen(issue.frame, step.sources.back());
      for (const uint32_t lane : ptx::Lanes(target.shape.lanes)) {
        std::byte* at = data + target.shape.deltas[lane] + i * sizeof(T);
        const T before = fetch<T>(at);
        const T after = combine(before, static_cast<T>(b[lane]), static_cast<T>(c[lane]));
        old[i][lane] = before;
        changed[lane] |= before == after ? 0 : lowBits(sizeof(T)) << (i * sizeof(T));
        if (stores) std::memcpy(at, &after, sizeof after);
      }
    }
    for (size_t i = 0; i < step.results.size(); ++i) {
      for (const uint32_t lane : ptx::Lanes(target.shape.lanes))
        issue.frame.write(step.results[i], lane, old[i][lane]);
    }
  });
  return lanesAltering(changed);
}

void broadcast(const Step& step, const std::byte* from, void* to) {
  const uint64_t value = withUnsigned(step.elementBits, [&]<typename T>(T) {
    return step.extendsSign ? static_cast<uint64_t>(fetch<std::make_signed_t<T>>(from)) : fetch<T>(from);
  });
  if (step.output.width == ptx::Width::Double) {
    std::fill_n(static_cast<uint64_t*>(to), kWarpSize, value);
  } else {
    std::fill_n(static_cast<uint32_t*>(to), kWarpSize, value);
  }
}

void loadLane(const Issue& issue, uint32_t lane, const std::byte* from) {
  const bool extendsSign = issue.step.extendsSign;
  withUnsigned(issue.step.elementBits, [&]<typename T>(T) {
    for (const Operand result : issue.step.results) {
      issue.frame.write(
          result, lane,
          extendsSign ? static_cast<uint64_t>(fetch<std::make_signed_t<T>>(from)) : fetch<T>(from));
      from += sizeof(T);
    }
  });
}

uint32_t storeLane(const Issue& issue, uint32_t lane, std::byte* to) {
  return withUnsigned(issue.step.elementBits,
                      [&]<typename T>(T) { return storeElements<T>(issue, lane, to); });
}

}  // namespace tilegauge::gpu
