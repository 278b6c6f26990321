#pragma once

#include <string>
#include <vector>

#include "tools/driver/driver.h"

namespace tilegauge::cli {

/// As they were written. Empty where the option was not given.
struct PictureLine {
  std::string trace;
  std::string html;
  std::string traceTiles;
  std::string traceCycles;
};

/// The timeline and the page of one run.
class Pictures {
 public:
  explicit Pictures(const PictureLine& line);

  /// Before the input is opened.
  void attach(driver::Options& options);
  /// Before the run, to refuse a destination that will not do.
  void prepare(const std::vector<std::string>& filesRead);
  void finish(const report::Report& report);
};

}  // namespace tilegauge::cli
