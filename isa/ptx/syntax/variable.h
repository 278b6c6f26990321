#pragma once

#include <vector>

#include "isa/ptx/syntax/token_stream.h"

namespace tilegauge::ptx {

/// Whether the next token is a state space, which starts a declaration.
bool atDeclaration(const TokenStream& tokens);

/// Reads `.global .align 4 .u32 a[2] = {1, 2}, b;`.
std::vector<Variable> parseDeclaration(TokenStream& tokens, bool isExtern);

/// Reads `(.param .u64 a, .reg .u32 b)`, or nothing if no parenthesis follows.
std::vector<Variable> parseParameters(TokenStream& tokens);

/// Skips `.attribute(.managed)` and `.attribute(.unified(1, 2))`, which matter only to a host's allocator.
void skipAttribute(TokenStream& tokens);

}  // namespace tilegauge::ptx
