#include "tools/report/result_json.h"

#include <algorithm>
#include <map>

#include "tools/report/json_document.h"

namespace tilegauge::report {
namespace {

Document fromStanding(const Standing& standing) {
  return {{"status", standing.cycles  ? "compared"
                     : standing.isNew ? "new"
                                      : "not-comparable"},
          {"cycles", orNull(standing.cycles)}};
}

Document fromResult(const Result& result) {
  Document json = {{"input", result.path}};
  if (result.line != 0) json["first_line"] = result.line;
  json["status"] = nameOf(result.status());
  json["exit"] = exitCodeOf(result.status());
  if (result.failure)
    json["error"] = {{"message", result.failure->message}, {"location", fromLocation(result.failure->where)}};
  json["report"] = result.report ? fromReport(*result.report) : Document();
  if (result.report && result.baseline) json["report"]["baseline"] = fromStanding(*result.baseline);
  return json;
}

Document fromSummary(const Results& results) {
  Document statuses = Document::object();
  for (int status = 0; status <= static_cast<int>(Status::Crashed); ++status)
    statuses[std::string(nameOf(static_cast<Status>(status)))] = results.count(static_cast<Status>(status));
  Document json = {{"exit", results.exitCode()},
                   {"statuses", statuses},
                   {"left_out", arrayOf(results.leftOut, [](const LeftOut& file) -> Document {
                      return {{"file", file.path}, {"kind", file.kind}};
                    })}};
  if (results.baseline) json["gone"] = results.baseline->gone;
  return json;
}

Document entryOf(const Result& result) {
  const Report& report = result.report.value();
  const Timing& timing = report.timing.value();
  std::vector<sim::Stall> stalls = timing.total.stalls;
  std::erase_if(stalls, [](const sim::Stall& stall) { return stall.cycles == 0; });
  std::ranges::sort(stalls, {}, &sim::Stall::reason);
  Document json = {{"inputs", Document::array({result.path})}};
  if (result.line != 0) json["first_line"] = result.line;
  json["command"] = nameOf(report.command);
  if (report.isFull) json["full"] = true;
  json["machine"] = orNull(report.machine);
  json["settings"] = report.settings;
  json["model"] = orNull(report.model);
  json["clock_mhz"] = timing.clockMhz;
  json["cycles"] = timing.total.cycles;
  json["stalls"] = arrayOf(stalls, fromStall);
  json["calls"] = arrayOf(timing.calls, [](const sim::CallOutcome& call) -> Document {
    return {{"entry", call.entry}, {"cycles", call.profile.cycles}};
  });
  json["counters"] = report.counters;
  return json;
}

}  // namespace

std::string toJson(const Results& results) {
  if (!results.isBatch) return print(fromResult(results.each.at(0)).at("report"));
  Document json = fromReport(results.merged());
  json["summary"] = fromSummary(results);
  json["results"] = arrayOf(results.each, fromResult);
  return print(json);
}

std::string toBaseline(const std::vector<Result>& entries) {
  Document json = {{"version", 1}, {"kind", "baseline"}};
  if (entries.size() == 1) {
    json.update(entryOf(entries[0]));
  } else {
    json["reports"] = arrayOf(entries, entryOf);
  }
  return print(json, {"stalls", "calls"});
}

std::string pack(const Result& result) {
  Document json = fromResult(result);
  json["printed"] = result.printed;
  json["files_read"] = result.filesRead;
  std::string bytes;
  Document::to_cbor(json, bytes);
  return bytes;
}

}  // namespace tilegauge::report
