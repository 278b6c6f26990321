#include "tools/driver/points/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>

namespace tilegauge::driver {
namespace {

using Status = PointResult::Status;

constexpr std::array<std::string_view, 7> kStatuses = {"ok",          "wrong",   "does-not-fit", "bad-input",
                                                       "unsupported", "timeout", "crashed"};

/// A larger machine would not have these findings.
constexpr std::array<std::string_view, 4> kRulesOfCapacity = {"out-of-memory", "gpu.launch-limit",
                                                              "aie.resource", "ipu.exchange-budget"};

void addOnce(std::vector<std::string>& words, const std::string& word) {
  if (std::ranges::count(words, word) == 0) words.push_back(word);
}

std::string printWords(std::vector<std::string> words) {
  for (std::string& word : words) word = toJsonString(word);
  return fmt::format("[{}]", fmt::join(words, ","));
}

std::vector<std::string> readWords(const Json& json) {
  std::vector<std::string> words;
  for (const Json& word : json.array()) words.push_back(word.string());
  return words;
}

uint64_t readCount(const Json& json) {
  if (json.whole().value_or(-1) < 0) json.need("a count");
  return static_cast<uint64_t>(*json.whole());
}

}  // namespace

std::string_view nameOf(Status status) { return kStatuses.at(static_cast<size_t>(status)); }

PointResult resultOf(const report::Report& report) {
  PointResult result{.machine = report.machine};
  for (const Finding& finding : report.verdict.findings) {
    if (finding.severity == Severity::Warning) {
      addOnce(result.warnings, finding.rule);
    } else if (result.isOk()) {
      const bool isOfCapacity = std::ranges::count(kRulesOfCapacity, finding.rule) != 0;
      result.status = isOfCapacity ? Status::DoesNotFit : Status::Wrong;
      result.reason = finding.message;
      result.rule = finding.rule;
      if (!finding.locations.empty()) result.where = finding.locations.front();
    }
  }
  if (result.isOk() && report.isCutShort) {
    result.status = Status::Unsupported;
    result.reason = report.verdict.notChecked.back().why;
  }
  if (!result.isOk()) return result;
  for (const NotChecked& gap : report.verdict.notChecked) addOnce(result.notChecked, gap.what);
  result.counters = report.counters;
  if (!report.timing) return result;
  const report::Limit limit = report::limitOf(report.timing->total);
  result.cycles = report.timing->total.cycles;
  result.seconds = report.timing->secondsOf(*result.cycles);
  result.limit = limit.name;
  result.limitShare = limit.share;
  return result;
}

std::string toRecord(const PointResult& result) {
  std::vector<std::string> counters;
  counters.reserve(result.counters.size());
  for (const auto& [name, count] : result.counters)
    counters.push_back(fmt::format("{}:{}", toJsonString(name), count));
  return fmt::format(
      R"({{"status":"{}","reason":{},"file":{},"line":{},"column":{},"rule":{},"machine":{},"cycles":{},)"
      R"("seconds":{},"limit":{},"limit_share":{},"counters":{{{}}},"warnings":{},"not_checked":{}}})",
      nameOf(result.status), toJsonString(result.reason), toJsonString(result.where.file), result.where.line,
      result.where.column, toJsonString(result.rule), toJsonString(result.machine),
      result.cycles ? std::to_string(*result.cycles) : "null", result.seconds, toJsonString(result.limit),
      result.limitShare, fmt::join(counters, ","), printWords(result.warnings),
      printWords(result.notChecked));
}

PointResult fromRecord(const Json& record) {
  const auto position = [&](const char* key) {
    return static_cast<uint32_t>(record.at(key).integer(0, std::numeric_limits<uint32_t>::max()));
  };
  const auto* status = std::ranges::find(kStatuses, record.at("status").string());
  if (status == kStatuses.end())
    record.at("status").need(fmt::format("one of {}", fmt::join(kStatuses, ", ")));
  PointResult result{.status = static_cast<Status>(status - kStatuses.begin()),
                     .reason = record.at("reason").string(),
                     .where = {record.at("file").string(), position("line"), position("column")},
                     .rule = record.at("rule").string(),
                     .machine = record.at("machine").string(),
                     .seconds = record.at("seconds").number(),
                     .limit = record.at("limit").string(),
                     .limitShare = record.at("limit_share").number(),
                     .warnings = readWords(record.at("warnings")),
                     .notChecked = readWords(record.at("not_checked"))};
  if (record.at("cycles").kind() != Json::Kind::Null) result.cycles = readCount(record.at("cycles"));
  for (const Json& counter : record.at("counters").members())
    result.counters[counter.key()] = readCount(counter);
  return result;
}

std::string explain(const PointResult& result, const std::string& folder) {
  Location where = result.where;
  const std::string prefix = std::filesystem::path(folder) / "";
  if (where.file.starts_with(prefix)) where.file.erase(0, prefix.size());
  return (where.file.empty() ? "" : toString(where) + ": ") + result.reason +
         (result.rule.empty() ? "" : " [" + result.rule + ']');
}

}  // namespace tilegauge::driver
