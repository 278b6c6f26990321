#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "isa/base/location.h"

namespace tilegauge {

/// Ends a command without a verdict. Any other exception is a fault of tilegauge.
class Error : public std::runtime_error {
 public:
  Error(Location where, const std::string& message) : std::runtime_error(message), where_(std::move(where)) {}
  const Location& where() const { return where_; }

 private:
  Location where_;
};

/// A missing or malformed file, or a workload that does not fit its program.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A valid construct that is not modelled, or a stated limit that was reached.
class Unsupported : public Error {
 public:
  using Error::Error;
};

}  // namespace tilegauge
