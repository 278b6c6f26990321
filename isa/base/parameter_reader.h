#pragma once

#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "isa/base/machine.h"

namespace tilegauge {

struct ParameterHelp {
  std::string_view name;
  std::string_view unit;
  std::string_view meaning;
  double least = 0;
  double most = 0;
};

/// Throws InputError for a parameter that is not among `known`. `kind` is "a GPU", and `example` names one.
void refuseUnknownParameters(const Machine& machine, std::span<const ParameterHelp> known,
                             std::string_view kind, std::string_view example);

/// Throws InputError if the parameter is missing, out of range, or a list where one number is needed.
std::vector<double> checkedValues(const Machine& machine, const ParameterHelp& help, bool isList,
                                  bool isWhole);

template <typename Number>
void readParameter(const Machine& machine, const ParameterHelp& help, Number& value) {
  value = static_cast<Number>(checkedValues(machine, help, false, std::is_integral_v<Number>)[0]);
}

template <typename Number>
void readParameter(const Machine& machine, const ParameterHelp& help, std::vector<Number>& list) {
  const std::vector<double> values = checkedValues(machine, help, true, std::is_integral_v<Number>);
  list.assign(values.begin(), values.end());
}

}  // namespace tilegauge
