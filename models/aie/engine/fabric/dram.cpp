#include "models/aie/engine/fabric/dram.h"

#include <algorithm>
#include <cmath>

namespace tilegauge::aie {
namespace {

/// Less than this is left over by rounding alone.
constexpr double kNothing = 1e-3;

}  // namespace

void Dram::serve(Client& client, double cycles, double dramCycles) {
  catchUp();
  const double alone = std::max({cycles, dramCycles, 1.0});
  transfers_.push_back({&client, alone, dramCycles / alone});
  plan();
}

void Dram::step() {
  catchUp();
  std::erase_if(transfers_, [&](const Transfer& transfer) {
    if (transfer.left < kNothing) transfer.client->served(reached_);
    return transfer.left < kNothing;
  });
  plan();
}

void Dram::catchUp() {
  const double progress = static_cast<double>(scheduler_.now() - reached_) / std::max(1.0, demand_);
  for (Transfer& transfer : transfers_) transfer.left -= progress;
  busyCycles_ += progress * demand_;
  reached_ = scheduler_.now();
}

void Dram::plan() {
  demand_ = 0;
  if (transfers_.empty()) return;
  double least = transfers_.front().left;
  for (const Transfer& transfer : transfers_) {
    demand_ += transfer.demand;
    least = std::min(least, transfer.left);
  }
  const double cycles = std::ceil(std::max(0.0, least - kNothing / 2) * std::max(1.0, demand_));
  scheduler_.wake(*this,
                  reached_ + static_cast<Cycle>(std::min<double>(cycles, 2 * sim::Kernel::kLastCycle)));
}

}  // namespace tilegauge::aie
