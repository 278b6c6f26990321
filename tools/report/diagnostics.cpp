#include <fmt/format.h>

#include "isa/base/text.h"
#include "tools/report/text.h"

namespace tilegauge::report {
namespace {

std::string diagnostic(const Location& where, std::string_view severity, std::string_view message) {
  return printable(fmt::format("{}: {}: {}", where.file.empty() ? "tilegauge" : toString(where), severity,
                               message)) +
         '\n';
}

}  // namespace

std::string toText(const Finding& finding) {
  const Location first = finding.locations.empty() ? Location() : finding.locations.front();
  std::string text = diagnostic(first, finding.severity == Severity::Error ? "error" : "warning",
                                fmt::format("{} [{}]", finding.message, finding.rule));
  for (size_t i = 0; i < finding.locations.size(); ++i) {
    const Location& place = finding.locations[i];
    if (i > 0 || !place.note.empty())
      text += diagnostic(place, "note", place.note.empty() ? "see here" : place.note);
  }
  return text;
}

std::string toText(const Error& error) { return diagnostic(error.where(), "error", error.what()); }

}  // namespace tilegauge::report
