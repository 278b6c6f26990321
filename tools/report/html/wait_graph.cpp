#include <algorithm>
#include <map>

#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"

// The waiters are boxes, one below the other, in a grid that lets each be as tall as its text. Neighbours are
// joined by a straight arrow, and all others by one that goes round on the left.
namespace tilegauge::report::html {
namespace {

/// A box has four rows of the grid. Arrows arrive below its first and leave below its second; the last is the
/// gap.
constexpr size_t kRowsOfABox = 4;
constexpr size_t kLanePixels = 12;

Markup describe(const Waiter& waiter, const Markup& badge, const Sources& sources) {
  return markup("<p><b>{}</b>{}</p><p>{}</p>{}{}", waiter.who, badge, waiter.waiting,
                placeOf(waiter.location), excerptOf(waiter.location, sources, 0));
}

class Drawing {
 public:
  Drawing(const std::vector<Waiter>& waiters, const Sources& sources)
      : waiters_(waiters), sources_(sources), reaches_(waiters.size(), std::vector<bool>(waiters.size())) {
    for (size_t start = 0; start < waiters.size(); ++start) {
      std::vector<size_t> open = waiters[start].waitsFor;
      while (!open.empty()) {
        const size_t at = open.back();
        open.pop_back();
        if (reaches_[start].at(at)) continue;
        reaches_[start][at] = true;
        open.insert(open.end(), waiters[at].waitsFor.begin(), waiters[at].waitsFor.end());
      }
    }
  }

  Markup draw() const {
    const std::map<size_t, size_t> lanes = assignLanes();
    Markup parts;
    bool hasCycle = false;
    for (size_t from = 0; from < waiters_.size(); ++from) {
      parts += boxOf(from);
      hasCycle = hasCycle || reaches_[from][from];
      for (const size_t to : waiters_[from].waitsFor)
        parts += areNeighbours(from, to) ? straightArrow(from, to) : roundArrow(from, to, lanes.at(to));
    }
    return markup("<h4>Wait-for graph</h4>\n{}<div class=\"waits\">\n{}</div>\n",
                  remark(hasCycle ? "An arrow leads to what a party waits for. The thick ones close a cycle."
                                  : "An arrow leads to what a party waits for."),
                  parts);
  }

 private:
  static bool areNeighbours(size_t a, size_t b) { return a + 1 == b || b + 1 == a; }
  static size_t firstRowOf(size_t box) { return kRowsOfABox * box + 1; }

  /// The arrows to one box share a lane, and so do those that do not pass each other. The shortest are
  /// inmost.
  std::map<size_t, size_t> assignLanes() const {
    std::map<size_t, std::pair<size_t, size_t>> spans;
    for (size_t from = 0; from < waiters_.size(); ++from) {
      for (const size_t to : waiters_[from].waitsFor) {
        if (areNeighbours(from, to)) continue;
        auto& [first, last] = spans.try_emplace(to, to, to).first->second;
        first = std::min(first, from);
        last = std::max(last, from);
      }
    }
    std::multimap<size_t, size_t> byLength;
    for (const auto& [to, span] : spans) byLength.emplace(span.second - span.first, to);
    std::map<size_t, size_t> lanes;
    std::vector<size_t> lanesTaken(waiters_.size());
    for (const auto& [length, to] : byLength) {
      const auto first = lanesTaken.begin() + spans.at(to).first;
      lanes[to] = *std::max_element(first, first + length + 1) + 1;
      std::fill_n(first, length + 1, lanes[to]);
    }
    return lanes;
  }

  Markup boxOf(size_t index) const {
    const Waiter& waiter = waiters_[index];
    const bool isAwaited = std::ranges::any_of(reaches_, [&](const auto& reached) { return reached[index]; });
    const char* role = reaches_[index][index]                 ? "in a cycle"
                       : isAwaited && waiter.waitsFor.empty() ? "waits for no other"
                                                              : nullptr;
    return markup(
        "<div class=\"waiter{}\" style=\"grid-row:{}/span {}\">{}</div>\n", role == nullptr ? "" : " cause",
        firstRowOf(index), kRowsOfABox - 1,
        describe(waiter, role == nullptr ? Markup() : markup(R"( <span class="badge">{}</span>)", role),
                 sources_));
  }

  Markup attributesOf(std::string_view kind, size_t from, size_t to) const {
    return markup(R"(class="{} {}{}" title="{} waits for {}")", kind, to > from ? "down" : "up",
                  reaches_[to][from] ? " tied" : "", waiters_[from].who, waiters_[to].who);
  }

  Markup straightArrow(size_t from, size_t to) const {
    return markup("<div {} style=\"grid-row:{}\">waits for</div>\n", attributesOf("straight", from, to),
                  firstRowOf(std::max(from, to)) - 1);
  }

  Markup roundArrow(size_t from, size_t to, size_t lane) const {
    const size_t leaves = firstRowOf(from) + 2;
    const size_t arrives = firstRowOf(to) + 1;
    return markup("<div {} style=\"grid-row:{}/{};width:{}px\"></div>\n", attributesOf("round", from, to),
                  std::min(leaves, arrives), std::max(leaves, arrives), (lane + 1) * kLanePixels);
  }

  const std::vector<Waiter>& waiters_;
  const Sources& sources_;
  /// By at least one arrow.
  std::vector<std::vector<bool>> reaches_;
};

}  // namespace

Markup waitGraphOf(const std::vector<Waiter>& waiters, const Sources& sources) {
  std::vector<bool> isDrawn(waiters.size());
  for (size_t i = 0; i < waiters.size(); ++i) {
    if (i == 0 || !waiters[i].waitsFor.empty()) isDrawn[i] = true;
    for (const size_t other : waiters[i].waitsFor) isDrawn.at(other) = true;
  }
  // Those that no arrow touches are folded away.
  std::vector<Waiter> drawn;
  std::vector<size_t> boxOf;
  Markup others;
  for (size_t i = 0; i < waiters.size(); ++i) {
    boxOf.push_back(drawn.size());
    if (isDrawn[i]) {
      drawn.push_back(waiters[i]);
    } else {
      others += markup("<li>{}</li>\n", describe(waiters[i], {}, sources));
    }
  }
  for (Waiter& waiter : drawn) {
    for (size_t& other : waiter.waitsFor) other = boxOf[other];
  }
  Markup graph = Drawing(drawn, sources).draw();
  if (others.empty()) return graph;
  return markup("{}<details><summary>Also blocked</summary><ul class=\"places\">\n{}</ul></details>\n", graph,
                others);
}

}  // namespace tilegauge::report::html
