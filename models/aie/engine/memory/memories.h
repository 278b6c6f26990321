#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/base/buffer.h"
#include "models/aie/engine/memory/region.h"
#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"
#include "sim/outcome.h"
#include "sim/pages.h"

namespace tilegauge::aie {

/// The buffers that all calls share, each in whole words.
class HostMemory {
 public:
  HostMemory(const Buffers& buffers, bool hasValues) : buffers_(buffers), hasValues_(hasValues) {}

  /// Null if there is no such buffer.
  Region* find(const std::string& name);
  void forget(const std::string& name) { regions_.erase(name); }
  /// Starts a history for each buffer that the call writes with one channel and touches with another.
  void prepareFor(const Configuration& configuration);
  std::map<std::string, sim::FinalBuffer> release() &&;

 private:
  const Buffers& buffers_;
  bool hasValues_;
  std::map<std::string, Region> regions_;
  /// The buffers whose regions have a history.
  std::vector<std::string> watched_;
};

/// The memories of the tiles, as loading a design leaves them.
class TileMemories {
 public:
  TileMemories(const Spec& spec, const Configuration& configuration, bool hasValues);

  Region& of(TileId tile);
  /// One of the design's buffers.
  ByteRange rangeOf(size_t buffer) const;
  core::Memory viewOf(size_t buffer);
  /// The marks of any buffer that has none. They are never written, and so stay in the host's cache.
  uint8_t* noMarks() { return reinterpret_cast<uint8_t*>(noMarks_.get()); }

 private:
  void allocate(Region& region) const;
  void presetParameters(const std::vector<controller::Instruction>& sequence);

  const Spec& spec_;
  const Design& design_;
  bool hasValues_;
  std::map<TileId, std::vector<Placement>> placements_;
  std::vector<bool> hasBytes_;
  std::map<TileId, Region> regions_;
  sim::Pages noMarks_;
};

}  // namespace tilegauge::aie
