#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/ptx/syntax/module.h"

namespace tilegauge::ptx {

/// What the names inside one function stand for.
class Names {
 public:
  struct Match {
    const Variable* variable = nullptr;
    /// 7 for `%r7` of `%r<12>`.
    uint32_t number = 0;
  };

  explicit Names(const Function& function);

  std::optional<Match> variable(std::string_view name, ScopeId scope) const;
  const Label* label(std::string_view name, ScopeId scope) const;

 private:
  struct Table {
    std::unordered_map<std::string_view, const Variable*> single;
    std::unordered_map<std::string_view, const Variable*> numbered;
    std::unordered_map<std::string_view, const Label*> labels;
  };

  static std::optional<Match> find(const Table& table, std::string_view name);

  const Function& function_;
  std::vector<Table> scopes_;
};

}  // namespace tilegauge::ptx
