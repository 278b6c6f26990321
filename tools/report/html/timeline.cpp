#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "isa/base/text.h"
#include "tools/report/html/lanes.h"
#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/table.h"

// Each strip is an SVG that is stretched to the page's width, so all text is HTML around it.
namespace tilegauge::report::html {
namespace {

/// The heights that a share is rounded to.
constexpr int kOverviewSteps = 120;
constexpr int kLaneSteps = 14;
/// Lanes have fewer columns where there are many of them, to keep the page small.
constexpr size_t kMostColumnsOfAllLanes = 32'768;
/// As many as page.css has room for.
constexpr size_t kLanesInView = 24;
constexpr size_t kTips = 64;
constexpr size_t kReasonsInATip = 4;
constexpr size_t kMostCalls = 200;

/// From the bottom up.
constexpr auto kStacking =
    std::to_array<std::string_view>({"work", "move", "copy", "wait1", "wait2", "wait3", "wait4", "wait5",
                                     Palette::kShared, "launch", "stuck"});

/// The outline of columns of these heights.
std::string skylineOf(const std::vector<int>& heights, int steps) {
  std::string path = fmt::format("M0 {}", steps);
  int height = 0;
  for (size_t column = 0; column <= heights.size(); ++column) {
    const int next = column < heights.size() ? heights[column] : 0;
    if (next != height) path += fmt::format("H{}V{}", column, steps - next);
    height = next;
  }
  return path;
}

class Chart {
 public:
  Chart(const Sketch& sketch, const Palette& palette)
      : sketch_(sketch), palette_(palette), window_(sketch.recording().window()) {}

  Markup draw() {
    Markup rows = row({"cycle"}, axis()) + row({"calls"}, calls());
    if (const Lane overview = overviewOf(sketch_); overview.tracks > 1) {
      rows += row(markup("mean of {} units<br>0 to 100%", grouped(overview.tracks)),
                  strip(overview, 1, kOverviewSteps, tipsOf(overview)), "overview");
    }
    const std::vector<Lane> lanes = lanesOf(sketch_);
    const size_t step = std::max<size_t>(1, (lanes.size() * binCount() - 1) / kMostColumnsOfAllLanes + 1);
    const bool hasNames = std::ranges::any_of(lanes, [](const Lane& lane) { return !lane.name.empty(); });
    Markup list;
    for (size_t i = 0; i < lanes.size(); ++i) {
      const Lane& lane = lanes[i];
      const bool startsGroup = i == 0 || lanes[i - 1].group != lane.group;
      const bool isSplit = i + 1 < lanes.size() && lanes[i + 1].group == lane.group;
      const std::string tip = fmt::format("{}{}{}: {}", lane.group, lane.name.empty() ? "" : ", ", lane.name,
                                          describe(reasonsOf(lane), lane.tracks * length()));
      list += row(markup(R"(<b>{}</b> <span title="{}">{}</span>)", startsGroup ? lane.group : "", lane.name,
                         lane.name),
                  strip(lane, step, kLaneSteps, markup("<title>{}</title>", tip)),
                  startsGroup && isSplit ? "lane first" : "lane");
    }
    return markup("{}<div class=\"timeline{}\" tabindex=\"0\"><div class=\"top\">\n{}</div>\n{}</div>\n{}",
                  legend(), hasNames ? " named" : "", rows, list,
                  lanes.size() > kLanesInView
                      ? remark(fmt::format("{} rows: scroll for the rest.", lanes.size()))
                      : Markup());
  }

 private:
  sim::Cycle length() const { return window_.end - window_.begin; }
  size_t binCount() const { return std::min<size_t>((length() - 1) / sketch_.binWidth() + 1, Sketch::kBins); }
  double percentAt(sim::Cycle cycle) const { return 100 * shareOf(cycle - window_.begin, length()); }

  /// The last bin may reach past the end.
  CycleRange cyclesOf(size_t firstBin, size_t bins) const {
    const sim::Cycle begin = window_.begin + firstBin * sketch_.binWidth();
    return {begin, std::min(begin + bins * sketch_.binWidth(), window_.end)};
  }

  static Markup row(const Markup& label, const Markup& picture, std::string_view kind = "") {
    return markup("<div class=\"row {}\"><p>{}</p>{}</div>\n", kind, label, picture);
  }

  static std::string describe(const std::vector<sim::Stall>& reasons, sim::Cycle cycles) {
    std::string text;
    for (size_t i = 0; i < std::min(reasons.size(), kReasonsInATip); ++i)
      text += fmt::format("{}{} {}", i == 0 ? "" : ", ", percent(shareOf(reasons[i].cycles, cycles)),
                          reasons[i].reason);
    return text.empty() ? "idle" : text;
  }

  Markup axis() const {
    constexpr sim::Cycle kMostTicks = 7;
    constexpr sim::Cycle kRoomOfALabel = 12;
    sim::Cycle step = 1;
    for (int i = 0; length() / step >= kMostTicks; ++i) step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    Markup ticks;
    for (sim::Cycle at = (window_.begin + step - 1) / step * step;
         at < window_.end - length() / kRoomOfALabel; at += step) {
      ticks += markup(R"(<span style="left:{:.2f}%" title="{}">{}</span>)", percentAt(at),
                      timeOf(at / (sketch_.recording().clockMhz() * 1e6)), grouped(at));
    }
    return markup(R"(<div class="axis">{}</div>)", ticks);
  }

  Markup calls() const {
    Markup spans;
    for (const Recording::CallSpan& call : sketch_.recording().calls()) {
      const auto [begin, end] = call.cycles;
      if (end - begin < length() / kMostCalls) continue;
      spans +=
          markup(R"(<span style="left:{0:.2f}%;width:{1:.2f}%" title="call {2}, {3}: cycles {4} to {5}">)"
                 "{2} {3}</span>",
                 percentAt(begin), percentAt(end) - percentAt(begin), call.number, call.entry, grouped(begin),
                 grouped(end));
    }
    return markup(R"(<div class="calls">{}</div>)", spans);
  }

  Markup tipsOf(const Lane& lane) const {
    const size_t step = (binCount() + kTips - 1) / kTips;
    Markup tips;
    for (size_t bin = 0; bin < binCount(); bin += step) {
      const auto [begin, end] = cyclesOf(bin, step);
      tips += markup(R"(<rect x="{}" width="{}" height="{}"><title>cycles {} to {}: {}</title></rect>)", bin,
                     step, kOverviewSteps, grouped(begin), grouped(end),
                     describe(reasonsOf(lane, bin, step), lane.tracks * (end - begin)));
    }
    return tips;
  }

  /// Each column is `step` bins, and stacks the colours by their shares of it.
  Markup strip(const Lane& lane, size_t step, int steps, const Markup& tips) {
    const size_t columns = (binCount() + step - 1) / step;
    std::vector<sim::Cycle> stacked(columns);
    std::vector<int> heights(columns);
    Markup paths;
    for (const std::string_view colour : kStacking) {
      for (const auto& [reason, bins] : lane.bins) {
        if (palette_.classOf(reason) != colour) continue;
        reasonsByColour_[colour].insert(reason);
        for (size_t bin = 0; bin < binCount(); ++bin) stacked[bin / step] += bins[bin];
      }
      const std::vector<int> below = heights;
      for (size_t column = 0; column < columns; ++column) {
        const auto [begin, end] = cyclesOf(column * step, step);
        heights[column] =
            std::lround(steps * std::min(shareOf(stacked[column], lane.tracks * (end - begin)), 1.0));
      }
      // Each outline reaches down to the base, and those below it are drawn over it.
      if (heights != below)
        paths = markup(R"(<path class="{}" d="{}"/>)", colour, skylineOf(heights, steps)) + paths;
    }
    return markup(R"(<svg viewBox="0 0 {:.2f} {}" preserveAspectRatio="none">{}{}</svg>)",
                  static_cast<double>(length()) / (sketch_.binWidth() * step), steps, paths, tips);
  }

  Markup legend() const {
    Markup keys;
    for (const std::string_view colour : kStacking) {
      const auto reasons = reasonsByColour_.find(colour);
      if (reasons == reasonsByColour_.end()) continue;
      std::string names;
      for (const std::string& reason : reasons->second) names += (names.empty() ? "" : ", ") + reason;
      keys += colour == Palette::kShared && reasons->second.size() > 1
                  ? key(colour, counted(reasons->second.size(), "other reason"), names)
                  : key(colour, names, meaningOf(*reasons->second.begin()).text);
    }
    return markup("<p class=\"legend\">{}{}</p>\n", keys, key("blank", "idle"));
  }

  const Sketch& sketch_;
  const Palette& palette_;
  CycleRange window_;
  /// Of the strips drawn so far.
  std::map<std::string_view, std::set<std::string>> reasonsByColour_;
};

}  // namespace

Markup timelineOf(const Sketch& sketch, const Palette& palette, bool maySample) {
  const Recording& recording = sketch.recording();
  if (recording.cycles() == 0) return {};
  Markup warnings;
  for (const std::string& warning : recording.warnings())
    warnings += markup("<p class=\"notice\">{}</p>\n", warning);
  if (recording.tracks().empty()) return warnings;
  std::string text = "Each row stacks the reasons by their shares of the time, with work at the bottom.";
  if (const std::string chosen = describe(recording.selection()); !chosen.empty())
    text += fmt::format(" It is limited to {}.", chosen);
  if (maySample) text += " An estimate shows only the part of large work that it has timed.";
  return remark(text) + warnings + Chart(sketch, palette).draw();
}

}  // namespace tilegauge::report::html
