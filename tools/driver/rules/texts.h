#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/driver/driver.h"

namespace tilegauge::driver {

/// A file that may hold markers and expectations.
struct InputText {
  std::string path;
  /// Decoded. Empty for bytecode.
  std::string text;
  bool isWorkload = false;
};

/// The input's own text.
InputText textOf(const Input& input);

/// The programs and libraries that a workload names, each once. One that cannot be read is left out, and so
/// are all of a malformed workload: the command itself says what is wrong with them.
std::vector<InputText> programsOf(const Input& input, const InputText& own, bool withLibraries);

/// Each with its line end.
std::vector<std::string_view> linesOf(std::string_view text);

}  // namespace tilegauge::driver
