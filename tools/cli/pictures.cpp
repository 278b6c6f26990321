#include "tools/cli/pictures.h"

namespace tilegauge::cli {

Pictures::Pictures(const PictureLine& line) {
  if (!line.html.empty()) throw Unsupported({}, "option '--html' is not supported");
  if (!line.trace.empty() || !line.traceTiles.empty() || !line.traceCycles.empty())
    throw Unsupported({}, "option '--trace' is not supported");
}

void Pictures::attach(driver::Options& /*options*/) {}
void Pictures::prepare(const std::vector<std::string>& /*filesRead*/) {}
void Pictures::finish(const report::Report& /*report*/) {}

}  // namespace tilegauge::cli
