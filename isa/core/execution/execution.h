#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/core/dataflow.h"
#include "isa/core/execution/repetition.h"
#include "isa/core/execution/site.h"
#include "isa/core/execution/sketch.h"
#include "isa/core/execution/strips/strips.h"
#include "isa/core/interpreter.h"

namespace tilegauge::core {

struct BlockState {
  uint64_t cycles = 0;
  /// What it counts for against a budget.
  uint64_t steps = 0;
  uint64_t executions = 0;
  /// Where its last instruction jumps to.
  const Step* target = nullptr;
  /// The way that its branch went when data was last lacking.
  bool lastGuess = false;
  /// Of the loop whose trips it ends.
  StripPace pace;
};

struct LoopState {
  uint64_t remaining = 0;
  uint64_t stride = 0;
  /// It has more trips than any run gets through.
  bool isEndless = false;
  uint64_t outerWeight = 1;
  uint64_t entries = 0;
};

/// The state of one core, which the handlers share.
class Execution {
 public:
  Execution(const Program& program, const Costs& costs, std::span<const Memory> shared, bool hasValues,
            numeric::Rounding rounding);

  void restart(std::span<const Memory> shared);
  const Request& resume(uint64_t budget, const std::function<bool()>& goesOn);
  Tally tally() const;
  void addTallyOf(const Execution& other);

  /// At the end of a block.
  void charge(BlockState& block) {
    block.executions += weight;
    request.cycles += block.cycles * weight;
    steps += block.steps;
  }
  void stop(Request::Kind kind, const Instruction& instruction) {
    request.kind = kind;
    request.location = instruction.location;
  }
  /// Ends the run with a fault, unless a guess may have led to it.
  void fail(const Instruction& instruction, std::string rule, std::string message);
  /// With values, ends the run because the register holds no defined value for `purpose`: "an address".
  void blameUndefined(const Instruction& instruction, Register lane, std::string_view purpose);
  /// Without values, notes that the core goes on without data. With values, ends the run.
  void guess(const Instruction& instruction, Register lane, std::string_view purpose, bool decidesRequests);
  bool hasFailed() const { return request.fault != nullptr; }
  void setRounding(numeric::Rounding mode);
  const std::string& nameOf(uint64_t memory) const;

  const Program& program;
  const Costs& costs;
  const Dataflow flow;
  /// Empty with values.
  std::optional<Sketch> sketch;
  std::vector<uint64_t> values;
  std::vector<uint64_t> marks;
  std::vector<Memory> memories;
  numeric::Rounding rounding;

  std::vector<BlockState> blocks;
  std::vector<LoopState> loops;
  std::vector<Site> sites;
  /// Each is made when it first runs.
  std::vector<std::optional<numeric::TileProduct>> products;
  TouchLog log;
  bool hasCoarseTouches = false;
  std::function<const uint8_t*(uint32_t)> cleanMarksOf;
  Repetition repetition;
  Strips strips;

  /// How many executions the present one stands for.
  uint64_t weight = 1;
  uint64_t steps = 0;
  uint64_t lastStep = 0;
  Request request;
  std::vector<Guess> guesses;
  /// What the request points to.
  std::vector<std::byte> data;
  std::vector<uint8_t> undefined;
  std::vector<ExternalArgument> arguments;
  std::vector<int64_t> addresses;

 private:
  void allocateLocals();
  void initializeLocals();
  void allowStrips();
  void decode();
  bool isSkipped(const Instruction& instruction) const;

  std::vector<std::vector<std::byte>> localBytes_;
  std::vector<std::vector<uint8_t>> localMarks_;
  std::vector<uint64_t> firstMarks_;
  std::vector<Step> code_;
  const Step* next_ = nullptr;
  /// Those that follow the core's mode, and the mode that they have.
  std::vector<size_t> roundingSteps_;
  numeric::Rounding decodedRounding_ = numeric::Rounding::NearestEven;
  Finding fault_;
};

// Each gives a step of its kind a handler. The state of one that accesses memory is its first site.
void decodeArithmetic(Step& step);
void decodeTransfer(Step& step, const Execution& execution);
void decodeProduct(Step& step);
void decodeControl(Step& step, uint32_t block, Execution& execution);

/// Moves what the model gave for a Get into its registers.
void receive(const Instruction& get, Execution& execution);

}  // namespace tilegauge::core
