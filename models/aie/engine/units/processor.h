#pragma once

#include <array>
#include <map>
#include <vector>

#include "models/aie/engine/units/core_port.h"
#include "models/aie/engine/units/kernel_call.h"
#include "sim/stalls.h"

namespace tilegauge::aie {

/// The core of one tile. It runs ahead to its next lock or port, and then sleeps until time has caught up.
class Processor : public Unit {
 public:
  /// `others` is all units, and is read only for a wait.
  Processor(Identity identity, const Setting& setting, const Core& core,
            const std::vector<const Unit*>& others);

  void step() override;
  std::optional<Wait> wait(const Outlook& outlook) const override;
  bool mayWrite(TileId tile, size_t buffer) const override;

  const Core& core() const { return core_; }
  /// Whether it got past a request, or touched memory.
  bool hasWorked() const { return hasWorked_; }
  std::span<const core::Guess> guesses() const { return interpreter_.guesses(); }
  /// An unknown kernel, if the core has a lock or a port that only such a kernel can be using.
  const core::External* hiddenActor() const { return hiddenActor_; }
  void addMacs(std::map<ElementType, uint64_t>& macs) const;
  void addLines(sim::LineWeights& weights) const;

 private:
  /// Where one of the program's memories lies.
  struct Window {
    Region* region = nullptr;
    int64_t address = 0;
  };

  struct KnownCall {
    uint32_t external = 0;
    std::vector<core::ExternalArgument> arguments;
    Kernel::Effects effects;
  };

  Activity activity(bool isBusy) const override;
  void runAhead();
  ByteRange rangeOf(const core::Touch& touch) const;
  /// Null unless the memory is known to have no mark.
  uint8_t* cleanMarksOf(uint32_t memory) const;
  /// The interpreter's memories, with such marks for those that a kernel only reads.
  std::span<const core::Memory> operandsOf(const Kernel::Effects& effects);
  void record(const core::Touch& touch, uint32_t location);
  bool isDue();
  /// False if it has to wait.
  bool serve();
  bool yield();
  bool useLock();
  bool usePort();
  void call();
  const Kernel::Effects& effectsOf(const KernelCall& call);
  bool poll();
  const Location& location() const { return core_.program->locations[request_->location]; }

  const Setting& setting_;
  const Core& core_;
  const std::vector<const Unit*>& others_;
  core::Costs costs_;
  std::vector<Window> windows_;
  std::vector<core::Memory> memories_;
  core::Interpreter interpreter_;
  /// Get and then Put, of the cascade and then of the stream.
  std::array<CorePort, 4> ports_;
  const core::External* hiddenActor_ = nullptr;
  /// Which bytes it touches matters only to the checks of values, and where the sequence writes too.
  bool needsExactTouches_ = true;

  /// Null if it is to run on.
  const core::Request* request_ = nullptr;
  bool isServing_ = false;
  bool isBlocked_ = false;
  bool hasYielded_ = false;
  bool hasWorked_ = false;
  Cycle requestedAt_ = 0;
  uint64_t steps_ = 0;
  /// For each of the program's locations, the cycles of kernels and of waits.
  std::vector<uint64_t> outsideCycles_;
  std::map<ElementType, uint64_t> kernelMacs_;
  /// A core makes the same few calls over and over.
  std::vector<KnownCall> knownCalls_;
  std::vector<core::Memory> operands_;
};

}  // namespace tilegauge::aie
