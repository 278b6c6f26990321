#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/outcome.h"

// What the page knows of the reasons that cycles have.
namespace tilegauge::report::html {

enum class Activity { Computes, Moves, Waits };

struct Meaning {
  Activity activity = Activity::Waits;
  /// Empty for a reason that is not known.
  std::string_view text;
};

Meaning meaningOf(std::string_view reason);

/// Gives a reason the same colour in every picture of a page.
class Palette {
 public:
  /// The first few kinds of waiting get colours of their own, and the rest share one.
  explicit Palette(const std::vector<sim::Stall>& largestFirst);

  /// A class of page.css.
  std::string classOf(std::string_view reason) const;

  static constexpr std::string_view kShared = "other";

 private:
  std::vector<std::string> ranked_;
};

}  // namespace tilegauge::report::html
