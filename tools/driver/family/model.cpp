#include "tools/driver/family/model.h"

#include <fmt/format.h>

#include <map>

#include "tools/report/digest.h"

namespace tilegauge::driver {
namespace {

/// Raise a family's revision with any change that moves its cycle counts, so that no user's baseline takes
/// that for a regression. tests/tools/pinned/check.py pins some counts to each revision.
int revisionOf(const std::string& family) {
  static const std::map<std::string, int> revisions = {{"aie", 1}, {"gpu", 1}, {"host", 1}, {"ipu", 1}};
  return revisions.at(family);
}

}  // namespace

std::string modelOf(const Machine& machine) {
  std::string values;
  for (const auto& [key, parameter] : machine.parameters)
    values += fmt::format("{}={:a}\n", key, fmt::join(parameter.values, ","));
  return fmt::format("{}-{}-{:012x}", machine.family, revisionOf(machine.family),
                     report::stableDigest(values) >> 16);
}

}  // namespace tilegauge::driver
