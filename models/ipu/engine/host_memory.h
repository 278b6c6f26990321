#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "isa/base/buffer.h"
#include "isa/ipu/graph.h"
#include "models/ipu/engine/region.h"
#include "sim/crew.h"
#include "sim/outcome.h"

namespace tilegauge::ipu {

/// The workload's buffers, which last from call to call.
class HostMemory {
 public:
  explicit HostMemory(Buffers buffers) : buffers_(std::move(buffers)) {}

  /// A buffer that the workload lacks starts unwritten.
  Region& regionOf(const Variable& variable, sim::Crew& crew);
  std::map<std::string, sim::FinalBuffer> release() &&;

 private:
  struct Contents {
    Contents(const Buffer& buffer, sim::Crew& crew);

    std::vector<std::byte> bytes;
    Region region;
  };

  Contents& contentsOf(const std::string& name, sim::Crew& crew);

  Buffers buffers_;
  std::map<std::string, Contents> contents_;
};

}  // namespace tilegauge::ipu
