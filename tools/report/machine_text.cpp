#include <fmt/format.h>

#include "isa/base/machine_file.h"
#include "isa/base/text.h"
#include "tools/report/table.h"
#include "tools/report/text.h"

namespace tilegauge::report {

std::string toText(const Machine& machine) {
  std::vector<Row> rows = {{"parameter", "value", "basis", "source"}};
  for (const auto& [key, parameter] : machine.parameters) {
    rows.push_back({key, fmt::to_string(fmt::join(parameter.values, ",")),
                    std::string(tilegauge::nameOf(parameter.basis)), parameter.source});
  }
  return fmt::format("{} ({}): {}\n\n{}\n", printable(machine.name), printable(machine.family),
                     printable(machine.description), fmt::join(tabulate(rows, "llll"), "\n"));
}

std::string toText(const std::vector<Machine>& machines) {
  std::vector<Row> rows;
  rows.reserve(machines.size());
  for (const Machine& machine : machines) rows.push_back({machine.name, machine.family, machine.description});
  return fmt::format("{}\n", fmt::join(tabulate(rows, "lll"), "\n"));
}

}  // namespace tilegauge::report
