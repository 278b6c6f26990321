#include "tools/report/html/reasons.h"

#include <algorithm>
#include <array>

namespace tilegauge::report::html {
namespace {

constexpr size_t kWaitColours = 5;

struct KnownReason {
  std::string_view name;
  std::string_view text;
  /// Empty where it goes by rank.
  std::string_view colour;
  Activity activity = Activity::Waits;
};

constexpr auto kKnown = std::to_array<KnownReason>({
    {"issue", "issuing an instruction", "work", Activity::Computes},
    {"compute", "computing", "work", Activity::Computes},
    {"busy", "working", "work", Activity::Computes},
    {"transfer", "moving data", "move", Activity::Moves},
    {"descriptor", "setting up a transfer", "move", Activity::Moves},
    {"exchange", "sending to or receiving from other tiles", "move", Activity::Moves},
    {"copy", "copying within a tile", "copy", Activity::Moves},
    {"launch", "the overhead of a launch", "launch"},
    {"idle", "no work, or none left", "idle"},
    {"deadlock", "blocked for good", "stuck"},
    {"stopped", "waiting when the run was stopped", "stuck"},

    {"dependence", "waiting for an arithmetic result"},
    {"branch", "waiting after a branch, call or return"},
    {"fp32-pipe", "waiting for the fp32 pipe"},
    {"fp64-pipe", "waiting for the fp64 pipe"},
    {"fp16-pipe", "waiting for the fp16 pipe"},
    {"integer-pipe", "waiting for the integer pipe"},
    {"special-pipe", "waiting for the pipe of special functions"},
    {"tensor-pipe", "waiting for a tensor core, or an mma's result"},
    {"load-store-queue", "bank conflicts, uncoalesced or simply many accesses"},
    {"shared-memory", "waiting for a shared load or a shuffle"},
    {"constant", "waiting for an indexed constant, or a thread's index"},
    {"l1", "waiting for a load from L1"},
    {"l2-latency", "waiting for a load from L2"},
    {"l2-bandwidth", "queueing for L2"},
    {"dram-latency", "waiting for a load from DRAM"},
    {"dram-bandwidth", "queueing for DRAM"},
    {"atomic", "waiting for atomics"},
    {"barrier", "waiting at a barrier"},
    {"fence", "waiting at a fence"},
    {"spin", "polling for another thread's write"},
    {"sleep", "sleeping"},
    {"dispatch", "waiting for a block to start"},
    {"wgmma", "waiting at wgmma.wait_group"},
    {"async-copy", "waiting for a cp.async"},
    {"tma", "waiting for a bulk copy"},
    {"mbarrier", "waiting for another warp's arrival"},
    {"cluster", "waiting for another block of the cluster"},

    {"input", "waiting for a DMA to fill a buffer"},
    {"output", "waiting for a DMA to drain a buffer"},
    {"core", "waiting for a lock that a core releases"},
    {"sequence", "waiting for the runtime sequence"},
    {"starved", "ready to receive, and no words come"},
    {"back-pressure", "ready to send, and the receiver is not"},
    {"dram", "waiting for DRAM"},
    {"token", "waiting for a transfer's token"},
    {"queue", "waiting for room in a channel's queue"},

    {"sync", "waiting for the other tiles, or the sync itself"},
    {"repeat", "trips of a loop that an estimate takes to be like the last", "", Activity::Computes},
    {"control", "going round a loop, or taking a branch", "", Activity::Computes},
});

KnownReason lookUp(std::string_view reason) {
  const auto known = std::ranges::find(kKnown, reason, &KnownReason::name);
  return known == kKnown.end() ? KnownReason() : *known;
}

}  // namespace

Meaning meaningOf(std::string_view reason) {
  const KnownReason known = lookUp(reason);
  return {known.activity, known.text};
}

Palette::Palette(const std::vector<sim::Stall>& largestFirst) {
  for (const sim::Stall& stall : largestFirst) {
    if (ranked_.size() < kWaitColours && classOf(stall.reason) == kShared) ranked_.push_back(stall.reason);
  }
}

std::string Palette::classOf(std::string_view reason) const {
  if (const std::string_view fixed = lookUp(reason).colour; !fixed.empty()) return std::string(fixed);
  const size_t rank = std::ranges::find(ranked_, reason) - ranked_.begin();
  return rank < ranked_.size() ? "wait" + std::to_string(rank + 1) : std::string(kShared);
}

}  // namespace tilegauge::report::html
