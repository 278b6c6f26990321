#pragma once

#include <string>

#include "compiler-bridge/source.h"
#include "isa/base/executable.h"
#include "models/gpu/spec/spec.h"

namespace tilegauge::compiler {

/// Appends the PTX of a user's `gpu.func` and its launch to `executable`, whose buffers hold the arguments.
/// Throws InputError if they do not fit the kernel, and Unsupported at an op that cannot be lowered.
void compileKernel(const Source& source, const Call& call, const gpu::Spec& spec, Executable& executable);

/// The kernel with the buffers' sizes bound, as MLIR.
std::string printKernel(const Source& source, const Call& call, const Buffers& buffers);

}  // namespace tilegauge::compiler
