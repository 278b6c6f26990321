#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/order.h"
#include "tools/report/svg.h"
#include "tools/report/table.h"

namespace tilegauge::report::html {
namespace {

/// In pixels: the plot, and what surrounds it.
constexpr double kLeft = 58;
constexpr double kTop = 8;
constexpr double kWidth = 410;
constexpr double kHeight = 250;
constexpr double kRight = 12;
constexpr double kBottom = 42;
constexpr double kLineHeight = 13;

constexpr size_t kMostCalls = 40;
/// With more, each is drawn for one level of memory only.
constexpr size_t kMostCallsInFull = 4;

struct Level {
  std::string_view resource;
  std::string_view colour;
};

/// The outermost first.
constexpr auto kLevels =
    std::to_array<Level>({{"dram", "wait2"}, {"l2", "wait4"}, {"shared", "wait3"}, {"exchange", "wait2"}});

/// One call, held against one level of memory.
struct Dot {
  size_t call = 0;
  const sim::Usage* arithmetic = nullptr;
  /// Empty if it moves nothing at any level.
  std::optional<size_t> level;
  /// Operations for each byte, and for each second.
  double intensity = 0;
  double rate = 0;
};

struct Plot {
  std::vector<Dot> dots;
  /// For each second: operations by resource, and bytes by level.
  std::map<std::string, std::pair<double, std::string>> peaks;
  std::map<size_t, double> bandwidths;
};

Plot plotOf(const Timing& timing) {
  std::vector<size_t> calls(timing.calls.size());
  std::iota(calls.begin(), calls.end(), 0);
  std::erase_if(calls, [&](size_t call) { return mainArithmeticOf(timing.calls[call].profile) == nullptr; });
  putLargestFirst(calls, [&](size_t call) { return timing.calls[call].profile.cycles; });
  calls.resize(std::min(calls.size(), kMostCalls));
  Plot plot;
  for (const size_t call : calls) {
    const sim::Profile& profile = timing.calls[call].profile;
    const sim::Usage* arithmetic = mainArithmeticOf(profile);
    const double rate = arithmetic->used / timing.secondsOf(profile.cycles);
    plot.peaks[arithmetic->resource] = {arithmetic->peakPerCycle / timing.secondsOf(1), arithmetic->unit};
    const size_t before = plot.dots.size();
    for (size_t level = 0; level < kLevels.size(); ++level) {
      const auto moved = std::ranges::find(profile.usage, kLevels[level].resource, &sim::Usage::resource);
      if (moved == profile.usage.end() || shareOfPeak(*moved, profile.cycles) <= 0) continue;
      plot.dots.push_back({call, arithmetic, level, arithmetic->used / moved->used, rate});
      plot.bandwidths[level] = moved->peakPerCycle / timing.secondsOf(1);
      if (calls.size() > kMostCallsInFull) break;
    }
    if (plot.dots.size() == before) plot.dots.push_back({call, arithmetic, std::nullopt, 0, rate});
  }
  return plot;
}

/// Far enough to both sides of every ridge for the roof to show its shape.
LogAxis intensityAxis(const Plot& plot) {
  std::vector<double> values;
  for (const Dot& dot : plot.dots) {
    if (dot.level) values.push_back(dot.intensity);
  }
  for (const auto& [level, bandwidth] : plot.bandwidths) {
    for (const auto& [resource, peak] : plot.peaks)
      values.insert(values.end(), {peak.first / bandwidth / 8, peak.first / bandwidth * 6});
  }
  return LogAxis(values);
}

LogAxis rateAxis(const Plot& plot) {
  std::vector<double> values;
  values.reserve(plot.dots.size());
  for (const Dot& dot : plot.dots) values.push_back(dot.rate / 1.5);
  for (const auto& [resource, peak] : plot.peaks)
    values.insert(values.end(), {peak.first / 20, peak.first * 1.6});
  return LogAxis(values);
}

class Roofline {
 public:
  Roofline(const Timing& timing, Plot plot)
      : timing_(timing), plot_(std::move(plot)), across_(intensityAxis(plot_)), up_(rateAxis(plot_)) {}

  Markup draw() const {
    Markup legend;
    for (const auto& [level, bandwidth] : plot_.bandwidths) {
      legend +=
          markup(R"(<span class="key"><svg viewBox="-6 -6 12 12"><path class="dot {}" d="M0 0{}"/></svg>)"
                 "{}, at most {}</span>",
                 kLevels[level].colour, kMarks[level], kLevels[level].resource, rateOf(bandwidth, "B"));
    }
    if (std::ranges::any_of(plot_.dots, [](const Dot& dot) { return !dot.level; }))
      legend += key("work", "moves no data: at the right edge");
    return markup(R"(<figure class="roofline"><svg viewBox="0 0 {} {}" role="img" aria-label="Roofline">)"
                  "\n{}{}{}</svg>\n<p class=\"legend\">{}</p></figure>\n",
                  kLeft + kWidth + kRight, kTop + kHeight + kBottom, axes(), roofs(), dots(), legend);
  }

 private:
  double x(double intensity) const { return kLeft + kWidth * across_.placeOf(intensity); }
  double y(double rate) const { return kTop + kHeight * (1 - up_.placeOf(rate)); }

  std::string unit() const {
    const std::string& first = plot_.peaks.begin()->second.second;
    const auto isSame = [&](const auto& peak) { return peak.second.second == first; };
    return std::ranges::all_of(plot_.peaks, isSame) ? first : "op";
  }

  Markup axes() const {
    constexpr double kBase = kTop + kHeight;
    Markup svg;
    for (const double tick : plot_.bandwidths.empty() ? std::vector<double>() : across_.ticks()) {
      svg += markup(
          R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" class="middle">{4}</text>)",
          x(tick), kTop, kBase, kBase + 15, tick < 999 ? fmt::format("{:.3g}", tick) : withPrefix(tick, ""));
    }
    for (const double tick : up_.ticks()) {
      svg += markup(R"(<path class="grid" d="M{} {:.1f}h{}"/><text x="{}" y="{:.1f}" class="end">{}</text>)",
                    kLeft, y(tick), kWidth, kLeft - 5, y(tick) + 4, withPrefix(tick, ""));
    }
    return svg + markup(R"(<path class="frame" d="M{0} {1}V{2}h{3}"/>)"
                        R"(<text x="{4}" y="{5}" class="middle">{7} for each byte moved</text>)"
                        R"svg(<text x="{6}" y="12" class="middle" transform="rotate(-90)">{7}/s</text>)svg"
                        "\n",
                        kLeft, kTop, kBase, kWidth, kLeft + kWidth / 2, kBase + 34, -kTop - kHeight / 2,
                        unit());
  }

  Markup roofs() const {
    std::multimap<double, std::string, std::greater<>> peaks;
    for (const auto& [resource, peak] : plot_.peaks)
      peaks.emplace(peak.first, resource + " " + rateOf(peak.first, peak.second));
    double widest = 0;
    Markup svg;
    for (const auto& [level, bandwidth] : plot_.bandwidths) {
      widest = std::max(widest, bandwidth);
      const double start = std::max(across_.least(), up_.least() / bandwidth);
      const double top = peaks.begin()->first;
      svg += markup(R"(<path class="roof {}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"><title>{}: {}</title></path>)",
                    kLevels[level].colour, x(start), y(start * bandwidth), x(top / bandwidth), y(top),
                    kLevels[level].resource, rateOf(bandwidth, "B"));
    }
    double lastLabel = -kLineHeight;
    for (const auto& [peak, label] : peaks) {
      // A label goes below its roof where the one before is in the way.
      const double above = y(peak) - 5;
      lastLabel = above >= lastLabel + kLineHeight + 5 ? above : std::max(y(peak), lastLabel) + kLineHeight;
      svg += markup(R"(<path class="roof work" d="M{0:.1f} {1:.1f}H{2}"/>)"
                    R"(<text x="{2}" y="{3:.1f}" class="end strong">{4}</text>)",
                    widest == 0 ? kLeft : x(peak / widest), y(peak), kLeft + kWidth, lastLabel, label);
    }
    return svg;
  }

  std::string tipOf(const Dot& dot) const {
    const sim::CallOutcome& call = timing_.calls[dot.call];
    const sim::Usage& arithmetic = *dot.arithmetic;
    std::string tip = fmt::format("call {}, {}: {}, {} of the {} peak", dot.call + 1, call.entry,
                                  rateOf(dot.rate, arithmetic.unit),
                                  percent(shareOfPeak(arithmetic, call.profile.cycles)), arithmetic.resource);
    if (!dot.level) return tip;
    return tip + fmt::format("; {:.3g} {} for each byte of {}", dot.intensity, arithmetic.unit,
                             kLevels[*dot.level].resource);
  }

  Markup dots() const {
    Markup marks;
    Markup numbers;
    std::vector<std::pair<double, double>> numbered;
    for (const Dot& dot : plot_.dots) {
      const double across = dot.level ? x(dot.intensity) : kLeft + kWidth;
      const double down = y(dot.rate);
      marks += markup("<path class=\"dot {}\" d=\"M{:.1f} {:.1f}{}\"><title>{}</title></path>\n",
                      dot.level ? kLevels[*dot.level].colour : "work", across, down,
                      kMarks[dot.level.value_or(1)], tipOf(dot));
      if (timing_.calls.size() == 1) continue;
      // Its number goes above it, or else below, or else only in its tooltip.
      for (const double level : {down - 8, down + 16}) {
        const auto isInTheWay = [&](const auto& other) {
          return std::abs(other.first - across) < kLineHeight &&
                 std::abs(other.second - level) < 1.5 * kLineHeight;
        };
        if (std::ranges::any_of(numbered, isInTheWay)) continue;
        numbered.emplace_back(across, level);
        numbers += markup(R"(<text x="{:.1f}" y="{:.1f}" class="middle strong">{}</text>)", across, level,
                          dot.call + 1);
        break;
      }
    }
    return marks + numbers;
  }

  const Timing& timing_;
  Plot plot_;
  LogAxis across_;
  LogAxis up_;
};

}  // namespace

Markup rooflineOf(const Timing& timing) {
  if (timing.total.cycles == 0) return {};
  Plot plot = plotOf(timing);
  if (plot.dots.empty()) {
    return remark(
               "No point to draw: the run has none of the arithmetic that is counted, which on an AIE array "
               "or an IPU is that of the matrix units.") +
           usageOf(timing);
  }
  return remark(
             "A mark is a call, at the intensity that it has for one level of memory. Under a slope, that "
             "level's bandwidth bounds it; under the flat roof, arithmetic does.") +
         markup("<div class=\"pair\">\n{}{}</div>\n", Roofline(timing, std::move(plot)).draw(),
                usageOf(timing));
}

}  // namespace tilegauge::report::html
