#include "tools/driver/sweep/slurm.h"

#include <fmt/format.h>
#include <spawn.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "tools/driver/data/output.h"
#include "tools/driver/points/descriptor.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (const char& each : text) result += each == letter ? replacement : std::string_view(&each, 1);
  return result;
}

/// So that no word means anything to a shell.
std::string quotedForShell(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += " '" + replaced(word, '\'', R"('\'')") + '\'';
  return text;
}

/// What sbatch prints. Its complaints go to this process's standard error.
std::string runSbatch(std::vector<std::string> words) {
  words.insert(words.begin(), "sbatch");
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  Pipe pipe = openPipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe.writer.number(), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError({"--slurm"},
                     fmt::format("cannot run sbatch: {}; with another scheduler, use --shard and --merge",
                                 std::strerror(error)));
  }
  pipe.writer.close();
  std::string output;
  while (pipe.reader.readInto(output)) continue;
  return waitFor(child) == 0 ? output : "";
}

class Submitter {
 public:
  explicit Submitter(const SlurmRequest& request)
      : request_(request), folder_(fs::path(request.folder) / "slurm") {}

  /// The job's id, which is empty if sbatch refused it. `log` may have Slurm's patterns.
  std::string submit(const std::string& name, const std::string& arguments, const std::string& log,
                     const std::vector<std::string>& options) const {
    const std::string script = fs::absolute(folder_ / (name + ".sh"));
    prepareOutput(script, {});
    // Slurm hands this process's limits on, and the one on memory is for this computer.
    writeFile(script,
              {"#!/bin/sh\nulimit -S -d \"$(ulimit -H -d)\"\ncd", quotedForShell({fs::current_path()}),
               " || exit\nexec", quotedForShell(request_.command), arguments, "\n"});
    std::vector<std::string> words = {
        "--parsable", "--job-name=tilegauge-" + name,
        fmt::format("--output={}/{}", replaced(fs::absolute(folder_).string(), '%', "%%"), log)};
    words.insert(words.end(), request_.sbatchOptions.begin(), request_.sbatchOptions.end());
    words.insert(words.end(), options.begin(), options.end());
    words.push_back(script);
    // "ID" or "ID;CLUSTER", on the last line: a site's filter may print before it.
    std::string output = runSbatch(words);
    output.erase(output.find_last_not_of('\n') + 1);
    output.erase(0, output.rfind('\n') + 1);
    return output.substr(0, output.find_first_not_of("0123456789"));
  }

 private:
  const SlurmRequest& request_;
  fs::path folder_;
};

}  // namespace

SlurmJobs submitToSlurm(const SlurmRequest& request) {
  const Submitter submitter(request);
  std::vector<std::string> options = {fmt::format("--array=0-{}", request.shards - 1)};
  if (request.cores != 0) options.push_back(fmt::format("--cpus-per-task={}", request.cores));
  SlurmJobs jobs;
  jobs.array = submitter.submit(
      "shard",
      fmt::format(
          R"({} --shard "$SLURM_ARRAY_TASK_ID/{}" --jobs "${{SLURM_CPUS_PER_TASK:-${{SLURM_CPUS_ON_NODE:-1}}}}")",
          quotedForShell(request.shardOptions), request.shards),
      "shard-%A_%a.log", options);
  if (jobs.array.empty())
    throw InputError({"--slurm"}, "sbatch refused the array of " + counted(request.shards, "shard"));
  // After a task that failed, `afterok` would wait for ever, whereas the merge says which shards are missing.
  jobs.merge = submitter.submit(
      "merge", fmt::format("{} --merge --shards {}", quotedForShell(request.mergeOptions), request.shards),
      "merge-%j.log", {"--dependency=afterany:" + jobs.array});
  if (jobs.merge.empty()) {
    throw InputError({"--slurm"},
                     fmt::format("sbatch took the shards as job {}, but refused the merge; when they have "
                                 "ended, run `sh {}/slurm/merge.sh`",
                                 jobs.array, request.folder));
  }
  return jobs;
}

}  // namespace tilegauge::driver
