#pragma once

#include <string>
#include <vector>

#include "compiler-bridge/compile.h"
#include "sim/outcome.h"

namespace tilegauge::compiler {

/// A function that a back end compiles for seeded arguments `a0`, `a1`, ... and results `r0`, `r1`, ...
class CompiledFunction {
 public:
  struct Options {
    std::string entry;
    Choices choices;
    /// Empty for the back end's usual one.
    std::string machine;
    /// Buffers that stand in for others: {"r0", "a1"} writes the first result over the second argument.
    std::map<std::string, std::string> aliases;
    /// Contents in place of the seeded ones.
    std::map<std::string, std::vector<float>> values;
  };

  virtual ~CompiledFunction() = default;

  const Executable& executable() const { return executable_; }

  /// The kind of each launch: "product reduce map".
  std::string launches() const;

  virtual sim::Outcome simulate() const = 0;
  /// Simulates, and fails the test for any finding or any value that is not the host's.
  sim::Outcome expectHostValues() const;

 protected:
  CompiledFunction(const std::string& text, const Options& options);

  virtual std::vector<std::string> launchNames() const = 0;

  Source source_;
  Choices choices_;
  Invocation invocation_;
  Executable executable_;
};

/// Over all launches.
uint64_t counter(const sim::Outcome& outcome, const std::string& name);

}  // namespace tilegauge::compiler
