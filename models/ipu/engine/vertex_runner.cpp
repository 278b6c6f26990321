#include "models/ipu/engine/vertex_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/ipu/wording.h"
#include "isa/pattern/addresses.h"

namespace tilegauge::ipu {

VertexRunner::VertexRunner(const Schedule& schedule, bool hasValues, const Memories& memories,
                           StepLimit& limit)
    : schedule_(schedule),
      hasValues_(hasValues),
      memories_(memories),
      limit_(limit),
      workers_(schedule, hasValues, limit),
      behaviours_(schedule.graph.codelets.size()) {}

VertexCost VertexRunner::run(const ScheduledStep& step, const PlacedVertex& placed, VertexNotes& notes) {
  notes_ = &notes;
  const Vertex& vertex = *placed.vertex;
  places_ = std::span(step.fields).subspan(placed.firstField, vertex.fields.size());
  fields_.clear();
  for (const auto [part, offset, size] : places_) {
    Region* region = size == 0 ? nullptr : memories_.at(part);
    fields_.push_back({.bytes = region == nullptr ? nullptr : region->bytes.data() + offset, .size = size});
  }
  VertexCost cost = schedule_.costs[vertex.codelet];
  if (schedule_.graph.codelets[vertex.codelet].isLibrary) {
    runLibrary(vertex);
  } else {
    cost.cycles = runFunction(vertex);
  }
  return cost;
}

void VertexRunner::runLibrary(const Vertex& vertex) {
  const Graph& graph = schedule_.graph;
  const Codelet& codelet = graph.codelets[vertex.codelet];
  const auto isMissing = [](const core::Memory& field) { return field.size > 0 && field.bytes == nullptr; };
  if (std::ranges::any_of(fields_, isMissing)) return;
  const Location& where = locationAt(graph, vertex.location);
  limit_.spend(schedule_.costs[vertex.codelet].cycles / kLibraryCyclesPerStep, where);
  const std::optional<UndefinedRead> undefined = undefinedField(vertex);
  if (undefined) connectMarks(codelet);

  Behaviour& behaviour = behaviours_[vertex.codelet];
  if (!behaviour) behaviour = behaviourOf(codelet);
  for (Finding& finding : behaviour(fields_)) {
    if (!hasValues_) break;
    finding.message = fmt::format("{}: {}", describe(graph, vertex), finding.message);
    finding.locations = {where};
    if (finding.severity == Severity::Error) fail(std::move(finding), undefined);
    notes_->warnings.push_back(std::move(finding));
  }
  for (size_t f = 0; !undefined && f < places_.size(); ++f) {
    const auto [part, offset, size] = places_[f];
    if (codelet.fields[f].direction == Direction::Output && size > 0)
      memories_.at(part)->mark({static_cast<int64_t>(offset), static_cast<int64_t>(size)}, 0);
  }
  if (!settleOutputs(codelet) && undefined) notes_->undefinedReads.emplace_back(&vertex, *undefined);
}

uint64_t VertexRunner::runFunction(const Vertex& vertex) {
  const Codelet& codelet = schedule_.graph.codelets[vertex.codelet];
  connectMarks(codelet);
  uint64_t cycles = 0;
  try {
    cycles = workers_.run(vertex, places_, fields_);
  } catch (Fault& fault) {
    fail(std::move(fault.finding), undefinedTouch(vertex));
  }
  if (settleOutputs(codelet) || !hasValues_) return cycles;
  if (const auto undefined = undefinedTouch(vertex)) notes_->undefinedReads.emplace_back(&vertex, *undefined);
  return cycles;
}

void VertexRunner::fail(Finding finding, const std::optional<UndefinedRead>& undefined) const {
  if (undefined && finding.rule == "uninitialized-read") notes_->toExplain = undefined->element;
  throw Fault{std::move(finding)};
}

void VertexRunner::connectMarks(const Codelet& codelet) {
  // Outputs come first: an input in the same part has to see their marks.
  for (size_t f = places_.size(); f-- > 0;) {
    if (fields_[f].bytes == nullptr) continue;
    Region& region = *memories_.at(places_[f].part);
    if (codelet.fields[f].direction == Direction::Input && region.isDefined()) {
      noMarks_.resize(schedule_.spec.tileBytes);
      fields_[f].undefined = noMarks_.data();
    } else {
      fields_[f].undefined = region.marks() + places_[f].offset;
    }
  }
}

/// Says whether all outputs are defined.
bool VertexRunner::settleOutputs(const Codelet& codelet) {
  bool isDefined = true;
  for (size_t f = 0; f < places_.size(); ++f) {
    if (codelet.fields[f].direction == Direction::Input || fields_[f].bytes == nullptr) continue;
    const auto [part, offset, size] = places_[f];
    Region& region = *memories_.at(part);
    // Going over a large part for each small field would take longer than the vertices do.
    if (size >= region.bytes.size() / 8) region.settle();
    isDefined = isDefined && !region.firstMarked(offset, offset + size);
  }
  return isDefined;
}

std::optional<UndefinedRead> VertexRunner::undefinedIn(const Vertex& vertex, const core::Touch& read,
                                                       const Location& where) const {
  if (read.isWrite || fields_[read.memory].bytes == nullptr) return std::nullopt;
  const FieldPlace& place = places_[read.memory];
  const auto byte = memories_.at(place.part)->firstMarked(place.offset + read.begin, place.offset + read.end);
  if (!byte) return std::nullopt;
  const View& view = vertex.fields[read.memory];
  const int64_t position = (*byte - place.offset) / schedule_.layouts[view.variable].width();
  return UndefinedRead{{view.variable, pattern::addressAt(view.elements, position)}, &where};
}

/// Before a vertex of the library runs.
std::optional<UndefinedRead> VertexRunner::undefinedField(const Vertex& vertex) const {
  const Graph& graph = schedule_.graph;
  for (uint32_t f = 0; f < places_.size(); ++f) {
    const bool isOutput = graph.codelets[vertex.codelet].fields[f].direction == Direction::Output;
    if (auto read =
            undefinedIn(vertex, {f, 0, places_[f].size, isOutput}, locationAt(graph, vertex.location)))
      return read;
  }
  return std::nullopt;
}

/// After a function has run. What it read from an output may have been its own work, so inputs come first.
std::optional<UndefinedRead> VertexRunner::undefinedTouch(const Vertex& vertex) const {
  const Codelet& codelet = schedule_.graph.codelets[vertex.codelet];
  for (const bool isInput : {true, false}) {
    for (const WorkerTouch& each : workers_.touches()) {
      const auto& [touch, location] = each.touch;
      if ((codelet.fields[touch.memory].direction == Direction::Input) != isInput) continue;
      if (auto read = undefinedIn(vertex, touch, codelet.program->locations[location])) return read;
    }
  }
  return std::nullopt;
}

}  // namespace tilegauge::ipu
