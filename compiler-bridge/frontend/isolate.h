#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "isa/base/error.h"

// MLIR and LLVM answer some inputs with a crash or a fatal error, so they meet users' programs in a child
// process.
namespace tilegauge::compiler {

using Reply = std::vector<std::string>;

/// The child process died.
class Crashed : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

struct Isolation {
  /// Where a crash is reported, and what was going on: "reading the program".
  Location where;
  std::string activity;
  unsigned cpuSeconds = 300;
  /// What it may take beyond what this process holds. Never more than the computer has at hand.
  uint64_t memoryBytes = UINT64_MAX;
  /// Otherwise what it prints goes nowhere.
  bool keepsOutput = false;
};

/// Runs `work` on a copy of this process and returns its reply. Its InputError or Unsupported is thrown here.
Reply runIsolated(const Isolation& isolation, const std::function<Reply()>& work);

/// A location as three fields of a reply.
void appendLocation(Reply& reply, const Location& location);
Location readLocation(const Reply& reply, size_t first);

}  // namespace tilegauge::compiler
