#include "isa/ptx/kernel/kernel_builder.h"

#include <utility>

namespace tilegauge::ptx {

KernelBuilder::KernelBuilder(const Module& module) {
  kernel_.module = &module;
  for (const Variable& variable : module.variables) variables_[variable.name] = &variable;
  for (const Function& function : module.functions) functions_[function.name] = &function;
  for (const auto& [alias, name] : module.aliases) {
    if (const Function* target = function(name)) functions_[alias] = target;
  }
}

const Variable* KernelBuilder::moduleVariable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

const Function* KernelBuilder::function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second;
}

uint32_t KernelBuilder::routineOf(const Function& function) {
  const auto [found, isNew] = routines_.emplace(&function, kernel_.routines.size());
  if (isNew) kernel_.routines.push_back({.function = &function});
  return found->second;
}

uint32_t KernelBuilder::symbolOf(const Variable& variable, Symbol::Kind kind, uint32_t routine) {
  const auto [found, isNew] = symbols_.emplace(&variable, kernel_.symbols.size());
  if (isNew) kernel_.symbols.push_back({kind, &variable, routine});
  return found->second;
}

uint32_t KernelBuilder::symbolOf(const Function& function) {
  const auto [found, isNew] = symbols_.emplace(&function, kernel_.symbols.size());
  if (isNew) kernel_.symbols.push_back({Symbol::Kind::Routine, nullptr, routineOf(function)});
  return found->second;
}

void KernelBuilder::reachAddressTakenFunctions() {
  if (std::exchange(reachedAddressTaken_, true)) return;
  const auto reach = [&](std::string_view name) {
    const Function* taken = function(name);
    if (taken != nullptr && taken->hasBody && !taken->isEntry) routineOf(*taken);
  };
  for (const Variable& variable : module().variables) {
    for (const Relocation& relocation : variable.relocations) reach(relocation.symbol);
  }
  for (const Function& user : module().functions) {
    for (const Statement& statement : user.statements) {
      if (statement.opcode == "mov" && statement.operands.size() == 2) reach(statement.operands[1].name);
    }
  }
}

}  // namespace tilegauge::ptx
