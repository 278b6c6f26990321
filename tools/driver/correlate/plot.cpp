#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/base/text.h"
#include "tools/driver/correlate/correlation.h"
#include "tools/report/markup.h"
#include "tools/report/svg.h"
#include "tools/report/table.h"

namespace tilegauge::driver {
namespace {

using report::escaped;
using report::kMarks;

/// In pixels: the square of the plot, and what surrounds it.
constexpr double kLeft = 80;
constexpr double kTop = 44;
constexpr double kSide = 480;
constexpr double kBottom = 56;
constexpr double kLegendLeft = kLeft + kSide + 32;
constexpr double kLegendStep = 40;
constexpr double kLetterWidth = 7.5;
constexpr size_t kLeastLegendLetters = 42;

constexpr double kBand = 0.1;

/// Okabe and Ito's colours, which people with any kind of colour vision can tell apart.
constexpr std::array<std::string_view, 7> kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                      "#e69f00", "#56b4e9", "#000000"};

bool isDrawn(const MeasuredPoint& point) { return point.result.isOk() && point.result.seconds > 0; }

std::vector<double> timesOf(const std::vector<Suite>& suites) {
  std::vector<double> times;
  for (const Suite& suite : suites) {
    for (const MeasuredPoint& point : suite.points) {
      if (isDrawn(point)) times.insert(times.end(), {point.measuredSeconds(), point.result.seconds});
    }
  }
  return times;
}

/// The same on both axes, so that a perfect estimate lies on the diagonal.
struct Scale {
  report::LogAxis axis;

  double lengthOf(double ratio) const { return kSide * axis.lengthOf(ratio); }
  double x(double seconds) const { return kLeft + kSide * axis.placeOf(seconds); }
  double y(double seconds) const { return kTop + kSide - (x(seconds) - kLeft); }
};

std::string label(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, escaped(text));
}

std::string mark(size_t suite, double x, double y, std::string_view title) {
  return fmt::format(
      R"(<path d="M{:.1f} {:.1f}{}" fill="{colour}" fill-opacity="0.55" stroke="{colour}"><title>{}</title></path>)"
      "\n",
      x, y, kMarks[suite % kMarks.size()], escaped(title),
      fmt::arg("colour", kColours[suite % kColours.size()]));
}

std::string axesOf(const Scale& scale) {
  constexpr double kRight = kLeft + kSide;
  constexpr double kBase = kTop + kSide;
  const double above = scale.lengthOf(1 + kBand);
  const double below = -scale.lengthOf(1 - kBand);
  std::string svg =
      fmt::format("<path d=\"M{} {}v{:.1f}L{:.1f} {}H{}v{:.1f}L{:.1f} {}z\" fill=\"#e4e9ee\"/>\n", kLeft,
                  kBase, -above, kRight - above, kTop, kRight, below, kLeft + below, kBase);
  for (const double tick : scale.axis.ticks()) {
    const std::string time = report::withPrefix(tick, "s");
    svg += fmt::format("<path d=\"M{:.1f} {}V{}M{} {:.1f}H{}\" stroke=\"#ddd\"/>\n", scale.x(tick), kTop,
                       kBase, kLeft, scale.y(tick), kRight);
    svg += label(scale.x(tick), kBase + 18, R"(text-anchor="middle")", time);
    svg += label(kLeft - 6, scale.y(tick) + 4, R"(text-anchor="end")", time);
  }
  svg += fmt::format("<path d=\"M{0} {1}H{2}V{3}H{0}V{1}L{2} {3}\" fill=\"none\" stroke=\"#777\"/>\n", kLeft,
                     kBase, kRight, kTop);
  svg += label(kLeft, kTop - 16, R"(font-size="15" font-weight="bold")", "Estimated against measured time");
  svg += label(kLeft + 8, kTop + 18, R"(fill="#666")", "the model is too slow");
  svg += label(kRight - 8, kBase - 10, R"(fill="#666" text-anchor="end")", "the model is too fast");
  svg += label(kLeft + kSide / 2, kBase + 42, R"(text-anchor="middle")",
               fmt::format("measured (the band is within {:.0f}%)", 100 * kBand));
  return svg +
         label(-kTop - kSide / 2, 20, R"svg(text-anchor="middle" transform="rotate(-90)")svg", "estimated");
}

std::string legendOf(const Suite& suite, size_t index) {
  const Agreement found = suite.agreement();
  std::string figures = counted(found.points, "point");
  if (found.points != 0)
    figures += fmt::format(", mean {:.1f}%, worst {:.1f}%", found.meanErrorPercent, found.worstErrorPercent);
  if (found.rankCorrelation) figures += fmt::format(", rank {:.2f}", *found.rankCorrelation);
  const double y = kTop + 12 + kLegendStep * static_cast<double>(index);
  return mark(index, kLegendLeft, y - 4, suite.name) +
         label(kLegendLeft + 14, y, R"(font-weight="bold")", suite.name) +
         label(kLegendLeft + 14, y + 16, R"(fill="#444")", figures);
}

}  // namespace

std::string toSvg(const std::vector<Suite>& suites) {
  const Scale scale = {report::LogAxis(timesOf(suites))};
  std::string body = axesOf(scale);
  size_t letters = kLeastLegendLetters;
  for (size_t i = 0; i < suites.size(); ++i) {
    letters = std::max(letters, suites[i].name.size());
    body += legendOf(suites[i], i);
    for (const MeasuredPoint& point : suites[i].points) {
      if (!isDrawn(point)) continue;
      body += mark(i, scale.x(point.measuredSeconds()), scale.y(point.result.seconds),
                   fmt::format("{}: {}: {:+.1f}%", suites[i].name, point.name, point.errorPercent()));
    }
  }
  const double width = kLegendLeft + 24 + kLetterWidth * static_cast<double>(letters);
  const double height = kTop + std::max(kSide + kBottom, kLegendStep * static_cast<double>(suites.size()));
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(font-family="sans-serif" font-size="12">)"
      "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{2}</svg>\n",
      width, height, body);
}

}  // namespace tilegauge::driver
