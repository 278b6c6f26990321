#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "isa/ipu/library.h"
#include "models/ipu/engine/history.h"
#include "models/ipu/engine/limits.h"
#include "models/ipu/engine/memories.h"
#include "models/ipu/engine/workers.h"
#include "models/ipu/spec/schedule.h"

namespace tilegauge::ipu {

/// What vertices have to say, beside their values and their time.
struct VertexNotes {
  std::vector<Finding> warnings;
  /// What each made its undefined outputs from.
  std::vector<std::pair<const Vertex*, UndefinedRead>> undefinedReads;
  /// The undefined element that their fault is about.
  std::optional<Element> toExplain;
};

/// Runs vertices on the memory of their tiles, and changes nothing else. So one runner for each thread can
/// work on different tiles at once.
class VertexRunner {
 public:
  VertexRunner(const Schedule& schedule, bool hasValues, const Memories& memories, StepLimit& limit);

  /// Throws Fault.
  VertexCost run(const ScheduledStep& step, const PlacedVertex& placed, VertexNotes& notes);

  Workers& workers() { return workers_; }

 private:
  void runLibrary(const Vertex& vertex);
  uint64_t runFunction(const Vertex& vertex);
  [[noreturn]] void fail(Finding finding, const std::optional<UndefinedRead>& undefined) const;
  void connectMarks(const Codelet& codelet);
  bool settleOutputs(const Codelet& codelet);
  std::optional<UndefinedRead> undefinedIn(const Vertex& vertex, const core::Touch& read,
                                           const Location& where) const;
  std::optional<UndefinedRead> undefinedField(const Vertex& vertex) const;
  std::optional<UndefinedRead> undefinedTouch(const Vertex& vertex) const;

  const Schedule& schedule_;
  bool hasValues_;
  const Memories& memories_;
  StepLimit& limit_;
  Workers workers_;
  /// For each codelet, once it has run.
  std::vector<Behaviour> behaviours_;
  /// The marks of every input that is all defined.
  std::vector<uint8_t> noMarks_;
  /// Of the present vertex.
  VertexNotes* notes_ = nullptr;
  std::span<const FieldPlace> places_;
  std::vector<core::Memory> fields_;
};

}  // namespace tilegauge::ipu
