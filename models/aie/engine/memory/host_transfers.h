#pragma once

#include <functional>

#include "models/aie/spec/configuration.h"

namespace tilegauge::aie {

/// A descriptor of a task, as it stands when the task is pushed, that moves words of a host buffer.
struct HostTransfer {
  const controller::Push& push;
  const Slot& slot;
  /// It leads back to an earlier one of its task, which thus never ends.
  bool closesRing = false;
};

/// In the order of the sequence.
void forEachHostTransfer(const Configuration& configuration,
                         const std::function<void(const HostTransfer&)>& visit);

/// The words that the tasks move to and from the host. 0 if they never end.
double hostWordsOf(const Configuration& configuration);

}  // namespace tilegauge::aie
