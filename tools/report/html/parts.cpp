#include "tools/report/html/parts.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "tools/report/report.h"
#include "tools/report/table.h"

namespace tilegauge::report::html {

std::string timeOf(double seconds) {
  std::string text = withPrefix(seconds, "s");
  if (text.ends_with("us")) text.replace(text.size() - 2, 1, "µ");
  return text;
}

std::string rateOf(double perSecond, const std::string& unit) {
  const bool isCount = !unit.empty() && std::islower(static_cast<unsigned char>(unit[0])) != 0;
  return withPrefix(perSecond, (isCount ? "" : unit) + "/s");
}

bool isArithmetic(const sim::Usage& usage) { return usage.unit.ends_with("OP") || usage.unit == "op"; }

const sim::Usage* mainArithmeticOf(const sim::Profile& profile) {
  const auto rankOf = [&](const sim::Usage& usage) {
    // Every kernel computes addresses.
    return std::tuple(usage.resource != "integer" && usage.resource != "special",
                      shareOfPeak(usage, profile.cycles));
  };
  const sim::Usage* best = nullptr;
  for (const sim::Usage& usage : profile.usage) {
    if (!isArithmetic(usage) || shareOfPeak(usage, profile.cycles) <= 0) continue;
    if (best == nullptr || rankOf(usage) > rankOf(*best)) best = &usage;
  }
  return best;
}

Markup bar(double share, std::string_view colour) {
  return markup(R"(<span class="bar"><i class="{}" style="width:{:.1f}%"></i></span>)", colour,
                100 * std::clamp(share, 0.0, 1.0));
}

Markup stackedBar(const sim::Profile& profile, const Palette& palette) {
  Markup parts;
  for (const sim::Stall& stall : profile.stalls) {
    const double share = shareOf(stall.cycles, profile.cycles);
    parts += markup(R"(<i class="{}" style="width:{:.2f}%" title="{}: {}"></i>)",
                    palette.classOf(stall.reason), 100 * share, stall.reason, percent(share));
  }
  return markup(R"(<span class="bar stacked">{}</span>)", parts);
}

Markup key(std::string_view colour, std::string_view text, std::string_view tip) {
  return markup(R"(<span class="key"{}><i class="{}"></i>{}</span>)",
                tip.empty() ? Markup() : markup(R"( title="{}")", tip), colour, text);
}

Markup remark(std::string_view text) { return markup("<p class=\"remark\">{}</p>\n", text); }

Markup omission(size_t all, size_t shown, std::string_view noun) {
  if (all <= shown) return {};
  return remark(fmt::format("and {} more {}{}", grouped(all - shown), noun, all - shown == 1 ? "" : "s"));
}

Markup table(const std::vector<std::string_view>& headings, const Markup& rows) {
  if (rows.empty()) return {};
  Markup cells;
  for (const std::string_view heading : headings) {
    cells += heading.starts_with('>') ? markup(R"(<th class="n">{}</th>)", heading.substr(1))
                                      : markup("<th>{}</th>", heading);
  }
  return markup("<div class=\"wide\"><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>\n",
                cells, rows);
}

Markup placeOf(const Location& location) {
  return location.file.empty() ? Markup() : markup(R"(<code class="place">{}</code>)", toString(location));
}

Markup codeOf(std::string_view line) {
  constexpr size_t kTabStop = 4;
  std::string text;
  for (const char letter : line) {
    if (letter == '\t') {
      text.append(kTabStop - text.size() % kTabStop, ' ');
    } else {
      text += letter;
    }
  }
  return markup("<code>{}</code>", text);
}

Markup excerptOf(const Location& location, const Sources& sources, uint32_t context) {
  if (!sources.lineOf(location.file, location.line)) return {};
  Markup rows;
  for (uint32_t line = location.line - std::min(context, location.line - 1); line <= location.line + context;
       ++line) {
    if (const std::optional<std::string> text = sources.lineOf(location.file, line)) {
      rows +=
          markup(R"(<div class="{}"><span>{}</span>{}</div>)", line == location.line ? "here" : "near", line,
                 codeOf(context == 0 ? text->substr(std::min(text->find_first_not_of(" \t"), text->size()))
                                     : *text));
    }
  }
  return markup("<div class=\"excerpt\">{}</div>\n", rows);
}

}  // namespace tilegauge::report::html
