#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/base/finding.h"
#include "sim/outcome.h"
#include "tools/report/equivalence.h"
#include "tools/report/fusion.h"

namespace tilegauge::report {

/// One buffer, held against the values that it should have.
struct Comparison {
  std::string buffer;
  /// A file, "the values in the workload" or "the host reference".
  std::string against;
  uint64_t elements = 0;
  uint64_t mismatches = 0;
  /// A value passes if |got - want| <= atol + rtol * |want|.
  double rtol = 0;
  double atol = 0;
  std::string toleranceReason;
  /// The largest |got - want| among the finite values.
  double largestError = 0;
  /// The mean of got - want, where values that are not finite count as 0. It shows a bias in rounding.
  double meanError = 0;
};

/// Bytes between host and device. Their time is no part of the report's.
struct Copies {
  uint64_t toDevice = 0;
  /// Not known without values.
  std::optional<uint64_t> fromDevice;
};

struct Timing {
  double clockMhz = 0;
  sim::Profile total;
  std::vector<sim::CallOutcome> calls;
  Copies copies;
  std::vector<FusionGain> fusions;

  double secondsOf(sim::Cycle cycles) const { return cycles / (clockMhz * 1e6); }
  /// Of all calls.
  sim::Cycle loadCycles() const;
  sim::Cycle hostCycles() const;
};

enum class Command { Run, Check, Estimate, Equiv };

struct Report {
  Command command = Command::Run;
  std::vector<std::string> inputs;
  /// Empty for a check without a machine, or with several.
  std::string machine;
  /// Each "key.path=value" that changed the machine.
  std::vector<std::string> settings;
  Verdict verdict;
  /// Empty for a check, on the host, and where an error stopped the run.
  std::optional<Timing> timing;
  std::vector<Comparison> comparisons;
  std::map<std::string, uint64_t> counters;
  std::optional<Equivalence> equivalence;
  /// The user ended the run early. `timing` then covers what had been simulated.
  bool isPartial = false;
  /// Changes whenever the machine's parameters or its model of time do. Empty without a machine.
  std::string model;
  /// An estimate that was told to time all of the work.
  bool isFull = false;
  /// The findings of rules that are turned off, and those that the input says it expects.
  std::vector<Finding> silenced;
  /// An error stopped the work short of its result, and its rule is now off or a warning: there is no
  /// verdict.
  bool isCutShort = false;
};

/// Says that the work was ended early, while it was doing this: "compiling", "simulating".
void markPartial(Report& report, std::string_view activity);

/// "run", "check", "estimate" or "equiv".
std::string_view nameOf(Command command);

/// The profile of calls that ran one after the other, with the largest stalls and lines first. Counters add
/// up, but for those of a peak.
sim::Profile sumOf(const std::vector<sim::CallOutcome>& calls);

/// The part of a resource's peak that was used, from 0 to 1.
double shareOfPeak(const sim::Usage& usage, sim::Cycle cycles);

/// What holds a profile back: a resource that is near its peak, or else the reason with the most cycles.
struct Limit {
  std::string name;
  bool isResource = false;
  /// Of the resource's peak, or of the cycles.
  double share = 0;
};
Limit limitOf(const sim::Profile& profile);

/// One report for several inputs. It has their verdicts, and no time.
Report merge(const std::vector<Report>& reports);

}  // namespace tilegauge::report
