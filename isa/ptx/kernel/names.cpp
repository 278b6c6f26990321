#include "isa/ptx/kernel/names.h"

#include <cctype>
#include <charconv>

namespace tilegauge::ptx {

Names::Names(const Function& function) : function_(function), scopes_(function.scopes.size()) {
  for (const auto* variables : {&function.results, &function.parameters, &function.variables}) {
    for (const Variable& variable : *variables) {
      Table& table = scopes_[variable.scope];
      (variable.numbered != 0 ? table.numbered : table.single).emplace(variable.name, &variable);
    }
  }
  for (const Label& label : function.labels) scopes_[label.scope].labels.emplace(label.name, &label);
}

std::optional<Names::Match> Names::find(const Table& table, std::string_view name) {
  if (const auto found = table.single.find(name); found != table.single.end()) return Match{found->second};
  // The prefix may itself end in digits, as in `%r1<4>`.
  for (size_t split = name.size();
       split > 1 && std::isdigit(static_cast<unsigned char>(name[split - 1])) != 0;) {
    --split;
    const auto found = table.numbered.find(name.substr(0, split));
    uint32_t number = 0;
    if (found != table.numbered.end() &&
        std::from_chars(name.data() + split, name.data() + name.size(), number).ec == std::errc() &&
        number < found->second->numbered) {
      return Match{found->second, number};
    }
  }
  return std::nullopt;
}

std::optional<Names::Match> Names::variable(std::string_view name, ScopeId scope) const {
  for (;; scope = function_.scopes[scope]) {
    if (const auto match = find(scopes_[scope], name)) return match;
    if (scope == 0) return std::nullopt;
  }
}

const Label* Names::label(std::string_view name, ScopeId scope) const {
  for (;; scope = function_.scopes[scope]) {
    const auto& labels = scopes_[scope].labels;
    if (const auto found = labels.find(name); found != labels.end()) return found->second;
    if (scope == 0) return nullptr;
  }
}

}  // namespace tilegauge::ptx
