#include "models/aie/engine/units/stream_waits.h"

#include <fmt/core.h>

#include "isa/base/error.h"

namespace tilegauge::aie {

std::optional<Wait> waitToSend(const Stream& stream, const std::string& progress) {
  if (stream.isMoving()) return std::nullopt;
  Wait wait = {progress, {*stream.sender->offer->location}, stream.obstacles()};
  if (!stream.isRouted()) {
    wait.what += ", and no flow leaves it";
  } else if (wait.helpers.empty()) {
    wait.what += ", and nothing receives at the end of its flow";
  } else {
    wait.what += fmt::format(", and {} holds the stream up", wait.helpers.front()->name());
  }
  return wait;
}

std::optional<Wait> waitToReceive(const Sink& sink, const std::string& progress) {
  Wait wait = {progress, {*sink.offer()->location}};
  for (const Stream* feeder : sink.feeders) {
    if (sink.owner() != nullptr && sink.owner() != feeder) continue;
    if (feeder->isMoving()) return std::nullopt;
    if (feeder->sender != nullptr) wait.add(&feeder->sender->unit);
  }
  if (sink.unmodelledFeeder && wait.helpers.empty()) {
    throw Unsupported(wait.locations.front(),
                      fmt::format("{} waits for words from {}, which is not modelled",
                                  sink.receiver->unit.name(), toString(*sink.unmodelledFeeder)));
  }
  if (wait.helpers.empty())
    wait.what +=
        sink.feeders.empty() ? ", and no flow leads to it" : ", and nothing sends at the start of its flow";
  return wait;
}

}  // namespace tilegauge::aie
