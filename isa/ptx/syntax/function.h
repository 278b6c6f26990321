#pragma once

#include "isa/ptx/syntax/debug_info.h"
#include "isa/ptx/syntax/statement.h"

namespace tilegauge::ptx {

/// Reads an `.entry` or `.func`, with or without a body. `outer` finds the variables of the module.
Function parseFunction(TokenStream& tokens, DebugInfoParser& debugInfo, const VariableLookup& outer);

/// Skips what follows `.pragma`. None of them changes what a program computes.
void skipPragma(TokenStream& tokens);

}  // namespace tilegauge::ptx
