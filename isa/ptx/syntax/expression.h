#pragma once

#include <cstdint>

#include "isa/ptx/syntax/literal.h"

namespace tilegauge::ptx {

/// Reads and evaluates a constant expression: C's operators on 64-bit integers and doubles.
Constant parseExpression(TokenStream& tokens);
uint64_t parseIntegerExpression(TokenStream& tokens);
/// Stops before any binary operator.
uint64_t parseUnaryInteger(TokenStream& tokens);

/// Whether the next token is a name other than the constant WARP_SZ.
bool atSymbol(const TokenStream& tokens);

/// Reads the `+ 8` or `- 8` that may follow a name. 0 if there is none.
uint64_t parseOffset(TokenStream& tokens);

}  // namespace tilegauge::ptx
