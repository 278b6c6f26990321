#include "tools/cli/rules.h"

#include <fmt/format.h>

#include <filesystem>

#include "isa/base/file.h"
#include "isa/base/text.h"
#include "tools/cli/streams.h"
#include "tools/driver/data/output.h"
#include "tools/driver/plan/program_file.h"
#include "tools/driver/rules/levels.h"
#include "tools/report/rules.h"

namespace tilegauge::cli {
namespace {

/// A name may be pasted from a finding, with its brackets.
std::string_view bare(std::string_view name) {
  return name.starts_with('[') && name.ends_with(']') ? name.substr(1, name.size() - 2) : name;
}

void writeExample(const report::Rule& rule, const std::filesystem::path& folder) {
  driver::OutputSet files;
  for (const auto& [name, text] : rule.example) {
    const std::string path = folder / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) && readFile(path, driver::kMaxProgramBytes) != text)
      throw InputError({path}, "the example would replace this file; give --out another folder");
    driver::prepareOutput(path, {});
    files.add(path, {text});
  }
  files.commit();
}

}  // namespace

Exit explain(const std::vector<std::string>& operands, const std::string& out) {
  if (operands.empty()) {
    if (!out.empty()) throw InputError({"--out"}, "no rule is named whose example could be written");
    say(report::listRules());
    return Exit::Clean;
  }
  const report::Rule& rule = report::requireRule(bare(operands.front()));
  if (!out.empty()) writeExample(rule, out);
  say(rule.explanation);
  return Exit::Clean;
}

std::map<std::string, driver::RuleLevel> readRuleLevels(const std::vector<std::string>& words) {
  const Location option = {"--rule"};
  driver::RuleLevels levels;
  for (const std::string_view word : words) {
    const size_t sign = word.find('=');
    if (sign == std::string_view::npos)
      throw InputError(option,
                       fmt::format("{} where RULE=off, RULE=warning or RULE=error is needed", quote(word)));
    const report::Rule& rule = report::requireRule(bare(word.substr(0, sign)), option);
    levels[rule.name] = driver::parseRuleLevel(word.substr(sign + 1), option);
  }
  return levels;
}

}  // namespace tilegauge::cli
