#pragma once

#include <string_view>
#include <unordered_map>

#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::ptx {

/// A kernel under construction: the module's names, and the routines and symbols that have been reached.
class KernelBuilder {
 public:
  explicit KernelBuilder(const Module& module);

  Kernel& kernel() { return kernel_; }
  const Module& module() const { return *kernel_.module; }

  const Variable* moduleVariable(std::string_view name) const;
  const Function* function(std::string_view name) const;

  uint32_t routineOf(const Function& function);
  uint32_t symbolOf(const Variable& variable, Symbol::Kind kind, uint32_t routine);
  uint32_t symbolOf(const Function& function);

  /// An indirect call may go to any function whose address the module takes, even in another kernel.
  void reachAddressTakenFunctions();

 private:
  Kernel kernel_;
  std::unordered_map<std::string_view, const Variable*> variables_;
  std::unordered_map<std::string_view, const Function*> functions_;
  std::unordered_map<const Function*, uint32_t> routines_;
  std::unordered_map<const void*, uint32_t> symbols_;
  bool reachedAddressTaken_ = false;
};

}  // namespace tilegauge::ptx
