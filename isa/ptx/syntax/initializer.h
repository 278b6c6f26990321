#pragma once

#include <cstdint>
#include <span>

#include "isa/ptx/syntax/token_stream.h"

namespace tilegauge::ptx {

/// Reads what follows `=` into the variable's `initializer` and `relocations`. A vector is the last of the
/// `extents`, and the first may be 0 for `[]`. Returns the length of the outermost list.
uint64_t parseInitializer(TokenStream& tokens, std::span<const uint64_t> extents, Variable& variable);

}  // namespace tilegauge::ptx
