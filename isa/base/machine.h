#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/base/location.h"

namespace tilegauge {

/// One number of a machine, or one list of numbers, and where it comes from.
struct Parameter {
  enum class Basis { Datasheet, Measured, Assumed, User };

  std::vector<double> values;
  bool isList = false;
  Basis basis = Basis::User;
  std::string source;
  /// The file or option that set it.
  Location location;
};

/// A machine file with `extends` and `--set` applied. Its family's `spec` gives the parameters their meaning.
struct Machine {
  std::string name;
  /// "gpu", "aie" or "host".
  std::string family;
  std::string description;
  /// By dotted path: "clock_mhz", "l2.latency".
  std::map<std::string, Parameter> parameters;
  /// The user's files that it was read from.
  std::vector<std::string> files;
};

}  // namespace tilegauge
