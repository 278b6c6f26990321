#include "isa/base/parameter_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "isa/base/error.h"

namespace tilegauge {

void refuseUnknownParameters(const Machine& machine, std::span<const ParameterHelp> known,
                             std::string_view kind, std::string_view example) {
  for (const auto& [name, parameter] : machine.parameters) {
    if (std::ranges::count(known, name, &ParameterHelp::name) != 0) continue;
    throw InputError(parameter.location,
                     fmt::format("'{}' is not a parameter of {}; `tilegauge machines {}` lists them", name,
                                 kind, example));
  }
}

std::vector<double> checkedValues(const Machine& machine, const ParameterHelp& help, bool isList,
                                  bool isWhole) {
  const auto found = machine.parameters.find(std::string(help.name));
  if (found == machine.parameters.end()) {
    const std::string file =
        machine.parameters.empty() ? "" : machine.parameters.begin()->second.location.file;
    throw InputError({file}, fmt::format("machine '{}' lacks the parameter '{}' ({})", machine.name,
                                         help.name, help.meaning));
  }
  const Parameter& parameter = found->second;
  if (!isList && (parameter.isList || parameter.values.size() != 1)) {
    throw InputError(parameter.location, fmt::format("'{}' is a list where one number is needed", help.name));
  }
  if (parameter.values.empty()) {
    throw InputError(parameter.location,
                     fmt::format("'{}' is empty where at least one number is needed", help.name));
  }
  for (double value : parameter.values) {
    if (value >= help.least && value <= help.most && (!isWhole || value == std::floor(value))) continue;
    throw InputError(parameter.location,
                     fmt::format("'{}' is {} where a {}number from {} to {} is needed", help.name, value,
                                 isWhole ? "whole " : "", help.least, help.most));
  }
  return parameter.values;
}

}  // namespace tilegauge
