#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "isa/core/interpreter.h"
#include "models/ipu/engine/limits.h"
#include "models/ipu/engine/worker_races.h"
#include "models/ipu/spec/schedule.h"
#include "sim/stalls.h"

namespace tilegauge::ipu {

/// Runs the vertices that are functions.
class Workers {
 public:
  Workers(const Schedule& schedule, bool hasValues, StepLimit& limit)
      : schedule_(schedule), hasValues_(hasValues), limit_(limit) {}

  /// Returns the cycles of its slowest worker. Throws Fault.
  uint64_t run(const Vertex& vertex, std::span<const FieldPlace> places,
               std::span<const core::Memory> fields);

  /// Of the last vertex, up to its fault if it had one.
  std::span<const WorkerTouch> touches() const { return touches_; }
  /// Where data that the run lacks decided a path. Each place once.
  std::span<const Location> guesses() const { return guesses_; }
  /// Afterwards, the vertices that `other` ran count as its own. Both have values.
  void takeTalliesOf(Workers& other);
  /// Shares `cycles` among the lines of a codelet, as its instructions took their time.
  void addLines(uint32_t codelet, uint64_t cycles, sim::LineWeights& weights) const;

 private:
  struct Function {
    core::Costs costs;
    /// By which fields have bytes.
    std::map<std::vector<bool>, core::Interpreter> interpreters;
    /// Where no field has any: by the vertex's state, and for six workers where its fields start in a word.
    std::map<std::vector<int64_t>, uint64_t> knownCycles;
  };

  uint64_t runAll(Function& function, const Vertex& vertex, std::span<const FieldPlace> places,
                  std::span<const core::Memory> fields);
  uint64_t runOne(core::Interpreter& interpreter, const Vertex& vertex, int32_t worker);
  [[noreturn]] void fail(const Vertex& vertex, int32_t worker, Finding finding) const;

  const Schedule& schedule_;
  bool hasValues_;
  StepLimit& limit_;
  std::map<uint32_t, Function> functions_;
  std::vector<core::Memory> memories_;
  std::vector<int64_t> scalars_;
  std::vector<uint8_t> scalarMarks_;
  std::vector<WorkerTouch> touches_;
  std::vector<Location> guesses_;
};

}  // namespace tilegauge::ipu
