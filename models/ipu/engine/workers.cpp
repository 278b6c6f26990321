#include "models/ipu/engine/workers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/base/error.h"
#include "isa/ipu/wording.h"
#include "models/ipu/spec/vertex_cost.h"

namespace tilegauge::ipu {

uint64_t Workers::run(const Vertex& vertex, std::span<const FieldPlace> places,
                      std::span<const core::Memory> fields) {
  const Codelet& codelet = schedule_.graph.codelets[vertex.codelet];
  const auto [entry, isNew] = functions_.try_emplace(vertex.codelet);
  Function& function = entry->second;
  if (isNew) function.costs = costsOf(schedule_.spec, *codelet.program);
  touches_.clear();
  if (hasValues_ || std::ranges::any_of(fields, &core::Memory::bytes))
    return runAll(function, vertex, places, fields);

  std::vector<int64_t> key = vertex.state;
  for (size_t f = 0; codelet.isMulti && f < places.size(); ++f) key.push_back(places[f].offset % kWordBytes);
  if (const auto known = function.knownCycles.find(key); known != function.knownCycles.end())
    return known->second;
  return function.knownCycles[std::move(key)] = runAll(function, vertex, places, fields);
}

uint64_t Workers::runAll(Function& function, const Vertex& vertex, std::span<const FieldPlace> places,
                         std::span<const core::Memory> fields) {
  const Codelet& codelet = schedule_.graph.codelets[vertex.codelet];
  scalars_.assign(1, 0);
  scalars_.insert(scalars_.end(), vertex.state.begin(), vertex.state.end());
  scalarMarks_.assign(scalars_.size() * sizeof(int64_t), 0);
  memories_.assign(fields.begin(), fields.end());
  memories_.push_back(
      {reinterpret_cast<std::byte*>(scalars_.data()), scalarMarks_.data(), scalarMarks_.size()});

  std::vector<bool> kept;
  for (size_t f = 0; !hasValues_ && f < fields.size(); ++f) kept.push_back(fields[f].bytes != nullptr);
  core::Interpreter& interpreter = function.interpreters
                                       .try_emplace(std::move(kept), *codelet.program, function.costs,
                                                    memories_, hasValues_, numeric::Rounding::NearestEven)
                                       .first->second;

  uint64_t slowest = 0;
  bool hasGuessed = false;
  for (int32_t worker = 0; worker < (codelet.isMulti ? kWorkers : 1); ++worker) {
    scalars_[0] = worker;
    slowest = std::max(slowest, runOne(interpreter, vertex, worker));
    hasGuessed |= !interpreter.guesses().empty();
  }
  if (!codelet.isMulti || hasGuessed) return slowest;
  if (auto race = raceOfWorkers(schedule_.graph, vertex, places, touches_)) throw Fault{std::move(*race)};
  return slowest;
}

uint64_t Workers::runOne(core::Interpreter& interpreter, const Vertex& vertex, int32_t worker) {
  using Kind = core::Request::Kind;
  const Codelet& codelet = schedule_.graph.codelets[vertex.codelet];
  const core::Program& program = *codelet.program;
  const uint64_t before = interpreter.steps();
  interpreter.restart(memories_);
  interpreter.rounding() = numeric::Rounding::NearestEven;
  const core::Request& request = interpreter.resume(limit_.left(), [this] {
    limit_.pulse();
    return true;
  });
  const Location& where = request.kind == Kind::End ? codelet.location : program.locations[request.location];
  limit_.spend(interpreter.steps() - before + program.registers.size() / 16, where);

  for (const core::Guess& guess : interpreter.guesses()) {
    if (std::ranges::count(guesses_, guess.location) == 0) guesses_.push_back(guess.location);
  }
  for (const core::SitedTouch& sited : request.touches) {
    const uint32_t field = sited.touch.memory;
    if (field >= codelet.fields.size()) continue;
    touches_.push_back({sited, worker});
    if (!sited.touch.isWrite || codelet.fields[field].direction != Direction::Input) continue;
    fail(vertex, worker,
         {"ipu.aliased-write",
          Severity::Error,
          fmt::format("writes {}, which it may only read", nameOfField(codelet, field)),
          {program.locations[sited.location]}});
  }

  switch (request.kind) {
    case Kind::End: return request.cycles;
    case Kind::Fault: fail(vertex, worker, *request.fault);
    case Kind::BudgetUsed: limit_.refuse(where);
    case Kind::Idle:
      if (!interpreter.guesses().empty()) return request.cycles;
      if (codelet.isMulti)
        throw Unsupported(where, "a worker that loops until another has written something");
      fail(vertex, worker,
           {"deadlock", Severity::Error, "loops for ever, as nothing changes from trip to trip", {where}});
    case Kind::Call:
      throw Unsupported(where, fmt::format("a vertex calls @{}, which has no body; \"link\" can supply one",
                                           program.externals[request.external].name));
    default: throw Unsupported(where, "a worker has no locks and no streams");
  }
}

void Workers::fail(const Vertex& vertex, int32_t worker, Finding finding) const {
  const Graph& graph = schedule_.graph;
  const std::string prefix =
      graph.codelets[vertex.codelet].isMulti ? fmt::format("worker {} of ", worker) : "";
  finding.message = fmt::format("{}{}: {}", prefix, describe(graph, vertex), finding.message);
  finding.locations.push_back(noted(locationAt(graph, vertex.location), "in this vertex"));
  throw Fault{std::move(finding)};
}

void Workers::takeTalliesOf(Workers& other) {
  functions_.merge(other.functions_);
  for (const auto& [codelet, function] : other.functions_) {
    for (const auto& [kept, interpreter] : function.interpreters)
      functions_.at(codelet).interpreters.at(kept).addTallyOf(interpreter);
  }
  other.functions_.clear();
}

void Workers::addLines(uint32_t codelet, uint64_t cycles, sim::LineWeights& weights) const {
  const std::vector<Location>& locations = schedule_.graph.codelets[codelet].program->locations;
  std::vector<uint64_t> spent(locations.size());
  for (const auto& [kept, interpreter] : functions_.at(codelet).interpreters) {
    const core::Tally tally = interpreter.tally();
    for (size_t i = 0; i < spent.size(); ++i) spent[i] += tally.cycles[i];
  }
  const std::vector<sim::Cycle> shares = sim::apportion(spent, cycles);
  for (size_t i = 0; i < shares.size(); ++i) {
    const Location& place =
        locations[i].file.empty() ? schedule_.graph.codelets[codelet].location : locations[i];
    weights[{place.file, place.line}] += shares[i];
  }
}

}  // namespace tilegauge::ipu
