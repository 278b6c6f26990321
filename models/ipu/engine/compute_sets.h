#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "models/ipu/engine/vertex_runner.h"
#include "sim/crew.h"

namespace tilegauge::ipu {

/// What one tile's vertices took.
struct TileCost {
  uint64_t cycles = 0;
  const Vertex* longest = nullptr;
};

/// Runs the tiles of a compute set on many threads. Each tile has its own memory and starts with the same
/// steps left, and what they find is taken up in the order of the tiles. So no result depends on the threads.
class ComputeSets {
 public:
  using Charge = std::function<void(const TileCost&)>;
  /// Is told the share of the tiles that is done, on the caller's thread. It may throw.
  using Pulse = std::function<void(double)>;

  ComputeSets(const Schedule& schedule, bool hasValues, Memories& memories, History& history,
              StepLimit& limit, sim::Crew& crew, Verdict& verdict);
  ~ComputeSets();

  /// Charges each tile in order, up to the first fault, which it throws. If `pulse` throws, none is charged.
  void run(uint32_t number, uint64_t expectedSteps, const Charge& charge, const Pulse& pulse);

  /// Those of the caller's thread, and after `gatherTallies` those of all.
  const Workers& workers() const;
  void gatherTallies();

 private:
  struct Member;
  struct TileRun {
    std::span<const PlacedVertex> vertices;
    TileCost cost;
    uint64_t steps = 0;
    const Location* lastSpentOn = nullptr;
    VertexNotes notes;
    std::exception_ptr failure;
  };

  Member& memberAt(uint32_t index);
  bool runTile(const ScheduledStep& step, size_t item, Member& member);
  void askCaller();
  void takeUp(TileRun& run, const Charge& charge);

  const Schedule& schedule_;
  bool hasValues_;
  Memories& memories_;
  History& history_;
  StepLimit& limit_;
  sim::Crew& crew_;
  Verdict& verdict_;
  std::vector<std::unique_ptr<Member>> members_;
  /// For each step, what it spent when it last ran. 0 before.
  std::vector<uint64_t> lastSteps_;

  /// Of the present compute set.
  std::vector<TileRun> runs_;
  const Pulse* pulse_ = nullptr;
  std::exception_ptr stop_;
  /// The runs from this one on no longer matter.
  std::atomic<size_t> firstVoid_ = 0;
  std::atomic<size_t> ended_ = 0;
  std::atomic<uint64_t> steps_ = 0;
};

}  // namespace tilegauge::ipu
