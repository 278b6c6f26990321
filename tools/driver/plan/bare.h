#pragma once

#include "tools/driver/plan/program_file.h"
#include "tools/driver/workload/workload.h"

// Programs that come without a workload.
namespace tilegauge::driver {

/// A call of the program's one function, with seeded inputs named arg0, arg1, ... and results named result0,
/// ... Throws NeedsWorkload where a user must choose: an entry, a kernel's grid, a dynamic size or an
/// integer.
Workload seededWorkload(const ProgramFile& program, const std::string& machine);

/// Decodes each kernel of a PTX program. Throws as the decoder does, and InputError if there is none.
void decodeKernels(const ProgramFile& program);

}  // namespace tilegauge::driver
