#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/report/report.h"

// What became of each input of a command, whether or not it came as far as a report.
namespace tilegauge::report {

enum class Status { Ok, Wrong, BadInput, Unsupported, NoVerdict, Timeout, Interrupted, NotRun, Crashed };

/// "ok", "wrong", "bad-input", "unsupported", "no-verdict", "timeout", "interrupted", "not-run" or "crashed".
std::string_view nameOf(Status status);
std::optional<Status> statusNamed(std::string_view name);

/// The exit code of a command that ends so.
int exitCodeOf(Status status);

/// What ended the work, where that is no finding.
struct Failure {
  Status status = Status::Crashed;
  Location where;
  std::string message;
};

/// The exception that is being handled.
Failure currentFailure();

/// A time beside its baseline.
struct Standing {
  /// The baseline's. Empty if it has none that this time can be held against.
  std::optional<sim::Cycle> cycles;
  /// The baseline does not know the input at all.
  bool isNew = false;
};

struct Result {
  std::string path;
  /// Where it starts, if it is one part of a file that was split.
  uint32_t line = 0;
  /// Only a timeout has both.
  std::optional<Report> report;
  std::optional<Failure> failure;
  /// Whether anything that was not checked leaves it without a verdict.
  bool isStrict = false;
  std::optional<Standing> baseline;
  /// What its kernels printed, in a batch.
  std::string printed;
  std::vector<std::string> filesRead;
  /// By the clock on the wall.
  double hostSeconds = 0;

  /// "a.json", "a.mlir:17".
  std::string name() const;
  Status status() const;
  /// One line on why the status is not Ok.
  std::string reason() const;
  /// Empty unless the run has been timed to its end.
  std::optional<sim::Cycle> cycles() const;
};

/// A file in a folder that might have been taken for an input.
struct LeftOut {
  std::string path;
  /// "a machine file".
  std::string kind;
};

/// What is to be said of a baseline as a whole.
struct BaselineNews {
  std::string file;
  /// The inputs that it names, and that are no longer there.
  std::vector<std::string> gone;
  /// Empty unless it was to be updated.
  std::optional<bool> isUpdated;
};

/// All that one command found.
struct Results {
  Command command = Command::Run;
  /// In the order of the inputs.
  std::vector<Result> each;
  /// Several inputs, a folder or the parts of a file were asked for, however many that came to.
  bool isBatch = false;
  std::vector<LeftOut> leftOut;
  std::optional<BaselineNews> baseline;

  /// The highest of any input.
  int exitCode() const;
  size_t count(Status status) const;
  /// Whether it was interrupted.
  bool isPartial() const;
  /// The verdicts of all. An input that has no report is among what was not checked.
  Report merged() const;
};

}  // namespace tilegauge::report
