#pragma once

#include <memory>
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
  /// Throws InputError for options that will not do.
  explicit Pictures(const PictureLine& line);
  ~Pictures();

  /// Before the input is opened.
  void attach(driver::Options& options);
  /// Lets the page show the text of an input that is no file.
  void keep(const driver::Input& input);
  /// Before the run, to refuse a destination that will not do. Once for each input.
  void prepare(const std::vector<std::string>& filesRead);
  void finish(const report::Report& report);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tilegauge::cli
