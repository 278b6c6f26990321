#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "isa/base/machine_file.h"
#include "models/aie/spec/configure.h"

namespace tilegauge::aie::test {

inline constexpr TileId kShim{0, 0};
inline constexpr TileId kMemory{0, 1};
inline constexpr TileId kCore{0, 2};

inline Spec specOf(const std::string& machine, const std::vector<std::string>& settings = {}) {
  return readSpec(loadMachine(machine, settings));
}

/// Builds a design. Each part is on a line of its own, counted from 1.
struct Sketch {
  Design design;
  uint32_t line = 0;

  Location next() { return {"d.mlir", ++line, 1}; }

  size_t buffer(TileId tile, int64_t bytes, std::optional<int64_t> address = {}) {
    const size_t index = design.buffers.size();
    design.buffers.push_back({.name = "b" + std::to_string(index),
                              .tile = tile,
                              .type = {ElementType::I8, {bytes}},
                              .address = address,
                              .location = next()});
    return index;
  }
  size_t lock(TileId tile, std::optional<int64_t> id = {}) {
    design.locks.push_back({"l" + std::to_string(design.locks.size()), tile, id, 0, next()});
    return design.locks.size() - 1;
  }
  Core& core(TileId tile) { return design.cores.emplace_back(Core{.tile = tile, .location = next()}); }
  Flow& flow(const Port& from, const Port& to, std::optional<int64_t> packetId = {}) {
    return design.flows.emplace_back(Flow{{from}, {to}, packetId, 31, false, {}, next()});
  }
  /// A static ring of descriptors of one word each.
  void ring(const ChannelId& channel, size_t buffer, size_t count = 1) {
    const size_t start = design.descriptors.size();
    design.tasks.push_back({channel, start, 1, next()});
    for (size_t i = 1; i <= count; ++i) {
      design.descriptors.push_back(
          {.buffer = {false, buffer}, .length = 1, .next = start + i % count, .location = next()});
    }
  }
  template <typename Action>
  void step(Action action) {
    if (!design.sequence) design.sequence.emplace();
    design.sequence->push_back({std::move(action), next()});
  }

  Configuration configured(const std::string& machine = "npu1") const {
    static const Spec npu1 = specOf("npu1");
    return configure(machine == "npu1" ? npu1 : specOf(machine), design);
  }
  /// Each as "line rule: message".
  std::vector<std::string> findings(const std::string& machine = "npu1") const {
    std::vector<std::string> texts;
    for (const Finding& finding : configured(machine).verdict.findings)
      texts.push_back(std::to_string(finding.locations[0].line) + " " + finding.rule + ": " +
                      finding.message);
    return texts;
  }
};

/// Exactly one finding, which starts with `start` and holds `part`.
inline testing::Matcher<const std::vector<std::string>&> isOnly(const std::string& start,
                                                                const std::string& part) {
  return testing::ElementsAre(testing::AllOf(testing::StartsWith(start), testing::HasSubstr(part)));
}

}  // namespace tilegauge::aie::test
