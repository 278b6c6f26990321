#pragma once

#include <vector>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

/// Where each register is written and read. A position counts the nodes in the order written.
struct DefUse {
  explicit DefUse(Body& body);

  /// Whether one of `positions` lies strictly between the two.
  static bool anyBetween(const std::vector<uint32_t>& positions, uint32_t after, uint32_t before);

  std::vector<Node*> nodes;
  std::vector<uint32_t> segmentOf;
  /// By register, in rising order.
  std::vector<std::vector<uint32_t>> writers;
  std::vector<std::vector<uint32_t>> readers;
};

}  // namespace tilegauge::gpu::ptxas
