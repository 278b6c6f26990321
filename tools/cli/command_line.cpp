#include "tools/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <map>

#include "isa/base/text.h"
#include "tools/cli/rules.h"
#include "tools/cli/usage.h"

namespace tilegauge::cli {
namespace {

const std::vector<std::string> kCommands = {"run",   "check",     "estimate", "equiv",  "compile",
                                            "sweep", "correlate", "machines", "explain"};
const std::vector<std::string> kCommandsNotImplemented = {"diff"};
const std::vector<std::string> kOptionsNotImplemented = {"--junit",
                                                         "--sarif",
                                                         "--baseline",
                                                         "--max-regression",
                                                         "--update-baseline",
                                                         "--split-input-file",
                                                         "--verify-diagnostics"};

constexpr const char* kInputHelp =
    "A workload (.json), a bare program (.mlir, .mlirbc, .ptx), or - for stdin";
constexpr const char* kFooter =
    "Exit: 0 no error finding, 1 the program is wrong, 2 bad input, 3 no verdict, 4 a fault of tilegauge";

bool contains(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::count(words, word) != 0;
}

class Parser {
 public:
  Parser() : app_("Runs programs for AI accelerators on cycle-approximate models", "tilegauge") {
    app_.set_version_flag("--version", fmt::format("tilegauge {}", driver::version()));
    app_.footer(kFooter);
    app_.require_subcommand(1);

    CLI::App& run = addJob("run", "Compile if needed, check, execute with values and time, compare results");
    addReport(run);
    addText(run, "--out", line_.out, "DIR", "Write each buffer afterwards, as DIR/NAME.npy");
    run.add_flag("--no-reference", noReference_, "Do not hold results against the host");
    addSimulation(run);

    addReport(addJob("check", "Find what can be known without values, in one or more inputs"));

    CLI::App& estimate = addJob("estimate", "Give time without values");
    addReport(estimate);
    addSimulation(estimate);
    addFull(estimate);

    addEquiv();

    CLI::App& compile = addJob("compile", "Print the lowered program");
    addText(compile, "--emit", line_.emit, "STAGE", "Stop at linalg; gpu or ptx; amdaie or aie");
    addText(compile, "--out", line_.out, "DIR", "Write DIR/workload.json and its files, ready to run");
    addRules(compile);

    addSweep();
    addCorrelate();

    CLI::App& machines =
        *app_.add_subcommand("machines", "List the machines, or one's parameters with their sources");
    machines.add_option("NAME", line_.operands, "A machine or a machine file")->type_name("");
    addSettings(machines);
    addText(machines, "--json", line_.json, "FILE", "Write JSON there, or for - to stdout");

    CLI::App& explain =
        *app_.add_subcommand("explain", "List the rules, or show one with an example and its cure");
    explain.add_option("RULE", line_.operands, "A rule, such as data-race")->type_name("");
    addText(explain, "--out", line_.out, "DIR", "Write the example's files there");
  }

  std::optional<CommandLine> parse(std::vector<std::string> words) {
    if (words.empty())
      throw InputError(
          {}, fmt::format("no command; the commands are {}; try --help", fmt::join(kCommands, ", ")));
    if (words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    readOptionWords(words);
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw InputError({}, fmt::format("{}; try --help", error.what()));
      app_.exit(error);
      return std::nullopt;
    }
    line_.command = app_.get_subcommands().at(0)->get_name();
    line_.options.reference = !noReference_;
    line_.options.samples = !full_;
    line_.options.defersFiles = line_.command == "estimate";
    line_.options.rules = readRuleLevels(rules_);
    line_.equiv.addresses = !noAddresses_;
    readNumbers(numbers_, line_);
    checkUsage(line_);
    return line_;
  }

 private:
  static void addText(CLI::App& command, const char* name, std::string& value, const char* type,
                      const char* help) {
    command.add_option(name, value, help)->type_name(type)->take_last();
  }

  static void addList(CLI::App& command, const char* name, std::vector<std::string>& values, const char* type,
                      const std::string& help) {
    command.add_option(name, values, help + "; may be repeated")->type_name(type)->allow_extra_args(false);
  }

  void addSettings(CLI::App& command) {
    addList(command, "--set", line_.options.settings, "KEY=VALUE", "Change one parameter of the machine");
  }

  CLI::App& addJob(const char* name, const char* help, const char* inputHelp = kInputHelp) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.add_option("INPUT", line_.operands, inputHelp)->required()->option_text(" ");
    addText(command, "--machine", line_.options.machine, "NAME|FILE",
            "The machine, in place of the workload's");
    addSettings(command);
    return command;
  }

  void addReport(CLI::App& command) {
    addText(command, "--json", line_.json, "FILE",
            "Write the report there, or for - to stdout in place of the text");
    command.add_flag("--strict", line_.strict, "Exit 3 if anything was not checked");
    addText(command, "--html", line_.pictures.html, "FILE",
            "Write the report there as a page, with pictures");
    addRules(command);
  }

  void addRules(CLI::App& command) {
    addList(command, "--rule", rules_, "RULE=LEVEL", "Make a rule off, a warning or an error");
  }

  void addSimulation(CLI::App& command) {
    command.add_flag("--details", line_.details,
                     "Show every core and DMA channel, and each tile's memory map");
    PictureLine& pictures = line_.pictures;
    addText(command, "--trace", pictures.trace, "FILE", "Write a timeline there, for Perfetto");
    addText(command, "--trace-tiles", pictures.traceTiles, "LIST",
            "Keep the timeline to these SMs, tiles or columns: 0,4-7 or COLUMN:ROW");
    addText(command, "--trace-cycles", pictures.traceCycles, "FROM:TO", "Keep the timeline to these cycles");
    addStepLimit(command);
  }

  void addFull(CLI::App& command) {
    command.add_flag("--full", full_, "Time all of the work, where large work would be sampled");
  }

  void addStepLimit(CLI::App& command) {
    addNumber(command, "--step-limit", "COUNT", "The instructions that one call may execute");
  }

  void addEquiv() {
    CLI::App& command = addJob("equiv", "Test whether two inputs, A and B, compute the same");
    driver::EquivOptions& options = line_.equiv;
    addText(command, "--machine-a", options.machines[0], "NAME|FILE", "The machine of A alone");
    addText(command, "--machine-b", options.machines[1], "NAME|FILE", "The machine of B alone");
    addNumber(command, "--trials", "COUNT", "The inputs to try, the given one among them; 4 unless given");
    addNumber(command, "--seed", "NUMBER", "Selects the seeded inputs; 0 unless given");
    addNumber(command, "--rtol", "NUMBER", "The relative tolerance, in place of the estimated one");
    addNumber(command, "--atol", "NUMBER", "The absolute tolerance, in place of the estimated one");
    addList(command, "--keep", options.keep, "BUFFER", "Hold a buffer at its given contents");
    addList(command, "--vary", options.vary, "BUFFER", "Draw a buffer anew, whatever it holds");
    addList(command, "--ignore", options.ignore, "BUFFER", "Neither share nor compare a buffer");
    command.add_flag("--no-addresses", noAddresses_, "Compare two amdaie designs by their values alone");
    addReport(command);
    addStepLimit(command);
  }

  CLI::App& addBatch(const char* name, const char* help, const char* inputHelp) {
    CLI::App& command = addJob(name, help, inputHelp);
    addText(command, "-j,--jobs", numbers_["--jobs"], "COUNT",
            "The points at a time; one for each core unless given");
    addNumber(command, "--timeout", "SECONDS", "The time that one point may take; 600 unless given");
    addStepLimit(command);
    addFull(command);
    return command;
  }

  void addSweep() {
    CLI::App& command = addBatch("sweep", "Give a row for each point of a design space",
                                 "A sweep file; with --merge, files of shards may follow it");
    SweepLine& sweep = line_.sweep;
    addText(command, "--out", line_.out, "DIR",
            "For the results, the journal and the shards; NAME.out unless given");
    addText(command, "--csv", sweep.csv, "FILE", "Write the rows there too, or for - to stdout");
    addText(command, "--jsonl", sweep.jsonLines, "FILE", "The same, as JSON Lines");
    addNumber(command, "--top", "COUNT", "Rank the points, and show the best");
    addText(command, "--by", sweep.ranking.by, "COLUMN", "Rank by cycles or a counter, in place of seconds");
    addList(command, "--per", sweep.ranking.per, "COLUMN", "Rank apart for each value of this column");
    command.add_flag("--resume")->description("Take what the journal has, which is the default");
    command.add_flag("--fresh", sweep.fresh, "Simulate every point, whatever the journal has");
    command.add_flag("--strict", line_.strict, "Fail unless every point is ok");
    command.add_flag("--no-reference", noReference_,
                     "Where points are run, do not hold results against the host");
    addNumber(command, "--shard", "I/N", "Simulate every Nth point, from point I on");
    command.add_flag("--merge", sweep.merge, "Make the results from the shards");
    command.add_flag("--slurm", sweep.slurm, "Submit the shards as a job array, and then their merge");
    addNumber(command, "--shards", "COUNT", "How many to submit, 16 unless given; or to merge");
    addList(command, "--sbatch", sweep.sbatchOptions, "OPTION", "For sbatch, as in --sbatch=--time=30");
  }

  void addCorrelate() {
    CLI::App& command = addBatch("correlate", "Hold estimates against measured times",
                                 "One or more files of measurements (.json, .csv)");
    addList(command, "--suite", line_.correlate.suites, "NAME", "Only this suite");
    addNumber(command, "--max-error", "PERCENT", "Exit 1 if a suite's mean error is larger");
    addText(command, "--json", line_.json, "FILE",
            "Write the figures there, or for - to stdout in place of the text");
    addText(command, "--svg", line_.correlate.svg, "FILE", "Write a scatter plot there");
  }

  void addNumber(CLI::App& command, const char* name, const char* type, const char* help) {
    addText(command, name, numbers_[name], type, help);
  }

  /// CLI11 would only call an unknown word "not expected", and would take an option for the value that
  /// another lacks.
  void readOptionWords(const std::vector<std::string>& words) {
    const std::string& first = words.front();
    if (first == "-h" || first == "--help" || first == "--version") return;
    if (contains(kCommandsNotImplemented, first))
      throw Unsupported({}, fmt::format("command {} is not supported", quote(first)));
    if (!contains(kCommands, first)) {
      throw InputError({}, fmt::format("{} where a command is needed; {}", quote(first),
                                       cureFor(first, kCommands, "commands")));
    }
    CLI::App& command = *app_.get_subcommand(first);
    for (size_t i = 1; i < words.size() && words[i] != "--"; ++i) {
      if (!words[i].starts_with('-') || words[i] == "-") continue;
      // The value of a short option may follow its letter: -j8.
      const bool isShort = words[i].size() > 2 && words[i][1] != '-' &&
                           std::isdigit(static_cast<unsigned char>(words[i][2])) != 0;
      const size_t end = isShort ? 2 : words[i].find('=');
      const std::string name = words[i].substr(0, end);
      if (contains(kOptionsNotImplemented, name))
        throw Unsupported({}, fmt::format("option {} is not supported", quote(name)));
      const CLI::Option* option = command.get_option_no_throw(name);
      if (option == nullptr) refuseOption(command, name);
      std::string& word = line_.optionWords.emplace_back(option->get_name());
      if (option->get_items_expected_min() == 0) continue;
      const bool isJoined = end != std::string::npos;
      const std::string value = isJoined             ? words[i].substr(isShort ? end : end + 1)
                                : ++i < words.size() ? words[i]
                                                     : "";
      if (value.empty() || (!isJoined && value.starts_with("--")))
        throw InputError({}, fmt::format("{} needs a value: {}", name, option->get_type_name()));
      word += '=' + value;
    }
  }

  [[noreturn]] static void refuseOption(const CLI::App& command, const std::string& name) {
    std::vector<std::string> names;
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) names.push_back(option->get_name());
    }
    throw InputError({}, fmt::format("`{}` has no option {}; {}", command.get_name(), quote(name),
                                     cureFor(name, names, "options")));
  }

  CLI::App app_;
  CommandLine line_;
  bool noReference_ = false;
  bool full_ = false;
  bool noAddresses_ = false;
  std::vector<std::string> rules_;
  /// As they were written, by option.
  std::map<std::string, std::string> numbers_;
};

}  // namespace

std::optional<CommandLine> parseCommandLine(const std::vector<std::string>& words) {
  return Parser().parse(words);
}

}  // namespace tilegauge::cli
