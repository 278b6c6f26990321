#pragma once

#include <vector>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

/// Turns scheduled nodes into operations, with their stall counts and scoreboards.
class Encoder {
 public:
  Encoder(const Spec& spec, const Body& body, const std::vector<std::vector<Reg>>& liveOut,
          MachineCode& code);

  OpRange encode(const Nodes& nodes);

 private:
  struct Register {
    /// The scoreboard of a value that outlives its segment.
    uint8_t lasting = 0;
    /// The scoreboard of one that does not, and which use of that scoreboard it was.
    uint8_t passing = 0;
    uint32_t ticket = 0;
    /// When a result of fixed latency was issued, and when it is ready.
    uint64_t issuedAt = 0;
    uint64_t readyAt = 0;
  };

  void assignWaits(const Node& node, Op& op);
  uint8_t assignScoreboard(const Node& node);
  uint64_t operandsReadyAt(const Node& node) const;

  const Spec& spec_;
  const ptx::Kernel& kernel_;
  MachineCode& code_;
  std::vector<Register> registers_;
  uint32_t firstPassing_ = 1;
  /// For each passing scoreboard, the use of it that nothing has waited for yet, or 0.
  std::vector<uint32_t> tickets_;
  uint32_t lastTicket_ = 0;
  /// Runs on through all blocks, so that no state needs a reset.
  uint64_t clock_ = 0;
};

}  // namespace tilegauge::gpu::ptxas
