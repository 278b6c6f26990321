#pragma once

#include <optional>
#include <string>

#include "compiler-bridge/reference.h"
#include "sim/outcome.h"
#include "tools/driver/plan/plan.h"
#include "tools/report/report.h"

namespace tilegauge::driver {

using compiler::Tolerance;

/// What a buffer is held against.
struct Standard {
  Tensor values;
  Tolerance tolerance;
  std::string source;
  /// For a mismatch to point at.
  std::vector<Location> locations;
};

/// The workload's `rtol` and `atol`, if it gives either; the other is then 0.
std::optional<Tolerance> statedTolerance(const Expectation& expectation);

/// Exact for integers. For floats it follows from the type, and from the size of a typical value.
Tolerance defaultTolerance(const Tensor& expected);

/// Adds a comparison to the report, and `value-mismatch` if it fails. NaN matches only NaN, an infinity only
/// itself, and an unwritten element nothing.
void compare(const std::string& buffer, const sim::FinalBuffer& got, const Standard& want,
             report::Report& report);

}  // namespace tilegauge::driver
