include "compiler-bridge/dialects/amdaie/array_ops.td"
include "compiler-bridge/dialects/amdaie/fifo_ops.td"
include "compiler-bridge/dialects/amdaie/copy_ops.td"
include "compiler-bridge/dialects/amdaie/controller_ops.td"
