#include "tools/cli/rules.h"

namespace tilegauge::cli {

Exit explain(const std::vector<std::string>& /*operands*/, const std::string& /*out*/) {
  throw Unsupported({}, "command 'explain' is not supported");
}

std::map<std::string, driver::RuleLevel> readRuleLevels(const std::vector<std::string>& words) {
  if (!words.empty()) throw Unsupported({}, "option '--rule' is not supported");
  return {};
}

}  // namespace tilegauge::cli
