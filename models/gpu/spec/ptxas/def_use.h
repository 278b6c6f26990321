#pragma once

#include <vector>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

/// Where each register is written and read. A position counts the nodes in the order written.
struct DefUse {
  using Positions = boost::container::small_vector<uint32_t, 2>;

  explicit DefUse(Body& body);

  /// Whether one of `positions` lies strictly between the two.
  static bool anyBetween(const Positions& positions, uint32_t after, uint32_t before);

  std::vector<Node*> nodes;
  std::vector<uint32_t> segmentOf;
  /// By register, in rising order.
  std::vector<Positions> writers;
  std::vector<Positions> readers;
};

}  // namespace tilegauge::gpu::ptxas
