#include "tools/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <map>

#include "tools/cli/option_words.h"
#include "tools/cli/rules.h"
#include "tools/cli/usage.h"

namespace tilegauge::cli {
namespace {

constexpr const char* kInputHelp =
    "A workload (.json), a bare program (.mlir, .mlirbc, .ptx), or - for stdin";
constexpr const char* kInputsHelp =
    "Workloads (.json), bare programs (.mlir, .mlirbc, .ptx), folders of them, or - for stdin";
constexpr const char* kFooter =
    "Exit: 0 no error finding, 1 the program is wrong, 2 bad input, 3 no verdict, 4 a fault of tilegauge";

class Parser {
 public:
  Parser() : app_("Runs programs for AI accelerators on cycle-approximate models", "tilegauge") {
    app_.set_version_flag("--version", fmt::format("tilegauge {}", driver::version()));
    app_.footer(kFooter);
    app_.require_subcommand(1);

    CLI::App& run =
        addJob("run", "Compile if needed, check, execute with values and time, compare results", kInputsHelp);
    addReport(run);
    addMany(run);
    addBaseline(run);
    addText(run, "--out", line_.out, "DIR", "Write each buffer afterwards, as DIR/NAME.npy");
    run.add_flag("--no-reference", noReference_, "Do not hold results against the host");
    addSimulation(run);

    CLI::App& check = addJob("check", "Find what can be known without values", kInputsHelp);
    addReport(check);
    addMany(check);

    CLI::App& estimate = addJob("estimate", "Give time without values", kInputsHelp);
    addReport(estimate);
    addMany(estimate);
    addBaseline(estimate);
    addSimulation(estimate);
    addFull(estimate);

    addEquiv();

    CLI::App& compile = addJob("compile", "Print the lowered program");
    addText(compile, "--emit", line_.emit, "STAGE", "Stop at linalg; gpu or ptx; amdaie or aie");
    addText(compile, "--out", line_.out, "DIR", "Write DIR/workload.json and its files, ready to run");
    addRules(compile);
    addLit(compile);

    addDiff();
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

    app_.add_subcommand("examples", "List the examples that came with tilegauge, or print one's folder")
        ->add_option("NAME", line_.operands, "An example")
        ->type_name("");
  }

  std::optional<CommandLine> parse(std::vector<std::string> words) {
    if (!words.empty() && words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
      // As lit suites often spell them for mlir-opt.
      if (*word == "-split-input-file" || word->starts_with("-verify-diagnostics")) word->insert(0, "-");
    }
    line_.optionWords = readOptionWords(optionsByCommand(), words);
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
    addText(command, "--junit", line_.gate.junit, "FILE",
            "Write JUnit XML there, with a test for each input");
    addText(command, "--sarif", line_.gate.sarif, "FILE", "Write the findings there as SARIF");
    addNumber(command, "--timeout", "SECONDS", "The time that one input may take; no limit unless given");
    addRules(command);
  }

  void addMany(CLI::App& command) {
    addText(command, "-j,--jobs", numbers_["--jobs"], "COUNT", "The cores to use; all unless given");
    addLit(command);
  }

  void addLit(CLI::App& command) {
    command.add_flag("--split-input-file", line_.gate.splits,
                     "Take each part between `// -----` lines for an input");
    command
        .add_flag("--verify-diagnostics{all}", numbers_["--verify-diagnostics"],
                  "Hold findings against `// expected-error` comments; =only-expected allows others")
        ->take_last();
  }

  void addBaseline(CLI::App& command) {
    addText(command, "--baseline", line_.gate.baseline, "FILE",
            "Hold the cycles against this report or baseline");
    addNumber(command, "--max-regression", "PERCENT",
              "How far they may exceed the baseline's; 0% unless given");
    command.add_flag("--update-baseline", line_.gate.updatesBaseline, "Record the cycles in the baseline");
  }

  void addDiff() {
    CLI::App& command =
        *app_.add_subcommand("diff", "Say what changed between two reports, A and B, and why");
    command.add_option("REPORT", line_.operands, "What --json or --update-baseline wrote, or - for stdin")
        ->required()
        ->option_text(" ");
    addText(command, "--json", line_.json, "FILE",
            "Write the changes there, or for - to stdout in place of the text");
    addNumber(command, "--max-regression", "PERCENT", "Exit 1 if B's cycles exceed A's by more");
    command.add_flag("--details", line_.details, "Show all the tables for each input of a batch");
  }

  void addRules(CLI::App& command) {
    addList(command, "--rule", rules_, "RULE=LEVEL", "Make a rule off, a warning or an error");
  }

  void addSimulation(CLI::App& command) {
    command.add_flag("--details", line_.details,
                     "Show every core, DMA channel and memory map; in a batch, each input's report");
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

  std::vector<KnownCommand> optionsByCommand() const {
    std::vector<KnownCommand> commands;
    for (const CLI::App* command : app_.get_subcommands(nullptr)) {
      KnownCommand& known = commands.emplace_back(KnownCommand{command->get_name()});
      for (const CLI::Option* option : command->get_options()) {
        if (!option->nonpositional()) continue;
        known.options.push_back({"--" + option->get_lnames().at(0),
                                 option->get_snames().empty() ? "" : '-' + option->get_snames()[0],
                                 option->get_items_expected_min() == 0 ? "" : option->get_type_name()});
      }
    }
    return commands;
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
