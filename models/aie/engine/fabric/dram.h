#pragma once

#include <vector>

#include "models/aie/engine/fabric/scheduler.h"

namespace tilegauge::aie {

/// The bandwidth that all shims share. While they ask for more than there is, all slow down alike.
class Dram : public Process {
 public:
  class Client {
   public:
    virtual void served(Cycle at) = 0;

   protected:
    ~Client() = default;
  };

  explicit Dram(Scheduler& scheduler) : scheduler_(scheduler) { scheduler.add(*this); }

  /// Starts a transfer that takes `cycles` if nothing holds it back, and all of DRAM for `dramCycles`.
  void serve(Client& client, double cycles, double dramCycles);
  void step() override;

  /// The cycles for which all of it was taken.
  double busyCycles() const { return busyCycles_; }

 private:
  struct Transfer {
    Client* client = nullptr;
    /// Cycles, at its full rate.
    double left = 0;
    /// The share of DRAM that it takes at that rate.
    double demand = 0;
  };

  void catchUp();
  void plan();

  Scheduler& scheduler_;
  std::vector<Transfer> transfers_;
  Cycle reached_ = 0;
  double demand_ = 0;
  double busyCycles_ = 0;
};

}  // namespace tilegauge::aie
