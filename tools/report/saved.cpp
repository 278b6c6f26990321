#include "tools/report/saved.h"

#include <cmath>

#include "isa/base/json.h"
#include "tools/report/json_field.h"

namespace tilegauge::report {
namespace {

Location readLocation(const Field& json) {
  return {json["file"].text(), json["line"].count<uint32_t>(), json["column"].count<uint32_t>(),
          json["note"].text()};
}

Waiter readWaiter(const Field& json) {
  return {json["who"].text(), json["waiting"].text(), readLocation(json["location"]),
          json["waits_for"].list(&Field::count<size_t>)};
}

Finding readFinding(const Field& json) {
  return {json["rule"].text(), json["severity"].text() == "warning" ? Severity::Warning : Severity::Error,
          json["message"].text(), json["locations"].list(readLocation), json["waiters"].list(readWaiter)};
}

NotChecked readGap(const Field& json) { return {json["what"].text(), json["why"].text()}; }

Comparison readComparison(const Field& json) {
  return {json["buffer"].text(),           json["against"].text(),         json["elements"].count(),
          json["mismatches"].count(),      json["rtol"].number(),          json["atol"].number(),
          json["tolerance_reason"].text(), json["largest_error"].number(), json["mean_error"].number()};
}

sim::Stall readStall(const Field& json) { return {json["reason"].text(), json["cycles"].count()}; }

sim::Usage readUsage(const Field& json) {
  return {json["resource"].text(), json["unit"].text(), json["used"].number(),
          json["peak_per_cycle"].number()};
}

sim::LineCycles readLine(const Field& json) {
  return {readLocation(json["location"]), json["cycles"].count()};
}

sim::Profile readProfile(const Field& json) {
  return {json["cycles"].count(), json["stalls"].list(readStall), json["usage"].list(readUsage),
          json["lines"].list(readLine), json["counters"].counts()};
}

sim::UnitProfile readUnit(const Field& json) {
  return {json["kind"].text(), json["name"].text(), json["busy"].count(), json["stalls"].list(readStall)};
}

sim::Allocation readAllocation(const Field& json) {
  return {json["name"].text(), json["address"].count(), json["bytes"].count(),
          readLocation(json["location"])};
}

sim::MemoryMap readMemoryMap(const Field& json) {
  return {json["tile"].text(), json["capacity"].count(), json["allocations"].list(readAllocation)};
}

sim::StepProfile readStep(const Field& json) {
  return {json["kind"].text(),
          json["what"].text(),
          json["implicit"].flag(),
          json["executions"].count(),
          json["bytes"].count(),
          json["cycles"].count(),
          json["tiles"].count<uint32_t>(),
          json["balance"].number(),
          readLocation(json["location"])};
}

sim::Spread readSpread(const Field& json) {
  return {json["quantity"].text(),
          json["unit"].text(),
          json["tiles"].count<uint32_t>(),
          json["least"].count(),
          json["mean"].number(),
          json["most"].count(),
          json["tile_with_most"].count<uint32_t>()};
}

sim::TileLoad readTile(const Field& json) {
  sim::TileLoad tile{{json["index"].count<uint32_t>()},
                     json["kind"].text(),
                     json["busy"].count(),
                     json["bytes"].count(),
                     json["capacity"].count()};
  if (json["row"]) tile.place.row = json["row"].count<uint32_t>();
  return tile;
}

sim::CallOutcome readCall(const Field& json) {
  return {.entry = json["entry"].text(),
          .placement = json["placement"].text(),
          .profile = readProfile(json),
          .units = json["units"].list(readUnit),
          .memory = json["memory"].list(readMemoryMap),
          .assumptions = json["assumptions"].list(&Field::text),
          .steps = json["steps"].list(readStep),
          .spreads = json["spreads"].list(readSpread),
          .tiles = json["tiles"].list(readTile)};
}

LaunchCost readLaunchCost(const Field& json) {
  return {json["launches"].count(), json["dram_bytes"].count(), json["cycles"].count()};
}

FusionGain readFusion(const Field& json) {
  return {json["entry"].text(), readLocation(json["location"]), readLaunchCost(json["fused"]),
          readLaunchCost(json["unfused"])};
}

Timing readTiming(const Field& json) {
  const Field copies = json["copies"];
  Timing timing{json["clock_mhz"].number(),
                readProfile(json),
                json["calls"].list(readCall),
                {copies["to_device_bytes"].count()},
                json["fusions"].list(readFusion)};
  if (copies["from_device_bytes"]) timing.copies.fromDevice = copies["from_device_bytes"].count();
  if (timing.calls.empty()) return timing;
  // A report has only the sums of these.
  const auto cyclesOf = [&](const Field& seconds) {
    return std::llround(seconds.number() * timing.clockMhz * 1e6);
  };
  timing.calls[0].loadCycles = cyclesOf(json["load_seconds"]);
  timing.calls[0].hostCycles = cyclesOf(copies["seconds"]);
  return timing;
}

Command readCommand(const Field& json) {
  if (!json) return Command::Run;
  for (const Command command : {Command::Run, Command::Check, Command::Estimate, Command::Equiv}) {
    if (json.text() == nameOf(command)) return command;
  }
  json.need("run, check, estimate or equiv");
}

Report readReport(const Field& json) {
  if (!json.has("cycles")) json["cycles"].need("a count or null");
  Report report{.command = readCommand(json["command"]),
                .inputs = json["inputs"].list(&Field::text),
                .machine = json["machine"].text(),
                .settings = json["settings"].list(&Field::text),
                .verdict = {json["findings"].list(readFinding), json["not_checked"].list(readGap)},
                .comparisons = json["comparisons"].list(readComparison),
                .counters = json["counters"].counts(),
                .isPartial = json["partial"].flag(),
                .model = json["model"].text(),
                .isFull = json["full"].flag(),
                .silenced = json["silenced"].list(readFinding),
                .isCutShort = json["cut_short"].flag()};
  if (json["cycles"]) report.timing = readTiming(json);
  return report;
}

/// A report that stands for itself.
Result readAlone(const Field& json) {
  Report report = readReport(json);
  const std::string path = fmt::to_string(fmt::join(report.inputs, " "));
  return {path, json["first_line"].count<uint32_t>(), std::move(report)};
}

Result readResult(const Field& json) {
  const std::optional<Status> status = statusNamed(json["status"].text());
  if (!status) json["status"].need("a status such as \"ok\"");
  Result result{.path = json["input"].text(),
                .line = json["first_line"].count<uint32_t>(),
                .isStrict = status == Status::NoVerdict};
  if (json["report"]) result.report = readReport(json["report"]);
  if (const Field error = json["error"])
    result.failure = {*status, readLocation(error["location"]), error["message"].text()};
  return result;
}

nlohmann::json parse(const std::string& text, const std::string& file) {
  try {
    // The parser would take a NUL for the end.
    if (text.find('\0') == std::string::npos)
      return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    if (text.starts_with("<<<<<<< ") || text.find("\n<<<<<<< ") != std::string::npos)
      throw InputError({file}, "the marks of a merge conflict; take either side, and then --update-baseline");
    if (text.size() > Json::kMaxFileBytes)
      throw InputError({file}, fmt::format("malformed JSON: {}", error.what()));
  }
  // This parser words the error, and knows its line.
  Json::parse(text, file);
  throw InputError({file}, "malformed JSON");
}

void requireReport(const Field& json, const std::string& file) {
  if (!json.has("cycles") && !json.has("reports")) {
    const char* found = json.has("calls") || json.has("buffers")        ? "a workload"
                        : json.has("parameters") || json.has("extends") ? "a machine file"
                                                                        : "other JSON";
    throw InputError(
        {file},
        fmt::format("{} where a report is needed; `tilegauge run INPUT --json FILE` writes one", found));
  }
  if (const double version = json["version"].number(); version > 1)
    throw Unsupported(
        {file},
        fmt::format("version {} of the format is not supported; this tilegauge reads version 1", version));
}

}  // namespace

Saved parseSaved(std::string bytes, const std::string& file) {
  const nlohmann::json document = parse(decodeText(std::move(bytes), file), file);
  const Field json(document, file);
  if (!document.is_object()) json.need("a report");
  requireReport(json, file);
  Saved saved{file,
              {.command = readCommand(json["command"]), .isBatch = json["results"] || json["reports"]},
              json["kind"].text() == "baseline"};
  saved.results.each = json["results"]   ? json["results"].list(readResult)
                       : json["reports"] ? json["reports"].list(readAlone)
                                         : std::vector{readAlone(json)};
  return saved;
}

Result unpack(std::string_view bytes) {
  const nlohmann::json document = nlohmann::json::from_cbor(bytes);
  const std::string file;
  const Field json(document, file);
  Result result = readResult(json);
  result.printed = json["printed"].text();
  result.filesRead = json["files_read"].list(&Field::text);
  return result;
}

}  // namespace tilegauge::report
