#pragma once

#include "compiler-bridge/dialects/aie/dialect.h"

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aie/route_ops.h.inc"
