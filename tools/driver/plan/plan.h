#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler-bridge/compile.h"
#include "compiler-bridge/fuse.h"
#include "sim/outcome.h"
#include "tools/driver/plan/program_file.h"
#include "tools/driver/workload/workload.h"

namespace tilegauge::driver {

/// One call. Its `program` is an index into `Plan::programs`.
struct Step : compiler::Invocation {
  /// For MLIR, whose signature the arguments have been checked against.
  std::optional<compiler::Entry> entry;
  /// For a kernel with a global offset, which the hardware lacks: the kernel with its ids moved.
  std::optional<compiler::FusedKernel> shifted;

  bool isFunction() const { return entry && entry->kind == compiler::Entry::Kind::Function; }
  bool isSequence() const { return entry && entry->kind == compiler::Entry::Kind::Sequence; }
};

/// Consecutive steps that are one launch.
struct Fusion {
  size_t first = 0;
  size_t count = 0;
  compiler::FusedKernel kernel;
};

/// How one buffer is to be judged.
struct Expectation {
  Location location;
  /// Without values, the host reference supplies them.
  std::optional<Buffer> values;
  std::string source;
  std::optional<double> rtol;
  std::optional<double> atol;
};

/// A workload bound to its programs: every buffer has a type and contents. It knows no machine.
struct Plan {
  std::vector<ProgramFile> programs;
  Buffers buffers;
  /// The workload's own names. Where a result replaces an argument, `buffers` has the older value too.
  std::set<std::string> names;
  std::vector<Step> steps;
  /// In order. One that was refused is not here, and its steps run one after the other.
  std::vector<Fusion> fusions;
  std::map<std::string, Expectation> expectations;
  compiler::Choices choices;
  /// The MLIR that `link` names.
  std::vector<ProgramFile> libraries;
  std::map<std::string, aie::KernelSettings> kernels;
  /// The workload's own.
  std::map<std::string, RuleLevel> rules;
  /// What reading found. If that includes an error, nothing else is filled in.
  Verdict verdict;
  std::vector<std::string> filesRead;
  /// As in `Options`.
  bool samples = true;
  bool defersFiles = false;

  const compiler::Source& sourceOf(const Step& step) const { return *programs[step.call.program].mlir; }

  /// Whether a fused launch keeps the buffer's values to itself, and leaves the buffer untouched.
  bool isInternalized(const std::string& buffer) const {
    return std::ranges::any_of(fusions, [&](const Fusion& fusion) {
      return std::ranges::count(fusion.kernel.internal, buffer, &compiler::InternalBuffer::name) != 0;
    });
  }
};

using FinalBuffers = std::map<std::string, sim::FinalBuffer>;

/// Reads the files that the workload names, but for the programs that `plan` has already, and fills in the
/// rest of it. Throws InputError where the workload does not fit them.
void bindWorkload(const Workload& workload, Plan& plan);

/// The buffers that a call names, in its arguments, their fields and its symbols.
std::set<std::string> buffersOf(const Call& call);

}  // namespace tilegauge::driver
