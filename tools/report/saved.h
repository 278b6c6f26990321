#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/report/result.h"

// Reports, read back.
namespace tilegauge::report {

inline constexpr uint64_t kMaxReportBytes = uint64_t{1} << 30;

struct Saved {
  std::string file;
  /// No report has its equivalence, or what a key that the file lacks would hold.
  Results results;
  /// --update-baseline wrote it. It has only times and counters, and its paths are relative to its folder.
  bool isBaseline = false;
};

/// What --json or --update-baseline wrote, in this or an earlier release. Throws InputError for anything
/// else, and Unsupported for a later version of the format.
Saved parseSaved(std::string bytes, const std::string& file);

/// The reverse of `pack`.
Result unpack(std::string_view bytes);

}  // namespace tilegauge::report
