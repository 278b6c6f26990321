#include "tools/cli/usage.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string_view>

#include "isa/base/json.h"
#include "isa/base/text.h"

namespace tilegauge::cli {
namespace {

using driver::BatchOptions;

class NumberReader {
 public:
  explicit NumberReader(const std::map<std::string, std::string>& numbers) : numbers_(numbers) {}

  void text(const std::string& name, std::string_view needed,
            const std::function<void(const std::string&)>& take) const {
    const std::string& written = numbers_.at(name);
    try {
      if (!written.empty()) take(written);
    } catch (const Error&) {
      throw InputError({name}, fmt::format("{} where {} is needed", quote(written), needed));
    }
  }

  void json(const std::string& name, std::string_view needed,
            const std::function<void(const Json&)>& take) const {
    text(name, needed, [&](const std::string& written) { take(Json::parse(written, "")); });
  }

  template <typename Count>
  void count(const std::string& name, int64_t most, Count& count) const {
    json(name, fmt::format("a count from 1 to {}", most),
         [&](const Json& value) { count = value.integer(1, most); });
  }

  void percentage(const std::string& name, std::optional<double>& percent) const {
    text(name, "a percentage such as 10%", [&](const std::string& written) {
      const Json value =
          Json::parse(written.substr(0, written.size() - (written.ends_with('%') ? 1 : 0)), "");
      percent = value.number();
      if (value.number() < 0) value.fail("");
    });
  }

 private:
  const std::map<std::string, std::string>& numbers_;
};

driver::Shard readShard(const std::string& text) {
  const size_t slash = std::min(text.find('/'), text.size() - 1);
  const int64_t count = Json::parse(text.substr(slash + 1), "").integer(1, BatchOptions::kMostPoints);
  const int64_t index = Json::parse(text.substr(0, slash), "").integer(0, count - 1);
  return {static_cast<size_t>(index), static_cast<size_t>(count)};
}

bool has(const CommandLine& line, std::string_view option) {
  return std::ranges::any_of(
      line.optionWords, [&](const std::string& word) { return word.substr(0, word.find('=')) == option; });
}

void needs(const CommandLine& line, const char* option, std::initializer_list<const char*> others) {
  if (has(line, option) && std::ranges::none_of(others, [&](const char* other) { return has(line, other); }))
    throw InputError({}, fmt::format("{} needs {}", option, fmt::join(others, " or ")));
}

void excludes(const CommandLine& line, const char* option, std::initializer_list<const char*> others) {
  for (const char* other : others) {
    if (has(line, option) && has(line, other))
      throw InputError({}, fmt::format("{} and {} do not go together; keep one", option, other));
  }
}

void checkSweep(const CommandLine& line) {
  needs(line, "--by", {"--top"});
  needs(line, "--per", {"--top"});
  needs(line, "--sbatch", {"--slurm"});
  needs(line, "--shards", {"--slurm", "--merge"});
  excludes(line, "--shard", {"--merge", "--slurm", "--top"});
  excludes(line, "--merge", {"--slurm", "--fresh"});
  excludes(line, "--fresh", {"--resume"});
  if (line.sweep.slurm && line.operands[0] == "-") throw InputError({}, "--slurm needs a file, not stdin");
  if (line.operands[0] == "-" && line.out.empty()) throw InputError({}, "a sweep from stdin needs --out");
}

void requireApart(const CommandLine& line) {
  const std::vector<std::pair<const char*, std::string>> outputs = {
      {"--csv", line.sweep.csv},      {"--jsonl", line.sweep.jsonLines}, {"--json", line.json},
      {"--svg", line.correlate.svg},  {"--junit", line.gate.junit},      {"--sarif", line.gate.sarif},
      {"--html", line.pictures.html}, {"--trace", line.pictures.trace},  {"--baseline", line.gate.baseline}};
  std::map<std::string, const char*> users;
  for (const auto& [option, path] : outputs) {
    if (path.empty() || path == "/dev/null") continue;
    std::error_code error;
    const std::string place =
        path == "-"
            ? path
            : std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error).string();
    const auto [user, isFirst] = users.emplace(error ? path : place, option);
    if (isFirst) continue;
    throw InputError(
        {}, fmt::format("{} and {} both {} {}; give each its own place", user->second, option,
                        std::string_view(option) == "--baseline" ? "name" : "write to", quote(path)));
  }
}

void checkGate(const CommandLine& line) {
  if (line.command != "diff") needs(line, "--max-regression", {"--baseline"});
  needs(line, "--update-baseline", {"--baseline"});
  if (line.gate.baseline == "-") throw InputError({}, "--baseline is - where a file is needed");
  if (line.command == "compile") excludes(line, "--split-input-file", {"--out"});
}

}  // namespace

void readNumbers(const std::map<std::string, std::string>& numbers, CommandLine& line) {
  const NumberReader read(numbers);
  driver::EquivOptions& equiv = line.equiv;
  read.json("--step-limit", "a count such as 5000000 or 5e9",
            [&](const Json& value) { line.options.stepLimit = value.integer(1); });
  read.count("--trials", driver::EquivOptions::kMostTrials, equiv.trials);
  read.json("--seed", "a whole number from 0 on", [&](const Json& value) { equiv.seed = value.integer(0); });
  read.json("--rtol", "a number such as 1e-3", [&](const Json& value) { equiv.rtol = value.number(); });
  read.json("--atol", "a number such as 1e-3", [&](const Json& value) { equiv.atol = value.number(); });

  read.count("--jobs", BatchOptions::kMostJobs, line.batch.jobs);
  read.json("--timeout", "a number of seconds above 0 and up to 1e7", [&](const Json& value) {
    line.gate.timeoutSeconds = line.batch.timeoutSeconds = value.number();
    if (value.number() <= 0 || value.number() > BatchOptions::kMostSeconds) value.fail("");
  });
  read.count("--shards", BatchOptions::kMostPoints, line.sweep.shards);
  read.count("--top", BatchOptions::kMostPoints, line.sweep.ranking.top);
  read.text("--shard", "I/N, with I from 0 to N - 1,",
            [&](const std::string& text) { line.sweep.shard = readShard(text); });
  read.percentage("--max-error", line.correlate.mostMeanError);
  read.percentage("--max-regression", line.gate.mostRegression);
  read.text("--verify-diagnostics", "all or only-expected", [&](const std::string& text) {
    if (text != "all" && text != "only-expected") throw InputError({}, "");
    line.gate.verify = text == "all" ? driver::Verify::All : driver::Verify::OnlyExpected;
  });
}

void checkUsage(const CommandLine& line) {
  const size_t needed = line.command == "equiv" || line.command == "diff" ? 2 : 1;
  const bool takesMany = line.command == "run" || line.command == "check" || line.command == "estimate" ||
                         line.command == "correlate" || line.sweep.merge;
  if (!takesMany && !line.operands.empty() && line.operands.size() != needed) {
    throw InputError({}, fmt::format("{} where `{}` takes {}", counted(line.operands.size(), "input"),
                                     line.command, needed == 1 ? "one" : "two"));
  }
  if (line.out == "-") throw InputError({}, "--out is - where a folder is needed");
  if (std::ranges::count(line.operands, "") != 0)
    throw InputError({}, "an empty word where a file or a name is needed");
  if (std::ranges::count(line.operands, "-") > 1)
    throw InputError({}, "stdin is named twice, and can be read once");
  requireApart(line);
  checkGate(line);
  if (line.command == "sweep") checkSweep(line);
}

}  // namespace tilegauge::cli
