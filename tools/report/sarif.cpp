#include "tools/report/sarif.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <map>

#include "isa/base/text.h"
#include "tools/report/digest.h"
#include "tools/report/json_document.h"
#include "tools/report/notes.h"
#include "tools/report/rules.h"

namespace tilegauge::report {
namespace {

namespace fs = std::filesystem;

// GitHub's limits.
constexpr size_t kMostResults = 25'000;
constexpr size_t kMostRelated = 100;
constexpr size_t kMostDescriptionBytes = 1024;

constexpr uintmax_t kMostSourceBytes = uintmax_t{64} << 20;

const char* levelOf(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

/// A reader would take `[text](target)` for a link.
Document messageOf(const std::string& words) {
  const std::string plain = printable(words);
  const bool looksLikeLink = plain.find("](") != std::string::npos;
  std::string text;
  for (const char letter : plain) {
    if (looksLikeLink && (letter == '[' || letter == ']' || letter == '\\')) text += '\\';
    text += letter;
  }
  return {{"text", text}};
}

Document descriptionOf(const std::string& text) {
  if (text.size() <= kMostDescriptionBytes) return {{"text", text}};
  return {{"text", text.substr(0, text.rfind(' ', kMostDescriptionBytes - 4)) + " ..."}};
}

Document describeRule(const std::string& name) {
  const Rule unknown{.name = name, .summary = name, .meaning = name, .severity = Severity::Error};
  const Rule* known = findRule(name);
  const Rule& rule = known != nullptr ? *known : unknown;
  const std::string help = fmt::format("{}\n\n`tilegauge explain {}` shows an example.", rule.cure, name);
  return {{"id", name},
          {"shortDescription", descriptionOf(rule.summary)},
          {"fullDescription", descriptionOf(rule.meaning)},
          {"help", {{"text", help}, {"markdown", help}}},
          {"defaultConfiguration", {{"level", levelOf(rule.severity)}}}};
}

std::string percentEncoded(const std::string& path) {
  std::string uri;
  for (const unsigned char byte : path) {
    const bool isPlain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                         std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
    uri += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// The user's files, as their repository knows them.
class Sources {
 public:
  Sources() {
    std::error_code ignored;
    root_ = fs::current_path(ignored);
    for (fs::path folder = root_; folder.has_relative_path(); folder = folder.parent_path()) {
      if (!fs::exists(folder / ".git", ignored)) continue;
      root_ = folder;
      break;
    }
  }

  /// PTX names its source as its compiler was told it, which is often from the PTX's own folder.
  static fs::path find(const std::string& file, const std::string& neighbour) {
    std::error_code ignored;
    const fs::path beside = fs::path(neighbour).parent_path() / file;
    const fs::path path = fs::absolute(
        !fs::exists(file, ignored) && fs::exists(beside, ignored) ? beside : fs::path(file), ignored);
    const fs::path real = fs::weakly_canonical(path, ignored);
    return real.empty() ? path : real;
  }

  std::string uriOf(const fs::path& file) const {
    const fs::path relative = file.lexically_relative(root_);
    if (relative.empty() || *relative.begin() == "..") return "file://" + percentEncoded(file);
    return percentEncoded(relative);
  }

  /// Without the spaces at its end. Empty if it cannot be read.
  std::string lineOf(const fs::path& file, uint32_t line) {
    const auto [entry, isNew] = lines_.try_emplace(file);
    std::vector<std::string>& lines = entry->second;
    if (std::error_code error;
        isNew && fs::is_regular_file(file, error) && fs::file_size(file, error) <= kMostSourceBytes) {
      std::ifstream stream(file);
      for (std::string text; std::getline(stream, text);)
        lines.push_back(text.substr(0, text.find_last_not_of(" \t\r") + 1));
    }
    return line >= 1 && line <= lines.size() ? lines[line - 1] : "";
  }

  Document locate(const Location& place, const std::string& neighbour) {
    const fs::path file = find(place.file, neighbour);
    const uint32_t line = std::max(place.line, 1U);
    const std::string text = lineOf(file, line);
    // Our columns count bytes, and these count characters.
    const auto columnOf = [&](size_t bytes) -> size_t {
      const std::string_view before = std::string_view(text).substr(0, bytes);
      return bytes + 1 - std::ranges::count_if(before, [](char byte) { return (byte & 0xc0) == 0x80; });
    };
    const size_t column = columnOf(std::max(place.column, 1U) - 1);
    return {{"physicalLocation",
             {{"artifactLocation", {{"uri", uriOf(file)}}},
              {"region",
               {{"startLine", line},
                {"startColumn", column},
                {"endLine", line},
                {"endColumn", std::max(column + 1, columnOf(text.size()))}}}}}};
  }

 private:
  fs::path root_;
  std::map<fs::path, std::vector<std::string>> lines_;
};

/// GitHub drops what has no place in a file, so an option or nothing gives way to the input.
Location placeOf(const Location& place, const Result& result) {
  return place.file.empty() || place.file.starts_with("--") ? Location{result.path, result.line} : place;
}

class SarifRun {
 public:
  void add(const Finding& finding, const Result& result) {
    const Location first = placeOf(finding.locations.empty() ? Location() : finding.locations[0], result);
    const Document location = sources_.locate(first, result.path);
    // Two workloads may run one program.
    if (!seen_.insert(finding.rule + finding.message + location.dump()).second) return;
    if (results_.size() == kMostResults) {
      ++dropped_;
      return;
    }
    const auto [rule, isNew] = ruleIndices_.emplace(finding.rule, rules_.size());
    if (isNew) rules_.push_back(describeRule(finding.rule));
    Document json = {
        {"ruleId", finding.rule},
        {"ruleIndex", rule->second},
        {"level", levelOf(finding.severity)},
        {"message", messageOf(finding.message)},
        {"locations", Document::array({location})},
        {"partialFingerprints", {{"primaryLocationLineHash", fingerprintOf(finding.rule, first, result)}}}};
    const std::vector<Location> notes = notesOf(finding);
    for (size_t i = 0; i < std::min(notes.size(), kMostRelated); ++i) {
      Document related = sources_.locate(placeOf(notes[i], result), first.file);
      related["id"] = i + 1;
      related["message"] = messageOf(notes[i].note);
      json["relatedLocations"].push_back(std::move(related));
    }
    results_.push_back(std::move(json));
  }

  /// For an input that has no verdict.
  void notify(const Result& result) {
    const Location place = placeOf(result.failure ? result.failure->where : Location(), result);
    notifications_.push_back(
        {{"level", "error"},
         {"message", messageOf(fmt::format("{}: {}", nameOf(result.status()), result.reason()))},
         {"locations", Document::array({sources_.locate(place, result.path)})}});
  }

  Document finish(int exitCode, std::string_view toolVersion) {
    const bool isWhole = notifications_.empty();
    if (dropped_ != 0) {
      notifications_.push_back(
          {{"level", "warning"},
           {"message", messageOf(counted(dropped_, "more finding") + " did not fit; --json has all")}});
    }
    const Document invocation = {{"executionSuccessful", isWhole},
                                 {"exitCode", exitCode},
                                 {"toolExecutionNotifications", notifications_}};
    return {
        {"tool", {{"driver", {{"name", "tilegauge"}, {"semanticVersion", toolVersion}, {"rules", rules_}}}}},
        {"invocations", Document::array({invocation})},
        {"columnKind", "unicodeCodePoints"},
        {"results", results_}};
  }

 private:
  /// It stays the same when lines are added above, so that an old alert does not come back as a new one.
  std::string fingerprintOf(const std::string& rule, const Location& place, const Result& result) {
    const fs::path file = Sources::find(place.file, result.path);
    std::string text = sources_.lineOf(file, place.line);
    text.erase(0, text.find_first_not_of(" \t"));
    const uint64_t digest = stableDigest(fmt::format("{}\n{}\n{}", rule, sources_.uriOf(file), text));
    return fmt::format("{:016x}:{}", digest, ++uses_[digest]);
  }

  Sources sources_;
  Document rules_ = Document::array();
  Document results_ = Document::array();
  Document notifications_ = Document::array();
  std::map<std::string, size_t> ruleIndices_;
  std::set<std::string> seen_;
  std::map<uint64_t, size_t> uses_;
  size_t dropped_ = 0;
};

}  // namespace

std::string toSarif(const Results& results, std::string_view toolVersion) {
  SarifRun run;
  // If not all fit, the errors do.
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    for (const Result& result : results.each) {
      if (!result.report) continue;
      for (const Finding& finding : result.report->verdict.findings) {
        if (finding.severity == severity) run.add(finding, result);
      }
    }
  }
  for (const Result& result : results.each) {
    if (result.status() != Status::Ok && result.status() != Status::Wrong) run.notify(result);
  }
  return print({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                {"version", "2.1.0"},
                {"runs", Document::array({run.finish(results.exitCode(), toolVersion)})}});
}

}  // namespace tilegauge::report
