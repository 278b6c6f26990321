#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "tools/report/saved.h"

// What changed from one report, A, to another, B.
namespace tilegauge::report {

struct Change {
  std::string name;
  /// Empty where that side has no such row.
  std::optional<double> a;
  std::optional<double> b;

  double growth() const { return b.value_or(0) - a.value_or(0); }
};

/// Each list has only what changed, and the largest change first.
struct Difference {
  /// Why the program is not to be blamed for a change of time. Usually empty.
  std::string caveat;
  /// In cycles. The stalls' changes sum to the total's.
  std::vector<Change> stalls;
  std::vector<Change> calls;
  std::vector<Change> lines;
  /// "core (0, 2): lock".
  std::vector<Change> units;
  /// In shares of the peak.
  std::vector<Change> usage;
  std::vector<Change> counters;
  /// What only B has, and what only A has.
  Verdict added;
  Verdict removed;
};

/// With `timesOnly`, a side is a baseline, and what that lacks is not taken for a change.
Difference differenceOf(const Report& a, const Report& b, bool timesOnly = false);

/// By the same command, for the same machine and settings.
bool isMadeAlike(const Report& a, const Report& b);

/// "was made for machine 'a100', not 'h100'". Empty if a change of time is the program's doing.
std::string whyNotComparable(const Report& a, const Report& b);

/// "shared-memory grew most, by 3,000 cycles, then issue by 900". Empty if no stall moved as the total did.
std::string causeOf(const Difference& difference);

/// The error `regression`, if B's cycles are more than `mostPercent` above A's. Both need a time.
std::optional<Finding> regressionOf(const Result& a, const Result& b, double mostPercent,
                                    const std::string& fileOfA);

/// One input, in either file or in both.
struct Pairing {
  std::optional<Result> a;
  std::optional<Result> b;
  Difference difference;

  bool hasChanged() const;
};

struct Diff {
  std::array<std::string, 2> files;
  bool isBatch = false;
  /// In B's order, and then what only A has.
  std::vector<Pairing> pairings;
};

/// Two single reports are held against each other whatever their inputs. Otherwise inputs are paired by path.
Diff diffOf(const Saved& a, const Saved& b);

/// The regressions from A to B. Throws Unsupported if no two times could be compared, or B has lost a time.
Verdict regressionsOf(const Diff& diff, double mostPercent);

/// Of a batch it shows the inputs that changed, and their tables only with `hasDetails`.
std::string toText(const Diff& diff, bool hasDetails = false);

/// As configs/schemas/diff.json describes.
std::string toJson(const Diff& diff);

}  // namespace tilegauge::report
