#pragma once

#include <map>

#include "models/aie/engine/fabric/stream.h"
#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::aie {

/// The words of one value on a cascade.
inline constexpr int64_t kCascadeWords = 16;

/// The streams and cascades of one configuration. A port that no route names is a dead end.
class Network {
 public:
  Network(const Spec& spec, const Configuration& configuration, Scheduler& scheduler);

  Stream& from(const Port& port);
  Sink& to(const Port& port);
  Stream& cascadeFrom(TileId tile);
  Sink& cascadeTo(TileId tile);

  const Dram& dram() const { return dram_; }

 private:
  void add(const Route& route, Cycle latency);

  Scheduler& scheduler_;
  Dram dram_;
  Capacity capacity_;
  std::map<Port, Stream> streams_;
  std::map<Port, Sink> sinks_;
  std::map<TileId, Stream> cascadeStreams_;
  std::map<TileId, Sink> cascadeSinks_;
  /// Those that more than one source uses, and when each is free.
  std::map<Port, Cycle> links_;
};

}  // namespace tilegauge::aie
