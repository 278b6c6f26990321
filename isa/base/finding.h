#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "isa/base/location.h"

namespace tilegauge {

enum class Severity { Warning, Error };

/// One party to a deadlock.
struct Waiter {
  /// "core (0, 2)".
  std::string who;
  /// "to acquire lock @full, which is 0".
  std::string waiting;
  Location location;
  /// Those that it waits for, as indices among the finding's waiters.
  std::vector<size_t> waitsFor;
};

/// Something that is wrong with the user's program.
struct Finding {
  std::string rule;
  Severity severity = Severity::Error;
  std::string message;
  /// Every party, the one that the message speaks of first.
  std::vector<Location> locations;
  /// The wait-for graph of a deadlock.
  std::vector<Waiter> waiters;
};

/// A check that did not run, so that its silence is not taken for a pass.
struct NotChecked {
  std::string what;
  std::string why;
};

struct Verdict {
  std::vector<Finding> findings;
  std::vector<NotChecked> notChecked;

  bool hasError() const {
    return std::ranges::any_of(findings, [](const Finding& f) { return f.severity == Severity::Error; });
  }

  void append(const Verdict& other) {
    findings.insert(findings.end(), other.findings.begin(), other.findings.end());
    notChecked.insert(notChecked.end(), other.notChecked.begin(), other.notChecked.end());
  }
};

}  // namespace tilegauge
