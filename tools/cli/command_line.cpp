#include "tools/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "isa/base/json.h"
#include "isa/base/text.h"

namespace tilegauge::cli {
namespace {

const std::vector<std::string> kCommands = {"run", "check", "estimate", "compile", "machines"};
const std::vector<std::string> kCommandsNotImplemented = {"equiv", "sweep", "diff", "correlate", "explain"};
const std::vector<std::string> kOptionsNotImplemented = {"--trace",
                                                         "--html",
                                                         "--junit",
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

    CLI::App& compile = addJob("compile", "Print the lowered program");
    addText(compile, "--emit", line_.emit, "STAGE", "Stop at linalg; gpu or ptx; amdaie or aie");
    addText(compile, "--out", line_.out, "DIR", "Write DIR/workload.json and its files, ready to run");

    CLI::App& machines =
        *app_.add_subcommand("machines", "List the machines, or one's parameters with their sources");
    machines.add_option("NAME", line_.operands, "A machine or a machine file")->type_name("");
    addSettings(machines);
    addText(machines, "--json", line_.json, "FILE", "Write JSON there, or for - to stdout");
  }

  std::optional<CommandLine> parse(std::vector<std::string> words) {
    if (words.empty())
      throw InputError(
          {}, fmt::format("no command; the commands are {}; try --help", fmt::join(kCommands, ", ")));
    if (words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    refuseUnknownWords(words);
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw InputError({}, fmt::format("{}; try --help", error.what()));
      app_.exit(error);
      return std::nullopt;
    }
    line_.command = app_.get_subcommands().at(0)->get_name();
    line_.options.reference = !noReference_;
    if (!stepLimit_.empty()) line_.options.stepLimit = readStepLimit();
    if (line_.command != "check" && line_.operands.size() > 1) {
      throw InputError({},
                       fmt::format("{} inputs where `{}` takes one", line_.operands.size(), line_.command));
    }
    if (line_.out == "-") throw InputError({}, "--out is - where a folder is needed");
    if (contains(line_.operands, "")) throw InputError({}, "an empty word where a file or a name is needed");
    if (std::ranges::count(line_.operands, "-") > 1)
      throw InputError({}, "stdin is named twice, and can be read once");
    return line_;
  }

 private:
  static void addText(CLI::App& command, const char* name, std::string& value, const char* type,
                      const char* help) {
    command.add_option(name, value, help)->type_name(type)->take_last();
  }

  void addSettings(CLI::App& command) {
    command
        .add_option("--set", line_.options.settings, "Change one parameter of the machine; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  CLI::App& addJob(const char* name, const char* help) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.add_option("INPUT", line_.operands, kInputHelp)->required()->option_text(" ");
    addText(command, "--machine", line_.options.machine, "NAME|FILE",
            "The machine, in place of the workload's");
    addSettings(command);
    return command;
  }

  void addReport(CLI::App& command) {
    addText(command, "--json", line_.json, "FILE",
            "Write the report there, or for - to stdout in place of the text");
    command.add_flag("--strict", line_.strict, "Exit 3 if anything was not checked");
  }

  void addSimulation(CLI::App& command) {
    command.add_flag("--details", line_.details,
                     "Show every core and DMA channel, and each tile's memory map");
    addText(command, "--step-limit", stepLimit_, "COUNT", "The instructions that one call may execute");
  }

  uint64_t readStepLimit() const {
    try {
      return Json::parse(stepLimit_, "").integer(1);
    } catch (const Error&) {
      throw InputError({"--step-limit"},
                       quote(stepLimit_) + " where a count such as 5000000 or 5e9 is needed");
    }
  }

  /// CLI11 would only call these "not expected", and would take an option for the value that another lacks.
  void refuseUnknownWords(const std::vector<std::string>& words) {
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
      const size_t equals = words[i].find('=');
      const std::string name = words[i].substr(0, equals);
      if (contains(kOptionsNotImplemented, name))
        throw Unsupported({}, fmt::format("option {} is not supported", quote(name)));
      const CLI::Option* option = command.get_option_no_throw(name);
      if (option == nullptr) refuseOption(command, name);
      if (option->get_items_expected_min() == 0) continue;
      const bool isJoined = equals != std::string::npos;
      const std::string value = isJoined ? words[i].substr(equals + 1) : ++i < words.size() ? words[i] : "";
      if (value.empty() || (!isJoined && value.starts_with("--")))
        throw InputError({}, fmt::format("{} needs a value: {}", name, option->get_type_name()));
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
  std::string stepLimit_;
};

}  // namespace

std::optional<CommandLine> parseCommandLine(const std::vector<std::string>& words) {
  return Parser().parse(words);
}

}  // namespace tilegauge::cli
