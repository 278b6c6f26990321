#include "tools/driver/gate/baseline.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

#include "isa/base/file.h"
#include "isa/base/text.h"
#include "tools/driver/data/output.h"
#include "tools/driver/points/descriptor.h"
#include "tools/driver/rules/levels.h"
#include "tools/driver/rules/texts.h"
#include "tools/report/diff.h"
#include "tools/report/paths.h"
#include "tools/report/result_json.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;
using report::Result;
using report::Status;

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// Absolute, with the links among its folders resolved. An input that is a link keeps its own name.
std::string placeOf(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path.empty() ? "-" : path, error);
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  return error ? whole.lexically_normal() : folder / whole.filename();
}

fs::path folderOfFile(const std::string& path) { return fs::path(placeOf(path)).parent_path(); }

std::vector<std::string> pathsOf(const std::vector<Result>& results) {
  std::vector<std::string> paths;
  paths.reserve(results.size());
  for (const Result& result : results) paths.push_back(result.path);
  return paths;
}

/// Where `path` would be in the tree that `twin.first` was copied to as `twin.second`.
std::string moved(const std::string& path, const std::pair<const std::string, std::string>& twin) {
  fs::path from = twin.first;
  fs::path to = twin.second;
  while (!fs::path(path).native().starts_with((from / "").native()) && from.has_relative_path()) {
    from = from.parent_path();
    to = to.parent_path();
  }
  return (to / fs::path(path).lexically_relative(from)).lexically_normal();
}

/// Makes the paths of the entries absolute, as those of `inputs` are.
void place(report::Saved& saved, const std::vector<std::string>& inputs, bool updates) {
  std::vector<Result>& entries = saved.results.each;
  const fs::path base = saved.isBaseline ? folderOfFile(saved.file) : "";
  for (Result& entry : entries) entry.path = placeOf(base / entry.path);
  const std::vector<std::string> paths = pathsOf(entries);
  // Entries for other files of this tree are never written over for having the same names.
  if (saved.isBaseline && updates && std::ranges::any_of(paths, exists)) return;
  const std::map<std::string, std::string> twins = report::pairPaths(paths, inputs);
  if (twins.empty() || twins.begin()->first == twins.begin()->second) return;
  for (Result& entry : entries)
    entry.path = twins.contains(entry.path) ? twins.at(entry.path) : moved(entry.path, *twins.begin());
}

void requireTime(const report::Saved& saved) {
  const std::vector<Result>& entries = saved.results.each;
  if (std::ranges::any_of(entries, [](const Result& entry) { return entry.cycles().has_value(); })) return;
  const bool isPartial = !entries.empty() && entries[0].report && entries[0].report->isPartial;
  throw InputError({saved.file},
                   fmt::format("{} where a baseline is needed; write one with --update-baseline",
                               isPartial ? "a partial report" : "a report with no time"));
}

/// Whether its time may enter a baseline.
bool isFit(const Result& result) { return result.status() == Status::Ok && result.cycles(); }

/// With its path from the current folder.
Result shown(Result entry) {
  entry.path = fs::path(entry.path).lexically_proximate(fs::current_path());
  return entry;
}

/// Those that were given, and then the workload's own.
RuleLevels levelsFor(const std::string& path, RuleLevels levels) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return levels;
  const InputText input = textOf({path});
  if (!input.isWorkload) return levels;
  const Json workload = Json::parse(input.text, path);
  if (const Json* rules = workload.find("rules")) levels.merge(readRuleLevels(*rules));
  return levels;
}

auto orderOf(const Result& entry) {
  const report::Report& report = entry.report.value();
  return std::tie(entry.path, entry.line, report.machine, report.settings, report.command, report.isFull);
}

}  // namespace

report::Saved readSaved(const Input& input) {
  return report::parseSaved(input.contents ? *input.contents : readFile(input.path, report::kMaxReportBytes),
                            input.path);
}

Baseline::Baseline(BaselineOptions options, const report::Results& planned)
    : options_(std::move(options)), planned_(planned) {
  if (!options_.updates && !exists(options_.path))
    throw InputError({options_.path}, "there is no such baseline; --update-baseline writes one");
  for (Result& input : planned_.each) input.path = placeOf(input.path);
  entries_ = read();
  if (options_.updates) prepareOutput(options_.path, pathsOf(planned.each));
  const auto isKnown = [&](const Result& input) { return entries_.byInput.contains(input.name()); };
  if (options_.updates || std::ranges::any_of(planned_.each, isKnown)) return;
  // One report stands for one input, whatever that is called now.
  if (!planned.isBatch && entries_.all.size() == 1) {
    entries_.byInput = {{planned_.each.at(0).name(), 0}};
    return;
  }
  throw InputError({options_.path},
                   fmt::format("the baseline has {}, so it could judge nothing; --update-baseline adds {}",
                               planned.each.size() == 1 ? "no entry for " + quote(planned.each[0].name())
                                                        : "none of these inputs",
                               planned.each.size() == 1 ? "one" : "them"));
}

Baseline::Entries Baseline::read() const {
  std::error_code ignored;
  if (options_.updates &&
      (!fs::is_regular_file(options_.path, ignored) || fs::is_empty(options_.path, ignored)))
    return {};
  report::Saved saved = readSaved({options_.path});
  if (!options_.updates) requireTime(saved);
  std::erase_if(saved.results.each, [&](const Result& entry) {
    return !entry.cycles() || (options_.updates && entry.path.empty());
  });
  const std::vector<std::string> inputs = pathsOf(planned_.each);
  place(saved, inputs, options_.updates);

  Entries entries{std::move(saved.results.each)};
  std::set<std::string> names;
  std::set<std::string> splitFiles;
  for (const Result& input : planned_.each) {
    names.insert(input.name());
    if (input.line != 0) splitFiles.insert(input.path);
  }
  // A file elsewhere may be one that this job does not generate.
  std::vector<std::string> reach = inputs;
  for (const std::string& folder : options_.folders) reach.push_back(placeOf(fs::path(folder) / "any"));
  const std::string scope = report::commonFolder(reach) / "";
  for (size_t i = 0; i < entries.all.size(); ++i) {
    const Result& entry = entries.all[i];
    entries.byInput.emplace(entry.name(), i);
    if (!planned_.isBatch || names.contains(entry.name())) continue;
    if (splitFiles.contains(entry.path) || (entry.path.starts_with(scope) && !exists(entry.path)))
      entries.gone.push_back(i);
  }
  return entries;
}

void Baseline::judge(Result& result) const {
  if (!result.report || result.report->isPartial || result.report->verdict.hasError()) return;
  report::Report& report = *result.report;
  const auto [first, last] = entries_.byInput.equal_range(Result{placeOf(result.path), result.line}.name());
  const auto alike = std::find_if(first, last, [&](const auto& entry) {
    return isMadeAlike(*entries_.all[entry.second].report, report);
  });
  const Result* entry = first == last ? nullptr : &entries_.all[(alike != last ? alike : first)->second];
  if (entry == nullptr && !result.cycles()) return;
  std::string obstacle =
      entry == nullptr ? "has no time for this input" : whyNotComparable(*entry->report, report);
  if (obstacle.empty() && !result.cycles()) obstacle = "has a time where this run has none";
  result.baseline = {obstacle.empty() ? entry->cycles() : std::nullopt, entry == nullptr};
  if (options_.updates) return;
  const size_t before = report.verdict.findings.size();
  if (!obstacle.empty()) {
    report.verdict.notChecked.push_back({"the time", "the baseline " + obstacle});
    report.verdict.findings.push_back(
        {"stale-baseline",
         Severity::Warning,
         fmt::format("the baseline {}, so the time is not judged; --update-baseline records it", obstacle),
         {{result.path, result.line}, {.file = options_.path, .note = "the baseline"}}});
  } else if (std::optional<Finding> finding =
                 regressionOf(shown(*entry), result, options_.mostRegression, options_.path)) {
    report.verdict.findings.push_back(std::move(*finding));
  }
  if (report.verdict.findings.size() != before)
    applyRuleLevels(levelsFor(result.path, options_.rules), report);
}

void Baseline::update(const report::Results& results) const {
  const fs::path folder = folderOfFile(options_.path);
  // Tests that share the file may run at once, so it is read again under a lock.
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  TEMP_FAILURE_RETRY(flock(lock.number(), LOCK_EX));
  Entries entries = read();
  std::set<size_t> dropped(entries.gone.begin(), entries.gone.end());
  for (const Result& result : results.each) {
    if (!isFit(result)) continue;
    Result entry{placeOf(result.path), result.line, result.report};
    for (auto [old, last] = entries.byInput.equal_range(entry.name()); old != last; ++old) {
      if (isMadeAlike(*entries.all[old->second].report, *entry.report)) dropped.insert(old->second);
    }
    entries.byInput.emplace(entry.name(), entries.all.size());
    entries.all.push_back(std::move(entry));
  }
  std::vector<Result> kept;
  for (size_t i = 0; i < entries.all.size(); ++i) {
    if (dropped.contains(i)) continue;
    Result& entry = kept.emplace_back(std::move(entries.all[i]));
    entry.path = fs::path(entry.path).lexically_relative(folder);
  }
  std::ranges::sort(kept, {}, orderOf);
  writeFile(options_.path, {report::toBaseline(kept)});
}

report::BaselineNews Baseline::finish(const report::Results& results) const {
  report::BaselineNews news{options_.path};
  for (const size_t entry : entries_.gone) news.gone.push_back(shown(entries_.all[entry]).name());
  if (!options_.updates) return news;
  news.isUpdated = !results.isPartial() && std::ranges::any_of(results.each, isFit);
  if (*news.isUpdated) update(results);
  return news;
}

}  // namespace tilegauge::driver
