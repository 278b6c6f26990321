#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/driver/driver.h"
#include "tools/report/saved.h"

namespace tilegauge::driver {

/// A report or a baseline. Throws InputError, or Unsupported past a limit.
report::Saved readSaved(const Input& input);

struct BaselineOptions {
  std::string path;
  /// In percent of the baseline's cycles.
  double mostRegression = 0;
  /// The times of this run are to be accepted, so that none is a regression, and the file need not exist.
  bool updates = false;
  std::map<std::string, RuleLevel> rules;
  /// Those that were searched for inputs.
  std::vector<std::string> folders;
};

/// The times that a run is held against.
class Baseline {
 public:
  /// `planned` has the inputs, with no reports yet. Throws InputError if the file is no baseline, if it could
  /// not judge any of them, or if it is to be updated and cannot be written.
  Baseline(BaselineOptions options, const report::Results& planned);

  /// Gives a result its standing, and a `regression` or a `stale-baseline` if it has earned one.
  void judge(report::Result& result) const;

  /// Updates the file if that was asked for, with the inputs that passed. It keeps the entries of all others,
  /// but for those that are gone; and after an interruption it leaves the file alone.
  report::BaselineNews finish(const report::Results& results) const;

 private:
  /// The entries of the file, placed in this checkout.
  struct Entries {
    std::vector<report::Result> all;
    /// By the absolute path of an input, its entries among `all`.
    std::multimap<std::string, size_t> byInput;
    std::vector<size_t> gone;
  };

  Entries read() const;
  void update(const report::Results& results) const;

  BaselineOptions options_;
  /// With absolute paths.
  report::Results planned_;
  Entries entries_;
};

}  // namespace tilegauge::driver
