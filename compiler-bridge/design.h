#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler-bridge/compile.h"
#include "isa/aie/design.h"
#include "isa/aie/kernels/settings.h"
#include "models/aie/spec/spec.h"

// From MLIR to the designs that an AIE array runs.
namespace tilegauge::compiler {

/// What a workload says of the functions that a design only declares.
struct Externals {
  /// Programs with bodies for them.
  std::vector<const Source*> libraries;
  std::map<std::string, aie::KernelSettings> kernels;
};

/// The machine that an `aie.device` or a `target_device` attribute names, and where. Empty if none does.
struct NamedDevice {
  std::string name;
  Location location;
};
std::optional<NamedDevice> deviceOf(const Source& source);

/// The names of the functions in a program, with a body or without.
std::vector<std::string> functionNames(const Source& source);

/// Whether the program is at the level of `aie` or `amdaie`.
bool isDesign(const Source& source);

/// The design that a call of an `Entry::Kind::Sequence` runs. Throws Unsupported for what is not modelled.
aie::Design lowerDesign(const Source& source, const Call& call, const aie::Spec& spec,
                        const Externals& externals);

/// What a bare program holds.
struct Unbound {
  /// One for each runtime sequence, or device without one. No host buffer is bound.
  std::vector<aie::Design> designs;
  /// The hardware's rules on `amdaie` ops, and what a fragment left unchecked.
  Verdict verdict;
};
Unbound lowerUnbound(const Source& source, const aie::Spec& spec);

/// Compiles a function on tensors or memrefs to designs that run one after the other. Adds its temporaries
/// and constants to `buffers`, which hold the arguments and the results. Throws Unsupported at an op that
/// cannot be lowered.
std::vector<aie::Design> compileForAie(const Source& source, const Invocation& invocation,
                                       const aie::Spec& spec, const Choices& choices, Buffers& buffers);

enum class AieStage { Linalg, Amdaie, Aie };

/// Appends the IR of that stage to `executable`, as programs and calls that can be run. A program of `amdaie`
/// ops has the last two stages.
void printAieStage(const Source& source, const Invocation& invocation, const aie::Spec& spec,
                   const Choices& choices, AieStage stage, Executable& executable);

}  // namespace tilegauge::compiler
