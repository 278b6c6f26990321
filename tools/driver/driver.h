#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/base/error.h"
#include "isa/base/machine.h"
#include "isa/base/tensor.h"
#include "tools/report/report.h"

// The library: a workload goes in, a report comes out. What is wrong with the user's program is a finding in
// the report. Bad input throws InputError, and what is not modelled throws Unsupported.
// Use it from one thread, with no other running: it simulates on SystemC, and forks to contain MLIR.
namespace tilegauge::driver {

/// "0.1.0".
std::string_view version();

/// A workload, or a bare program in MLIR or PTX.
struct Input {
  /// What messages call it. Paths inside a workload are relative to its folder.
  std::string path;
  /// If given, the file is not read.
  std::optional<std::string> contents;
  /// By path, the text of programs that a workload names. Those files are not read.
  std::map<std::string, std::string> programs;
};

enum class RuleLevel { Off, Warning, Error };

struct Options {
  /// A built-in machine or a machine file, in place of the workload's.
  std::string machine;
  /// Each "key.path=value" changes one parameter of the machine.
  std::vector<std::string> settings;
  /// Whether outputs with no `expect` are held against the host.
  bool reference = true;
  /// The instructions that one call may execute.
  uint64_t stepLimit = sim::Options().stepLimit;
  /// Receives what kernels print.
  std::function<void(std::string_view)> print;
  /// Whether an estimate may time a sample of large work.
  bool samples = true;
  /// Whether a large data file is read only once its values are needed, which an estimate seldom does.
  bool defersFiles = false;
  /// Receives what each unit does in `run` and `estimate`. May be null.
  sim::Timeline* timeline = nullptr;
  /// Is asked many times a second while a machine is simulated. False ends the run with a partial report.
  std::function<bool(const sim::Advance&)> proceed;
  /// The threads that one simulation may use; 0 is one for each core. No result depends on it.
  uint32_t threads = 0;
  /// By rule, in place of the severity that it has.
  std::map<std::string, RuleLevel> rules;
  /// Is told the report so far, and what comes next ("compiling"), before work that `proceed` cannot end.
  std::function<void(const report::Report&, std::string_view)> checkpoint;
};

struct Run {
  report::Report report;
  /// Each buffer of the workload, afterwards. Elements that nothing wrote are zero. Empty for a partial run.
  std::map<std::string, Tensor> buffers;
};

struct Compilation {
  Verdict verdict;
  /// Empty if the verdict has an error.
  std::string text;
};

/// A bare program lacks something that only its user can choose.
class NeedsWorkload : public InputError {
 public:
  NeedsWorkload(Location where, const std::string& message, std::string skeleton)
      : InputError(std::move(where), message), skeleton_(std::move(skeleton)) {}

  /// A workload to start from.
  const std::string& skeleton() const { return skeleton_; }

 private:
  std::string skeleton_;
};

/// An input, read and bound to its programs and its machine. No command changes it.
class Job {
 public:
  explicit Job(Input input, Options options = {});
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  /// All that can be known without values.
  report::Report check() const;
  /// Time without values.
  report::Report estimate() const;
  /// Values and time, with all checks. Unless `folder` is empty, each buffer is also written there as
  /// NAME.npy; a folder that will not do is refused before the run.
  Run run(const std::string& folder = "") const;
  /// The lowered program, or a stage on the way. Unless `folder` is empty, it is also written there as
  /// workload.json and its files.
  Compilation compile(const std::string& stage = "", const std::string& folder = "") const;

  /// The files that it came from, which no output may replace.
  const std::vector<std::string>& filesRead() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A machine with its settings applied, once its family has accepted the parameters.
Machine openMachine(const std::string& nameOrPath, const std::vector<std::string>& settings = {});

}  // namespace tilegauge::driver
