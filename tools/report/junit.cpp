#include "tools/report/junit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/report/markup.h"
#include "tools/report/result_text.h"

namespace tilegauge::report {
namespace {

/// Readers refuse a file of some tens of megabytes.
constexpr size_t kMostTextBytes = size_t{64} << 10;

std::string escapedLines(std::string_view text) {
  const bool isCut = text.size() > kMostTextBytes;
  std::string markup;
  for (text = text.substr(0, kMostTextBytes); !text.empty();) {
    const size_t end = std::min(text.find('\n'), text.size());
    markup += escaped(text.substr(0, end)) + '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return isCut ? markup + "(the rest is left out)\n" : markup;
}

std::string titleOf(const Result& result) {
  if (!result.report) return result.name();
  const Report& report = *result.report;
  std::string title = report.equivalence ? fmt::to_string(fmt::join(report.inputs, " and ")) : result.name();
  if (!report.machine.empty()) title += " on " + report.machine;
  return report.settings.empty() ? title : fmt::format("{} ({})", title, fmt::join(report.settings, ", "));
}

std::string bodyOf(const Result& result) {
  const Status status = result.status();
  const std::string diagnostics = escapedLines(diagnosticsOf(result));
  std::string xml;
  if (status == Status::NotRun) {
    xml = fmt::format("      <skipped message=\"{}\"/>\n", escaped(result.reason()));
  } else if (status != Status::Ok) {
    const std::string type =
        status != Status::Wrong
            ? std::string(nameOf(status))
            : std::ranges::find(result.report->verdict.findings, Severity::Error, &Finding::severity)->rule;
    xml = fmt::format("      <{0} message=\"{1}\" type=\"{2}\">{3}</{0}>\n",
                      status == Status::Wrong ? "failure" : "error", escaped(result.reason()), escaped(type),
                      diagnostics);
  }
  if (result.report) xml += fmt::format("      <system-out>{}</system-out>\n", escapedLines(toText(result)));
  if (status == Status::Ok && !diagnostics.empty())
    xml += fmt::format("      <system-err>{}</system-err>\n", diagnostics);
  return xml;
}

}  // namespace

std::string toJunit(const Results& results) {
  const std::string suite = fmt::format("tilegauge.{}", nameOf(results.command));
  std::string cases;
  double seconds = 0;
  // GitLab keeps only the first case of a name.
  std::map<std::string, size_t> uses;
  for (const Result& result : results.each) {
    std::string title = escaped(titleOf(result));
    if (const size_t use = ++uses[title]; use > 1) title += fmt::format(" #{}", use);
    cases += fmt::format(
        "    <testcase classname=\"{}\" name=\"{}\" file=\"{}\" time=\"{:.3f}\">\n{}    </testcase>\n", suite,
        title, escaped(result.path), result.hostSeconds, bodyOf(result));
    seconds += result.hostSeconds;
  }
  const size_t failures = results.count(Status::Wrong);
  const size_t skipped = results.count(Status::NotRun);
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", results.each.size(), failures,
                  results.each.size() - results.count(Status::Ok) - failures - skipped, seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tilegauge\" {0}>\n"
      "  <testsuite name=\"{1}\" {0} skipped=\"{2}\">\n{3}  </testsuite>\n</testsuites>\n",
      counts, suite, skipped, cases);
}

}  // namespace tilegauge::report
