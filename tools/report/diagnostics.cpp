#include <fmt/format.h>

#include "isa/base/text.h"
#include "tools/report/notes.h"
#include "tools/report/text.h"

namespace tilegauge::report {
namespace {

std::string diagnostic(const Location& where, std::string_view severity, std::string_view message) {
  return printable(fmt::format("{}: {}: {}", where.file.empty() ? "tilegauge" : toString(where), severity,
                               message)) +
         '\n';
}

}  // namespace

std::vector<Location> notesOf(const Finding& finding) {
  std::vector<Location> notes;
  for (size_t i = 0; i < finding.locations.size(); ++i) {
    Location place = finding.locations[i];
    if (place.note.empty() && i > 0) {
      const Location& before = finding.locations[i - 1];
      const bool isSource =
          before.file.ends_with(".ptx") && place.file != before.file && !place.file.ends_with(".json");
      place.note = isSource ? "compiled from here" : "reached from here";
    }
    if (!place.note.empty()) notes.push_back(std::move(place));
  }
  return notes;
}

std::string toText(const Finding& finding) {
  const Location first = finding.locations.empty() ? Location() : finding.locations.front();
  std::string text = diagnostic(first, finding.severity == Severity::Error ? "error" : "warning",
                                fmt::format("{} [{}]", finding.message, finding.rule));
  for (const Location& place : notesOf(finding)) text += diagnostic(place, "note", place.note);
  return text;
}

std::string toText(const Error& error) { return diagnostic(error.where(), "error", error.what()); }

}  // namespace tilegauge::report
