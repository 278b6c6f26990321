#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/location.h"

namespace tilegauge::driver {

/// What one comment such as `// expected-error @+1 {{text}}` asks for.
struct Expected {
  /// "error", "warning", "note" or "remark".
  std::string kind;
  /// Of the comment.
  Location location;
  /// Empty for `@unknown`.
  std::optional<uint32_t> line;
  /// As it was written.
  std::string text;
  /// Whether a message holds the text.
  std::function<bool(const std::string&)> fits;
};

bool hasDirective(std::string_view text);

/// Throws InputError for a directive that is malformed, which would otherwise check nothing.
std::vector<Expected> readExpected(std::string_view text, const std::string& file);

}  // namespace tilegauge::driver
