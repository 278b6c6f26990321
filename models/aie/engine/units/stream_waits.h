#pragma once

#include "models/aie/engine/fabric/stream.h"

namespace tilegauge::aie {

/// Why an offer is not taken up. Empty while words are on their way. `progress` says how far the unit is.
std::optional<Wait> waitToSend(const Stream& stream, const std::string& progress);
/// Throws Unsupported if only a port that is not modelled could send.
std::optional<Wait> waitToReceive(const Sink& sink, const std::string& progress);

}  // namespace tilegauge::aie
