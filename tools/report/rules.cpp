#include "tools/report/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "configs/embedded.h"
#include "isa/base/error.h"
#include "isa/base/text.h"

namespace tilegauge::report {
namespace {

constexpr std::string_view kFolder = "rules/";
constexpr std::string_view kFence = "```";

/// What lies between the first `open` and the next `close`. Empty if either is missing.
std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  const size_t end = text.find(close);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

/// `[GPU](../../docs/checks.md)` becomes `GPU (docs/checks.md)`.
std::string withPlainLinks(std::string_view line) {
  constexpr std::string_view kMiddle = "](../../";
  std::string text(line);
  for (size_t at = text.find(kMiddle); at != std::string::npos; at = text.find(kMiddle)) {
    text.replace(at, kMiddle.size(), " (");
    text.erase(text.rfind('[', at), 1);
  }
  return text;
}

/// A page has a title, a summary, a list of facts, the meaning, and the sections Example and Cure.
class PageReader {
 public:
  explicit PageReader(std::string_view page) : rest_(page) {}

  Rule read() && {
    while (!rest_.empty()) {
      const std::string_view line = nextLine();
      if (line.starts_with(kFence)) {
        readFence(line);
      } else if (line.starts_with('#')) {
        readHeading(line.substr(line.find(' ') + 1));
      } else if (line.starts_with("- ")) {
        readFact(line.substr(2));
      } else {
        readProse(line);
      }
    }
    return std::move(rule_);
  }

 private:
  std::string_view nextLine() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    return line;
  }

  void show(std::string_view line, size_t indent = 0) {
    rule_.explanation.append(line.empty() ? 0 : indent, ' ').append(line).push_back('\n');
  }

  void readHeading(std::string_view title) {
    if (rule_.name.empty()) rule_.name = title;
    prose_ = title == "Cure" ? &rule_.cure : title == rule_.name ? &rule_.summary : nullptr;
    show(title);
    show(std::string(title.size(), title == rule_.name ? '=' : '-'));
  }

  void readFact(std::string_view fact) {
    if (fact.starts_with("Severity: warning")) rule_.severity = Severity::Warning;
    if (fact == "Stops the work: no") rule_.stops = Stops::Never;
    if (fact == "Stops the work: sometimes") rule_.stops = Stops::Sometimes;
    if (fact.starts_with("Details: ")) rule_.page = between(fact, "](../../", ")");
    prose_ = &rule_.meaning;
    show(withPlainLinks(fact), 2);
  }

  void readProse(std::string_view line) {
    if (prose_ != nullptr && !line.empty()) prose_->append(prose_->empty() ? "" : " ").append(line);
    show(withPlainLinks(line));
  }

  void readFence(std::string_view opening) {
    const std::string_view file = between(opening, "title=\"", "\"");
    if (!file.empty()) show(fmt::format("{}:", file), 2);
    std::string text;
    for (std::string_view line = nextLine(); line != kFence && !rest_.empty(); line = nextLine()) {
      text.append(line).push_back('\n');
      show(line, file.empty() ? 2 : 4);
    }
    if (!file.empty() && rule_.cure.empty()) rule_.example.push_back({std::string(file), std::move(text)});
    prose_ = nullptr;
  }

  std::string_view rest_;
  Rule rule_;
  /// The part of the rule that the next lines of prose belong to.
  std::string* prose_ = nullptr;
};

std::vector<Rule> readCatalogue() {
  std::vector<Rule> rules;
  for (const auto& [path, text] : configs::embeddedFiles()) {
    if (path.starts_with(kFolder)) rules.push_back(PageReader(text).read());
  }
  std::ranges::sort(rules, {}, &Rule::name);
  return rules;
}

/// A slip of the finger, or else a part of a name: `race`, `queue_depth`.
std::string nearestRule(std::string_view word) {
  std::vector<std::string> names;
  for (const Rule& rule : allRules()) names.push_back(rule.name);
  if (std::string close = didYouMean(word, names); !close.empty()) return close;
  std::string part(word);
  std::ranges::replace(part, '_', '-');
  std::vector<std::string> wider;
  for (const std::string& name : names) {
    const std::string bare = name.substr(name.find('.') + 1);
    const bool isPart = part.size() > 2 && name.find(part) != std::string::npos;
    if (isPart || part.ends_with('.' + bare) || (bare != name && !didYouMean(part, {bare}).empty()))
      wider.push_back(quote(name));
  }
  if (wider.empty()) return "`tilegauge explain` lists the rules";
  return fmt::format("did you mean {}?", fmt::join(wider, " or "));
}

}  // namespace

const std::vector<Rule>& allRules() {
  static const std::vector<Rule> rules = readCatalogue();
  return rules;
}

const Rule* findRule(std::string_view name) {
  const auto rule = std::ranges::find(allRules(), name, &Rule::name);
  return rule == allRules().end() ? nullptr : &*rule;
}

const Rule& requireRule(std::string_view name, const Location& namedAt) {
  if (const Rule* rule = findRule(name)) return *rule;
  throw InputError(namedAt, fmt::format("there is no rule {}; {}", quote(name), nearestRule(name)));
}

std::string listRules() {
  size_t width = 0;
  for (const Rule& rule : allRules()) width = std::max(width, rule.name.size());
  std::string text;
  for (const Rule& rule : allRules()) {
    text += fmt::format("{:{}}  {:7}  {}\n", rule.name, width,
                        rule.severity == Severity::Error ? "error" : "warning", rule.summary);
  }
  return text;
}

}  // namespace tilegauge::report
