#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/pictures.h"
#include "tools/driver/equiv/options.h"
#include "tools/driver/points/options.h"
#include "tools/driver/rules/verify.h"
#include "tools/driver/sweep/shard.h"
#include "tools/driver/sweep/table.h"

namespace tilegauge::cli {

struct SweepLine {
  std::string csv;
  std::string jsonLines;
  /// Its `top` is 0 unless given, and so is `shards`.
  driver::Ranking ranking{.top = 0};
  std::optional<driver::Shard> shard;
  size_t shards = 0;
  std::vector<std::string> sbatchOptions;
  bool fresh = false;
  bool merge = false;
  bool slurm = false;
};

struct CorrelateLine {
  std::string svg;
  std::vector<std::string> suites;
  std::optional<double> mostMeanError;
};

/// What makes a gate of `run`, `check`, `estimate`, `equiv`, `compile` or `diff`.
struct GateLine {
  std::string junit;
  std::string sarif;
  std::string baseline;
  /// In percent.
  std::optional<double> mostRegression;
  bool updatesBaseline = false;
  bool splits = false;
  std::optional<driver::Verify> verify;
  /// For each input. 0 is no limit.
  double timeoutSeconds = 0;
};

struct CommandLine {
  std::string command;
  /// Inputs or folders of them; reports; or the name of a machine, a rule or an example.
  std::vector<std::string> operands;
  driver::Options options;
  /// All but `both`, which is `options`.
  driver::EquivOptions equiv;
  /// All but `each`, which is `options`.
  driver::BatchOptions batch;
  SweepLine sweep;
  CorrelateLine correlate;
  PictureLine pictures;
  GateLine gate;
  /// Each option that was given, as `--name` or `--name=value`.
  std::vector<std::string> optionWords;
  std::string json;
  std::string out;
  std::string emit;
  bool strict = false;
  bool details = false;
};

/// Empty if it has printed the help or the version. Throws InputError for bad usage.
std::optional<CommandLine> parseCommandLine(const std::vector<std::string>& words);

}  // namespace tilegauge::cli
