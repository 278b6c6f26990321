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
    if (!place.note.empty()) {
      text += diagnostic(place, "note", place.note);
    } else if (i > 0) {
      const Location& before = finding.locations[i - 1];
      const bool isSource =
          before.file.ends_with(".ptx") && place.file != before.file && !place.file.ends_with(".json");
      text += diagnostic(place, "note", isSource ? "compiled from here" : "reached from here");
    }
  }
  return text;
}

std::string toText(const Error& error) { return diagnostic(error.where(), "error", error.what()); }

}  // namespace tilegauge::report
