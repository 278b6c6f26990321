#pragma once

#include <cstdint>
#include <string_view>

#include "isa/ptx/syntax/type.h"

namespace tilegauge::ptx {

/// What `atom` or `red` leaves in memory. Values are zero-extended bits; only `cas` reads `c`.
using AtomicFunction = uint64_t (*)(uint64_t old, uint64_t b, uint64_t c);

/// `operation` is the modifier: "add", "cas". Null if PTX has no such pair.
/// The space is Global or Shared, which differ in how `add.f32` treats subnormals.
AtomicFunction selectAtomic(std::string_view operation, Type type, Space space);

}  // namespace tilegauge::ptx
