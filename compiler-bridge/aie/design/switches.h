#pragma once

#include <map>
#include <vector>

#include "isa/aie/design.h"

namespace tilegauge::compiler {

/// The stream switches of a design that has been routed.
struct Switches {
  /// From an input port of a switch to output ports of the same one.
  struct Connection {
    std::vector<aie::Port> outputs;
    /// A packet rule passes the ids that have `value` in the bits of `mask`.
    std::optional<int64_t> mask;
    int64_t value = 0;
    /// Those of `outputs` that keep the header.
    std::vector<aie::Port> keepingHeader;
    Location location;
  };

  /// By input port. Of packet rules, the first that matches applies.
  std::map<aie::Port, std::vector<Connection>> connections;
  /// What a shim's multiplexer puts behind the south inputs and outputs of its switch.
  std::map<aie::Port, aie::Port> muxInputs;
  std::map<aie::Port, aie::Port> muxOutputs;
};

/// The flows that the connections add up to, each with its route. A way that leads to no port is none.
std::vector<aie::Flow> flowsOf(const Switches& switches);

}  // namespace tilegauge::compiler
