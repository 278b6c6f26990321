#include <algorithm>
#include <array>
#include <cmath>

#include "isa/base/text.h"
#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/order.h"
#include "tools/report/table.h"
#include "tools/report/trace/selection.h"

namespace tilegauge::report::html {
namespace {

/// The classes h1 to h10 of page.css.
constexpr int kShades = 10;
/// With more, cells have no room for their numbers.
constexpr size_t kMostColumnsWithText = 12;
constexpr size_t kMostAllocations = 6;

struct Cell {
  double share = 0;
  /// What the tooltip gives after the share.
  std::string amount;
  /// False for a tile without the resource.
  bool exists = true;
};

using CellOf = Cell (*)(const Totals::Tile&);

Cell loadCell(const Totals::Tile& tile) {
  return {std::min(shareOf(tile.load.busy, tile.cycles), 1.0), grouped(tile.load.busy) + " cycles"};
}

Cell memoryCell(const Totals::Tile& tile) {
  return {shareOf(tile.load.bytes, tile.load.capacity), grouped(tile.load.bytes) + " B",
          tile.load.capacity != 0};
}

std::string nameOf(const sim::TileLoad& load) { return load.kind + " " + report::nameOf(load.place); }

/// The share of the darkest shade, so that small loads can still be told apart.
double ceilingFor(double most) {
  for (const double ceiling : {0.01, 0.02, 0.05, 0.1, 0.2, 0.5}) {
    if (most <= ceiling) return ceiling;
  }
  return 1;
}

/// An array keeps its shape, with row 0 at the bottom. Other tiles are wrapped in the order of their numbers.
class Layout {
 public:
  explicit Layout(const std::vector<Totals::Tile>& tiles)
      : isArray_(tiles.front().load.place.row.has_value()) {
    const size_t count = tiles.back().load.place.index + 1;
    columns_ = isArray_       ? count
               : count <= 32  ? std::min<size_t>(count, 8)
               : count <= 192 ? 12
               : count <= 512 ? 32
                              : 64;
    for (const Totals::Tile& tile : tiles) {
      const auto [index, row] = tile.load.place;
      const size_t at = isArray_ ? row.value_or(0) * columns_ + index : index;
      cells_.resize(std::max(cells_.size(), (at / columns_ + 1) * columns_));
      cells_[at] = &tile;
    }
  }

  Markup draw(CellOf cellOf, double ceiling) const {
    const size_t rows = cells_.size() / columns_;
    const bool hasText = columns_ <= kMostColumnsWithText;
    Markup grid;
    for (size_t i = 0; i < rows; ++i) {
      const size_t row = isArray_ ? rows - 1 - i : i;
      grid += markup("\n<b>{}</b>", isArray_ || hasText || row % 4 == 0 ? labelOf(row) : "");
      for (size_t column = 0; column < columns_; ++column)
        grid += cellAt(cells_[row * columns_ + column], cellOf, ceiling, hasText);
    }
    grid += {"\n<b></b>"};
    for (size_t column = 0; column < columns_; ++column) {
      const bool isLabelled = hasText || column % (isArray_ ? 2 : 8) == 0;
      grid += markup("<u>{}</u>", isLabelled ? fmt::format("{}{}", isArray_ ? "" : "+", column) : "");
    }
    return markup("<div class=\"heat{}\" style=\"--columns:{}\">{}</div>\n", hasText ? "" : " dense",
                  columns_, grid);
  }

 private:
  std::string labelOf(size_t row) const {
    if (!isArray_) return std::to_string(row * columns_);
    const Totals::Tile* first = cells_[row * columns_];
    const std::string kind = first == nullptr ? "" : first->load.kind;
    return fmt::format("{} {}", kind.substr(0, kind.find(' ')), row);
  }

  static Markup cellAt(const Totals::Tile* tile, CellOf cellOf, double ceiling, bool hasText) {
    const Cell cell = tile == nullptr ? Cell{.exists = false} : cellOf(*tile);
    if (!cell.exists) return {"<i></i>"};
    if (cell.share == 0) return markup(R"(<i class="h0" title="{}"></i>)", nameOf(tile->load));
    const int shade = std::clamp(static_cast<int>(std::ceil(kShades * cell.share / ceiling)), 1, kShades);
    return markup(R"(<i class="{}" title="{}: {}, {}">{}</i>)",
                  cell.share > 1 ? "over" : fmt::format("h{}", shade), nameOf(tile->load),
                  percent(cell.share), cell.amount,
                  hasText ? fmt::format("{:.{}f}", 100 * cell.share, ceiling < 0.2 ? 1 : 0) : "");
  }

  bool isArray_;
  size_t columns_ = 0;
  std::vector<const Totals::Tile*> cells_;
};

Markup scaleOf(double ceiling, bool overflows) {
  Markup shades;
  for (int shade = 1; shade <= kShades; ++shade) shades += markup(R"(<i class="h{}"></i>)", shade);
  return markup("<p class=\"legend\">{}<span class=\"scale\">0 {} {:g}%</span>{}</p>\n", key("h0", "unused"),
                shades, 100 * ceiling, overflows ? key("over", "does not fit") : Markup());
}

Markup heatMapOf(const std::vector<Totals::Tile>& tiles, CellOf cellOf, std::string_view title,
                 std::string_view meaning) {
  size_t used = 0;
  double sum = 0;
  const Totals::Tile* top = &tiles.front();
  for (const Totals::Tile& tile : tiles) {
    const double share = cellOf(tile).share;
    used += share > 0 ? 1 : 0;
    sum += share;
    if (share > cellOf(*top).share) top = &tile;
  }
  const Cell most = cellOf(*top);
  const std::string summary =
      used == 0
          ? "None has any."
          : fmt::format("{} of {} in use, {} on average. Most: {}, {}.", grouped(used), grouped(tiles.size()),
                        percent(sum / used), nameOf(top->load), percent(most.share));
  const double ceiling = used == 0 ? 1 : ceilingFor(most.share);
  return markup("<figure><h3>{} <small>{}</small></h3>\n{}{}{}</figure>\n", title, meaning,
                Layout(tiles).draw(cellOf, ceiling), scaleOf(ceiling, most.share > 1), remark(summary));
}

Markup contentsOf(const sim::MemoryMap& map, const Sources& sources) {
  std::vector<sim::Allocation> parts = map.allocations;
  putLargestFirst(parts, &sim::Allocation::bytes);
  Markup rows;
  for (size_t i = 0; i < std::min(parts.size(), kMostAllocations); ++i) {
    const sim::Allocation& part = parts[i];
    const double share = shareOf(part.bytes, map.capacity);
    const std::string line = sources.lineOf(part.location.file, part.location.line).value_or("");
    rows += markup(
        "<tr><td><code>{}</code></td><td class=\"n\">{}</td><td class=\"n\">{}</td><td "
        "class=\"gauge\">{}</td>"
        "<td title=\"{}\">{}</td></tr>\n",
        part.name, grouped(part.bytes), percent(share), bar(share, "work"), line, placeOf(part.location));
  }
  const uint64_t bytes = bytesIn(map);
  return markup(
      "<div class=\"contents\"><h3>{} <small>{} of {} B at its fullest</small>{}</h3>\n{}{}</div>\n",
      map.tile, grouped(bytes), grouped(map.capacity),
      bytes > map.capacity
          ? markup(R"( <span class="badge error">{} B too many</span>)", grouped(bytes - map.capacity))
          : Markup(),
      table({"Holds", ">Bytes", ">Share", "", "From"}, rows),
      omission(parts.size(), kMostAllocations, "smaller part"));
}

}  // namespace

Markup heatMapsOf(const Totals& totals, const Sources& sources, bool maySample) {
  Markup body;
  if (!totals.tiles.empty()) {
    const bool isGpu = totals.tiles.front().load.kind == "SM";
    // A program that does not fit has never run.
    const Markup load = totals.profile.cycles == 0
                            ? Markup()
                            : heatMapOf(totals.tiles, loadCell, "Load",
                                        isGpu ? "% of the time with a block" : "% of the time at work");
    if (isGpu && maySample)
      body = remark("Where an estimate samples, these are only the SMs that it has timed.");
    body += markup("<div class=\"pair\">\n{}{}</div>\n", load,
                   heatMapOf(totals.tiles, memoryCell, "Memory",
                             isGpu ? "% of shared memory, at the peak" : "% of the tile's own, at the peak"));
  }
  for (const sim::MemoryMap& map : totals.fullest) body += contentsOf(map, sources);
  return body;
}

}  // namespace tilegauge::report::html
