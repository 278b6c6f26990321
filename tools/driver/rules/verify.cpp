#include "tools/driver/rules/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "tools/driver/rules/expected.h"
#include "tools/driver/rules/levels.h"
#include "tools/driver/rules/texts.h"
#include "tools/report/notes.h"

namespace tilegauge::driver {
namespace {

using report::Report;

/// One line of standard error.
struct Diagnostic {
  std::string kind;
  Location location;
  std::string message;
};

Diagnostic diagnosticOf(const Finding& finding) {
  return {finding.severity == Severity::Error ? "error" : "warning",
          finding.locations.empty() ? Location() : finding.locations.front(),
          fmt::format("{} [{}]", finding.message, finding.rule)};
}

/// Loose text could match the refusal of a program in place of the finding that it was written for.
bool asksForRefusal(const Expected& expected) {
  return expected.text.find("support") != std::string::npos ||
         expected.text.find("no verdict") != std::string::npos;
}

class Verifier {
 public:
  Verifier(const Input& input, Verify mode) : mode_(mode) {
    const InputText own = textOf(input);
    add(own);
    for (const InputText& program : programsOf(input, own, true)) add(program);
    isMet_.resize(expected_.size());
  }

  void judge(Report& report) {
    const bool isStopped = wasStopped(report);
    bool expectsError = false;
    std::vector<Finding> surprises;
    for (Finding& finding : std::exchange(report.verdict.findings, {})) {
      const Diagnostic diagnostic = diagnosticOf(finding);
      const bool isExpected = meet(diagnostic);
      expectsError |= isExpected && finding.severity == Severity::Error;
      for (const Location& note : report::notesOf(finding)) meet({"note", note, note.note});
      if (isExpected || mode_ == Verify::OnlyExpected) {
        report.silenced.push_back(std::move(finding));
      } else {
        surprises.push_back(unexpected(diagnostic, finding.locations));
      }
    }
    if (isStopped && !expectsError && surprises.empty()) {
      report.isCutShort = true;
      report.verdict.notChecked.push_back({"the program", "an error that nothing expects stopped the work"});
    }
    conclude(std::move(surprises), report);
  }

  /// False if the error is to end the command as it would have.
  bool judge(const InputError& error, Report& report) {
    const Diagnostic diagnostic{"error", error.where(), error.what()};
    if (meet(diagnostic)) return endWithout("an expected error", {}, report);
    const bool isSyntax = error.where().line != 0 && programs_.contains(error.where().file) &&
                          dynamic_cast<const NeedsWorkload*>(&error) == nullptr;
    if (!isSyntax || (mode_ == Verify::OnlyExpected && expected_.empty())) return false;
    return endWithout("a syntax error", {unexpected(diagnostic, {error.where()})}, report);
  }

  bool judge(const Unsupported& error, Report& report) {
    const Diagnostic diagnostic{"error", error.where(), fmt::format("{} [no verdict]", error.what())};
    return meet(diagnostic, asksForRefusal) && endWithout("an expected refusal", {}, report);
  }

 private:
  void add(const InputText& file) {
    files_.insert(file.path);
    if (!file.isWorkload) programs_.insert(file.path);
    for (Expected& expected : readExpected(file.text, file.path)) {
      byPlace_.emplace(expected.line ? Place(file.path, *expected.line) : Place(), expected_.size());
      expected_.push_back(std::move(expected));
    }
  }

  /// A file and a line. Both are empty for a place that no comment can point at.
  using Place = std::pair<std::string, uint32_t>;

  Place placeOf(const Location& where) const {
    return where.line != 0 && files_.contains(where.file) ? Place(where.file, where.line) : Place();
  }

  /// One expectation covers any number of diagnostics, but those that are still open come first.
  bool meet(const Diagnostic& diagnostic, bool (*isEligible)(const Expected&) = nullptr) {
    bool isCovered = false;
    for (auto [at, end] = byPlace_.equal_range(placeOf(diagnostic.location)); at != end; ++at) {
      const Expected& expected = expected_[at->second];
      if (expected.kind != diagnostic.kind || !expected.fits(diagnostic.message)) continue;
      if (isEligible != nullptr && !isEligible(expected)) continue;
      isCovered = true;
      if (isMet_[at->second]) continue;
      isMet_[at->second] = true;
      break;
    }
    if (!isCovered) strays_.push_back(diagnostic);
    return isCovered;
  }

  static Finding unexpected(const Diagnostic& diagnostic, std::vector<Location> locations) {
    return {"unexpected-diagnostic", Severity::Error,
            fmt::format("unexpected {}: {}", diagnostic.kind, diagnostic.message), std::move(locations)};
  }

  Finding missing(const Expected& expected) const {
    Finding finding{"missing-diagnostic",
                    Severity::Error,
                    fmt::format("expected {} \"{}\" was not produced", expected.kind, expected.text),
                    {expected.location}};
    const auto stray = std::ranges::find_if(strays_, [&](const Diagnostic& diagnostic) {
      return (diagnostic.kind == "note") == (expected.kind == "note") && expected.fits(diagnostic.message);
    });
    if (stray == strays_.end()) return finding;
    const Place place = placeOf(stray->location);
    const std::string offset =
        place == Place() ? ", which is @unknown"
        : place.first != expected.location.file
            ? ""
            : fmt::format(", which is @{:+}", int64_t{place.second} - int64_t{expected.location.line});
    finding.locations.emplace_back(stray->location).note = fmt::format(
        "{} {} with that text is here{}", stray->kind == "error" ? "an" : "a", stray->kind, offset);
    return finding;
  }

  bool endWithout(std::string_view cause, std::vector<Finding> surprises, Report& report) {
    report.verdict.notChecked.push_back({"the program", fmt::format("{} ended the command", cause)});
    for (size_t i = 0; i < expected_.size(); ++i) {
      if (expected_[i].kind != "note") continue;
      isMet_[i] = true;
      report.verdict.notChecked.push_back({"the note expected at " + toString(expected_[i].location),
                                           "only findings have notes, and a syntax error is none"});
    }
    conclude(std::move(surprises), report);
    return true;
  }

  void conclude(std::vector<Finding> surprises, Report& report) const {
    report.verdict.findings = std::move(surprises);
    // What an interrupted run did not reach is not known to be missing.
    if (report.isPartial) return;
    for (size_t i = 0; i < expected_.size(); ++i) {
      if (!isMet_[i]) report.verdict.findings.push_back(missing(expected_[i]));
    }
  }

  Verify mode_;
  std::set<std::string> files_;
  std::set<std::string> programs_;
  std::vector<Expected> expected_;
  std::multimap<Place, size_t> byPlace_;
  std::vector<bool> isMet_;
  /// The diagnostics that nothing expected.
  std::vector<Diagnostic> strays_;
};

}  // namespace

Report verifyDiagnostics(const Input& input, Verify mode, report::Command kind,
                         const std::function<Report()>& command) {
  Verifier verifier(input, mode);
  Report report{.command = kind, .inputs = {input.path}};
  try {
    report = command();
  } catch (const InputError& error) {
    if (verifier.judge(error, report)) return report;
    throw;
  } catch (const Unsupported& error) {
    if (verifier.judge(error, report)) return report;
    throw;
  }
  verifier.judge(report);
  return report;
}

}  // namespace tilegauge::driver
