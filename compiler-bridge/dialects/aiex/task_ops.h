#pragma once

#include "compiler-bridge/dialects/aiex/dialect.h"

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aiex/task_ops.h.inc"
