#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isa/aie/tile.h"
#include "isa/pattern/strided.h"

// What the fields of a buffer descriptor can hold, on AIE2 and AIE2P alike. The widths are aie-rt's.
namespace tilegauge::aie {

inline constexpr int64_t kWordBits = 32;
inline constexpr int64_t kMaxIterationWrap = 64;
/// Of one task.
inline constexpr int64_t kMaxRuns = 256;
inline constexpr int64_t kMaxLockValue = 63;
inline constexpr int64_t kMaxPacketId = 31;
inline constexpr int64_t kMaxPacketType = 7;

/// In 32-bit words.
struct DescriptorLimits {
  /// Inside one run. The outermost of them has no wrap, and runs until the length is used up.
  int32_t dimensions = 0;
  int64_t maxWrap = 0;
  /// Of a dimension and of the iteration. The least is 1.
  int64_t maxStep = 0;
  int64_t maxLength = 0;
  /// Before, and after. D0 first.
  std::array<int64_t, 4> maxPadding{};
};

constexpr DescriptorLimits limitsOf(TileKind kind) {
  if (kind == TileKind::Shim) return {3, 1023, 1 << 20, (int64_t{1} << 32) - 1};
  if (kind == TileKind::Memory) return {4, 1023, 1 << 17, (1 << 17) - 1, {63, 31, 15, 0}};
  return {3, 255, 1 << 13, (1 << 14) - 1};
}

// The patterns below count elements of `elementBits`. One with no dimensions is a single element.

/// Whether one run of a descriptor can hold the pattern as it is written. A pattern that is contiguous as a
/// whole always fits the dimensions, since it can be written with a length alone.
bool fitsDescriptor(const pattern::Strided& access, int64_t elementBits, TileKind kind);

/// A pattern that visits the same addresses in the same order and that `fitsDescriptor`, if there is one.
/// A contiguous one comes back with one dimension, which may be past the wrap: write it with a length alone.
std::optional<pattern::Strided> legalPattern(const pattern::Strided& access, int64_t elementBits,
                                             TileKind kind);

/// A descriptor that a task runs `outer.size` times. With a stride, that is also its iteration.
struct TaskPattern {
  pattern::Strided access;
  pattern::Dimension outer;
};

/// As `legalPattern`, with the iteration or the repeat count for one more dimension where that is needed.
std::optional<TaskPattern> legalTask(const pattern::Strided& access, int64_t elementBits, TileKind kind);

}  // namespace tilegauge::aie
