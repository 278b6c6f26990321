#pragma once

#include <cstdint>
#include <string>

#include "isa/base/location.h"

namespace tilegauge {

/// All the bytes of a file or a pipe. Throws InputError at `namedAt`, or else at the file, if it cannot be
/// read; and Unsupported if it is longer than `limit`.
std::string readFile(const std::string& path, uint64_t limit, const Location& namedAt = {});

std::string readStandardInput(uint64_t limit);

/// The path that a file in `folder` means by `path`. Backslashes count as slashes if only that finds it.
std::string resolvePath(const std::string& folder, const std::string& path);

/// In lower case, with its dot.
std::string extensionOf(const std::string& path);

/// Empty for the current folder.
std::string folderOf(const std::string& path);

}  // namespace tilegauge
