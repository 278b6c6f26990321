#pragma once

#include <string>
#include <vector>

namespace tilegauge::cli {

struct KnownOption {
  /// "--jobs", and "-j" or empty.
  std::string name;
  std::string letter;
  /// "COUNT". Empty for a flag.
  std::string value;
};

struct KnownCommand {
  std::string name;
  std::vector<KnownOption> options;
};

/// Each option among the words, as `--name` or `--name=value`. Throws InputError for an unknown command or
/// option, which CLI11 would only call "not expected", and for a missing value, for which it would take the
/// next option.
std::vector<std::string> readOptionWords(const std::vector<KnownCommand>& commands,
                                         const std::vector<std::string>& words);

}  // namespace tilegauge::cli
