#pragma once

#include <cstdint>
#include <string_view>

#include "isa/ptx/syntax/token_stream.h"

namespace tilegauge::ptx {

struct Constant {
  enum class Kind : uint8_t { Signed, Unsigned, Float32, Float64 };

  Kind kind = Kind::Signed;
  uint64_t bits = 0;

  bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
};

/// Reads one number: decimal, octal, binary or hexadecimal, `0f...`, `0d...` or a decimal fraction.
Constant parseLiteral(TokenStream& tokens);

/// Reads one integer of at most `largest`. `what` completes "expected ...".
uint64_t parseCount(TokenStream& tokens, std::string_view what, uint64_t largest = UINT32_MAX);

}  // namespace tilegauge::ptx
