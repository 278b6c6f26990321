#pragma once

#include <functional>

#include "tools/driver/driver.h"

namespace tilegauge::driver {

enum class Verify {
  All,
  /// A diagnostic that nothing expects is silenced.
  OnlyExpected
};

/// Holds what `command` finds in the input against the `// expected-error` comments in it, and in the
/// programs that it names. Expected findings move to `silenced`, and each surprise becomes an error finding.
/// An expected exception gives a report without results; any other is thrown on, but for a program's syntax
/// errors.
report::Report verifyDiagnostics(const Input& input, Verify mode, report::Command kind,
                                 const std::function<report::Report()>& command);

}  // namespace tilegauge::driver
