#pragma once

#include <string>
#include <vector>

#include "compiler-bridge/compile.h"
#include "sim/outcome.h"

namespace tilegauge::compiler {

/// A function compiled for seeded arguments `a0`, `a1`, ... and results `r0`, `r1`, ...
class Compiled {
 public:
  struct Options {
    std::string entry;
    Choices choices;
    std::string machine = "a100";
    /// Buffers that stand in for others: {"r0", "a1"} writes the first result over the second argument.
    std::map<std::string, std::string> aliases;
    /// Contents in place of the seeded ones.
    std::map<std::string, std::vector<float>> values;
  };

  explicit Compiled(const std::string& text);
  Compiled(const std::string& text, const Options& options);

  const Executable& executable() const { return executable_; }
  const std::string& ptx() const { return executable_.programs.back().text; }
  std::string stage(Stage stage) const;

  /// The kind of each launch: "product reduce map".
  std::string launches() const;

  /// Simulates, and fails the test for any finding or any value that is not the host's.
  sim::Outcome expectHostValues() const;

 private:
  Source source_;
  gpu::Spec spec_;
  Choices choices_;
  Invocation invocation_;
  Executable executable_;
};

/// Over all launches.
uint64_t counter(const sim::Outcome& outcome, const std::string& name);

}  // namespace tilegauge::compiler
