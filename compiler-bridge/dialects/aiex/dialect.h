#pragma once

#include "compiler-bridge/dialects/aie/dialect.h"

// The generated class.
#include "compiler-bridge/dialects/aiex/dialect.h.inc"
