#include "tools/driver/family/model.h"

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <string_view>

namespace tilegauge::driver {
namespace {

/// Raise a family's revision with any change that moves its cycle counts, so that no user's baseline takes
/// that for a regression. tests/tools/driver/model_test.cpp pins some counts to each revision.
int revisionOf(const std::string& family) {
  static const std::map<std::string, int> revisions = {{"aie", 1}, {"gpu", 1}, {"host", 1}, {"ipu", 1}};
  return revisions.at(family);
}

/// FNV-1a. It is kept in users' files, so unlike std::hash it must be the same in every build.
uint64_t stableDigest(std::string_view text) {
  uint64_t digest = 0xcbf29ce484222325;
  for (const char letter : text) digest = (digest ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return digest;
}

}  // namespace

std::string modelOf(const Machine& machine) {
  std::string values;
  for (const auto& [key, parameter] : machine.parameters)
    values += fmt::format("{}={:a}\n", key, fmt::join(parameter.values, ","));
  return fmt::format("{}-{}-{:012x}", machine.family, revisionOf(machine.family), stableDigest(values) >> 16);
}

}  // namespace tilegauge::driver
