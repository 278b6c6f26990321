#pragma once

#include <string>
#include <vector>

#include "tools/report/result.h"

namespace tilegauge::driver {

inline constexpr size_t kMostInputs = 100'000;

struct FoundInputs {
  /// In the order of the operands, and within a folder by name.
  std::vector<std::string> paths;
  std::vector<report::LeftOut> leftOut;
  /// The inputs, and the files that they seem to name. No output may replace them.
  std::vector<std::string> files;
};

bool isFolder(const std::string& path);

/// An operand that is no folder is an input as it stands. In a folder and below it, the inputs are the
/// workloads and the programs that no file there names. Hidden files, JSON of other kinds and `outputs` are
/// not, but JSON that is malformed is. Throws InputError for a folder with no input, or one that cannot be
/// read.
FoundInputs findInputs(const std::vector<std::string>& operands,
                       const std::vector<std::string>& outputs = {});

}  // namespace tilegauge::driver
