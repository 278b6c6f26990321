#pragma once

#include <functional>
#include <string_view>

#include "isa/ptx/syntax/token_stream.h"

namespace tilegauge::ptx {

/// The variable that a name means at this point of a body, or null.
using VariableLookup = std::function<const Variable*(std::string_view name)>;

/// Reads `@p` or `@!p`.
Operand parseGuard(TokenStream& tokens);

/// Reads what follows the opcode, up to and with the semicolon.
void parseStatement(TokenStream& tokens, const VariableLookup& lookup, Statement& statement);

}  // namespace tilegauge::ptx
