#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "sim/outcome.h"

namespace tilegauge::sim {

inline constexpr Cycle kNever = ~Cycle{0};

/// One SystemC simulation. A process can have any number of them, one after another.
///
/// Each agent is a module with one method process. Agents run in the order of (cycle, agent), which SystemC
/// alone would leave open within a cycle.
class Kernel {
 public:
  using Agent = uint32_t;
  /// Is handed the current cycle. Returns the cycle at which to run again, or kNever.
  using Step = std::function<Cycle(Cycle)>;

  static constexpr Cycle kLastCycle = Cycle{1} << 46;
  static constexpr uint32_t kMaxAgents = 1 << 16;

  /// Throws Unsupported past kLastCycle.
  static void checkLimit(Cycle cycle);

  Kernel();
  ~Kernel();

  /// Only before the first `run`. Agents are numbered from 0.
  Agent add(const std::string& name, Step step);

  /// An earlier wake that is pending stands. A turn that has passed becomes the agent's next one.
  void wake(Agent agent, Cycle at);

  /// Returns when no agent is to be woken. An exception from a step stops the run, and leaves here with its
  /// type.
  void run();

  /// Ends the current `run`, and drops the pending wakes.
  void stop();

  Cycle now() const;

 private:
  class Context;
  std::unique_ptr<Context> context_;
};

}  // namespace tilegauge::sim
