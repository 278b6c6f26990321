#include <algorithm>

#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/notes.h"
#include "tools/report/order.h"

namespace tilegauge::report::html {
namespace {

constexpr size_t kMostFindings = 100;
constexpr size_t kMostPlaces = 24;

Markup placesOf(const Finding& finding, const Sources& sources) {
  std::vector<Location> places = notesOf(finding);
  if (!finding.locations.empty() && finding.locations.front().note.empty())
    places.insert(places.begin(), finding.locations.front());
  Markup items;
  for (size_t i = 0; i < std::min(places.size(), kMostPlaces); ++i) {
    items += markup("<li><p>{} {}</p>{}</li>\n", placeOf(places[i]), places[i].note,
                    excerptOf(places[i], sources,
                              places.size() == 1 ? 2
                              : i == 0           ? 1
                                                 : 0));
  }
  return markup("<ul class=\"places\">\n{}</ul>\n{}", items, omission(places.size(), kMostPlaces, "place"));
}

Markup articleOf(const Finding& finding, const Sources& sources) {
  const char* severity = finding.severity == Severity::Error ? "error" : "warning";
  Markup body = placesOf(finding, sources);
  if (!finding.waiters.empty()) {
    body = markup("{}<details><summary>All places</summary>\n{}</details>\n",
                  waitGraphOf(finding.waiters, sources), body);
  }
  return markup(
      "<article class=\"finding {0}\"><h3><span class=\"badge\">{0}</span> <code>{1}</code></h3>\n"
      "<p class=\"message\">{2}</p>\n{3}</article>\n",
      severity, finding.rule, finding.message, body);
}

}  // namespace

Markup findingsOf(const Verdict& verdict, const Sources& sources) {
  std::vector<const Finding*> findings;
  findings.reserve(verdict.findings.size());
  for (const Finding& finding : verdict.findings) findings.push_back(&finding);
  putLargestFirst(findings, [](const Finding* finding) { return finding->severity == Severity::Error; });
  Markup articles;
  for (size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i)
    articles += articleOf(*findings[i], sources);
  return articles + omission(findings.size(), kMostFindings, "finding");
}

}  // namespace tilegauge::report::html
