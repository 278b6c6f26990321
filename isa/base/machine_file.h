#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/base/machine.h"

namespace tilegauge {

/// The built-in machines, in alphabetical order.
std::vector<std::string> machineNames();

/// A built-in machine, or a machine file: anything with a slash or that ends in ".json", relative to
/// `folder`. Each setting is "key.path=value". `namedAt` is the place that asked for the machine.
/// Throws InputError, or Unsupported for a chip that is not modelled.
Machine loadMachine(const std::string& nameOrPath, const std::vector<std::string>& settings = {},
                    const Location& namedAt = {}, const std::string& folder = "");

/// Whether `loadMachine` takes this for a path.
bool isMachineFile(std::string_view nameOrPath);

/// "datasheet", "measured", "assumed" or "user".
std::string_view nameOf(Parameter::Basis basis);

}  // namespace tilegauge
