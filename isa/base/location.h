#pragma once

#include <cstdint>
#include <string>

namespace tilegauge {

/// A place in a user's file. Lines and columns count from 1; 0 is "not known".
struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  /// What happens here, where a finding has several parties: "written by thread (3,0,0) of block (1,0,0)".
  std::string note;

  bool operator==(const Location&) const = default;
};

/// `file:line:column`, without the parts that are not known.
std::string toString(const Location& location);

}  // namespace tilegauge
