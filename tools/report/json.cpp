#include "tools/report/json.h"

#include <cmath>

#include "isa/base/machine_file.h"
#include "tools/report/equivalence_json.h"
#include "tools/report/json_document.h"

namespace tilegauge::report {
namespace {

Document fromWaiter(const Waiter& waiter) {
  return {{"who", waiter.who},
          {"waiting", waiter.waiting},
          {"location", fromLocation(waiter.location)},
          {"waits_for", waiter.waitsFor}};
}

Document fromComparison(const Comparison& comparison) {
  return {{"buffer", comparison.buffer},
          {"against", comparison.against},
          {"elements", comparison.elements},
          {"mismatches", comparison.mismatches},
          {"largest_error", comparison.largestError},
          {"mean_error", comparison.meanError},
          {"rtol", comparison.rtol},
          {"atol", comparison.atol},
          {"tolerance_reason", comparison.toleranceReason}};
}

Document fromUnit(const sim::UnitProfile& unit) {
  return {{"kind", unit.kind},
          {"name", unit.name},
          {"busy", unit.busy},
          {"stalls", arrayOf(unit.stalls, fromStall)}};
}

Document fromAllocation(const sim::Allocation& allocation) {
  return {{"name", allocation.name},
          {"address", allocation.address},
          {"bytes", allocation.bytes},
          {"location", fromLocation(allocation.location)}};
}

Document fromMemoryMap(const sim::MemoryMap& map) {
  return {{"tile", map.tile},
          {"capacity", map.capacity},
          {"allocations", arrayOf(map.allocations, fromAllocation)}};
}

Document fromStep(const sim::StepProfile& step) {
  return {{"kind", step.kind},
          {"what", step.what},
          {"implicit", step.isImplicit},
          {"executions", step.executions},
          {"bytes", step.bytes},
          {"cycles", step.cycles},
          {"tiles", step.tiles},
          {"balance", step.balance},
          {"location", fromLocation(step.location)}};
}

Document fromSpread(const sim::Spread& spread) {
  return {{"quantity", spread.quantity},
          {"unit", spread.unit},
          {"tiles", spread.tiles},
          {"least", spread.least},
          {"mean", spread.mean},
          {"most", spread.most},
          {"tile_with_most", spread.tileWithMost}};
}

Document fromTile(const sim::TileLoad& tile) {
  Document json = {{"kind", tile.kind}, {"index", tile.place.index}};
  if (tile.place.row) json["row"] = *tile.place.row;
  json["busy"] = tile.busy;
  json["bytes"] = tile.bytes;
  json["capacity"] = tile.capacity;
  return json;
}

Document fromLaunchCost(const LaunchCost& cost) {
  return {{"launches", cost.launches}, {"dram_bytes", cost.dramBytes}, {"cycles", cost.cycles}};
}

Document fromFusion(const FusionGain& fusion) {
  return {{"entry", fusion.entry},
          {"location", fromLocation(fusion.location)},
          {"fused", fromLaunchCost(fusion.fused)},
          {"unfused", fromLaunchCost(fusion.unfused)}};
}

void addProfile(const sim::Profile& profile, Document& json) {
  const Limit limit = limitOf(profile);
  json["limit"] = {
      {"kind", limit.isResource ? "resource" : "stall"}, {"name", limit.name}, {"share", limit.share}};
  json["usage"] = arrayOf(profile.usage, [&](const sim::Usage& usage) -> Document {
    return {{"resource", usage.resource},
            {"unit", usage.unit},
            {"used", usage.used},
            {"peak_per_cycle", usage.peakPerCycle},
            {"share", shareOfPeak(usage, profile.cycles)}};
  });
  json["stalls"] = arrayOf(profile.stalls, fromStall);
  json["lines"] = arrayOf(profile.lines, [](const sim::LineCycles& line) -> Document {
    return {{"location", fromLocation(line.location)}, {"cycles", line.cycles}};
  });
}

void addTiming(const Timing& timing, Document& json) {
  json["cycles"] = timing.total.cycles;
  json["seconds"] = timing.secondsOf(timing.total.cycles);
  json["clock_mhz"] = timing.clockMhz;
  json["copies"] = {{"to_device_bytes", timing.copies.toDevice}, {"from_device_bytes", nullptr}};
  if (timing.copies.fromDevice) json["copies"]["from_device_bytes"] = *timing.copies.fromDevice;
  if (timing.hostCycles() != 0) json["copies"]["seconds"] = timing.secondsOf(timing.hostCycles());
  if (timing.loadCycles() != 0) json["load_seconds"] = timing.secondsOf(timing.loadCycles());
  addProfile(timing.total, json);
  json["calls"] = arrayOf(timing.calls, [&](const sim::CallOutcome& call) {
    Document row = {{"entry", call.entry},
                    {"placement", call.placement},
                    {"cycles", call.profile.cycles},
                    {"seconds", timing.secondsOf(call.profile.cycles)},
                    {"counters", call.profile.counters}};
    addProfile(call.profile, row);
    if (!call.units.empty()) row["units"] = arrayOf(call.units, fromUnit);
    if (!call.steps.empty()) row["steps"] = arrayOf(call.steps, fromStep);
    if (!call.spreads.empty()) row["spreads"] = arrayOf(call.spreads, fromSpread);
    if (!call.memory.empty()) row["memory"] = arrayOf(call.memory, fromMemoryMap);
    if (!call.assumptions.empty()) row["assumptions"] = call.assumptions;
    if (!call.tiles.empty()) row["tiles"] = arrayOf(call.tiles, fromTile);
    return row;
  });
  if (!timing.fusions.empty()) json["fusions"] = arrayOf(timing.fusions, fromFusion);
}

Document headingOf(const Machine& machine) {
  return {{"version", 1},
          {"name", machine.name},
          {"family", machine.family},
          {"description", machine.description}};
}

std::string inOneLine(const Document& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Document::error_handler_t::replace);
}

void printInto(std::string& text, const Document& value, size_t indent, const std::set<std::string>& tables,
               bool isTable) {
  if (!value.is_structured() || value.empty()) {
    text += inOneLine(value);
    return;
  }
  text += value.is_array() ? '[' : '{';
  for (auto member = value.begin(); member != value.end(); ++member) {
    text += member == value.begin() ? "\n" : ",\n";
    text.append(indent + 2, ' ');
    if (value.is_object()) text += inOneLine(member.key()) + ": ";
    if (value.is_array() && isTable) {
      text += inOneLine(*member);
    } else {
      printInto(text, *member, indent + 2, tables, value.is_object() && tables.contains(member.key()));
    }
  }
  text.append("\n").append(indent, ' ') += value.is_array() ? ']' : '}';
}

}  // namespace

std::string print(const Document& document, const std::set<std::string>& tables) {
  std::string text;
  printInto(text, document, 0, tables, /*isTable=*/false);
  return text += '\n';
}

Document fromNumber(double value) {
  return value == std::trunc(value) && std::abs(value) < 0x1p53 ? Document(static_cast<int64_t>(value))
                                                                : Document(value);
}

Document fromLocation(const Location& location) {
  Document json = {{"file", location.file}};
  if (location.line != 0) json["line"] = location.line;
  if (location.column != 0) json["column"] = location.column;
  if (!location.note.empty()) json["note"] = location.note;
  return json;
}

Document fromFinding(const Finding& finding) {
  Document json = {{"rule", finding.rule},
                   {"severity", finding.severity == Severity::Error ? "error" : "warning"},
                   {"message", finding.message},
                   {"locations", arrayOf(finding.locations, fromLocation)}};
  if (!finding.waiters.empty()) json["waiters"] = arrayOf(finding.waiters, fromWaiter);
  return json;
}

Document fromGap(const NotChecked& gap) { return {{"what", gap.what}, {"why", gap.why}}; }

Document fromStall(const sim::Stall& stall) { return {{"reason", stall.reason}, {"cycles", stall.cycles}}; }

Document fromReport(const Report& report) {
  Document json = {{"version", 1},
                   {"command", nameOf(report.command)},
                   {"inputs", report.inputs},
                   {"machine", orNull(report.machine)},
                   {"settings", report.settings},
                   {"model", orNull(report.model)},
                   {"partial", report.isPartial},
                   {"cycles", nullptr},
                   {"seconds", nullptr},
                   {"findings", arrayOf(report.verdict.findings, fromFinding)},
                   {"not_checked", arrayOf(report.verdict.notChecked, fromGap)},
                   {"comparisons", arrayOf(report.comparisons, fromComparison)},
                   {"counters", report.counters}};
  if (report.isFull) json["full"] = true;
  if (report.isCutShort) json["cut_short"] = true;
  if (!report.silenced.empty()) json["silenced"] = arrayOf(report.silenced, fromFinding);
  if (report.equivalence) json["equivalence"] = fromEquivalence(*report.equivalence);
  if (report.timing) addTiming(*report.timing, json);
  return json;
}

std::string toJson(const Report& report) { return print(fromReport(report)); }

std::string toJson(const Machine& machine) {
  Document json = headingOf(machine);
  json["parameters"] = Document::object();
  for (const auto& [key, parameter] : machine.parameters) {
    json["parameters"][key] = {{"value", parameter.isList ? arrayOf(parameter.values, fromNumber)
                                                          : fromNumber(parameter.values.at(0))},
                               {"basis", tilegauge::nameOf(parameter.basis)},
                               {"source", parameter.source}};
  }
  return print(json);
}

std::string toJson(const std::vector<Machine>& machines) { return print(arrayOf(machines, headingOf)); }

}  // namespace tilegauge::report
