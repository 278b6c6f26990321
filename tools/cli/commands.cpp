#include "tools/cli/commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/machine_file.h"
#include "tools/cli/command_line.h"
#include "tools/cli/examples.h"
#include "tools/cli/gate.h"
#include "tools/cli/many_points.h"
#include "tools/cli/rules.h"
#include "tools/cli/streams.h"
#include "tools/driver/gate/baseline.h"
#include "tools/driver/rules/chunks.h"
#include "tools/report/diff.h"
#include "tools/report/json.h"
#include "tools/report/text.h"

namespace tilegauge::cli {
namespace {

Exit diagnose(const Verdict& verdict) {
  for (const Finding& finding : verdict.findings) complain(report::toText(finding));
  return verdict.hasError() ? Exit::WrongProgram : Exit::Clean;
}

Exit compilePart(const CommandLine& line, const driver::Input& input) {
  std::string text;
  const auto command = [&]() -> report::Report {
    driver::Compilation compilation = driver::Job(input, line.options).compile(line.emit, line.out);
    text = std::move(compilation.text);
    return {
        .command = report::Command::Check, .inputs = {input.path}, .verdict = std::move(compilation.verdict)};
  };
  try {
    const report::Report report =
        line.gate.verify
            ? driver::verifyDiagnostics(input, *line.gate.verify, report::Command::Check, command)
            : command();
    if (line.out.empty()) say(text);
    return std::max(diagnose(report.verdict), report.isCutShort ? Exit::NoVerdict : Exit::Clean);
  } catch (const driver::NeedsWorkload& error) {
    complain(report::toText(error));
    say(error.skeleton());
    return Exit::BadInput;
  }
}

Exit compile(const CommandLine& line) {
  const driver::Input input = inputOf(line.operands[0], line.gate.verify.has_value());
  if (!line.gate.splits) return compilePart(line, input);
  const std::vector<driver::Input> parts = driver::splitInput(input);
  Exit worst = Exit::Clean;
  for (const driver::Input& part : parts) {
    if (&part != parts.data()) say("// -----\n");
    worst = std::max(worst, attempt([&] { return compilePart(line, part); }));
  }
  return worst;
}

Exit diff(const CommandLine& line) {
  prepare(line.json, line.operands);
  const report::Saved a = driver::readSaved(inputOf(line.operands[0]));
  const report::Diff changes = report::diffOf(a, driver::readSaved(inputOf(line.operands[1])));
  if (!line.json.empty()) deliver(line.json, report::toJson(changes));
  if (line.json != "-") say(report::toText(changes, line.details));
  return line.gate.mostRegression ? diagnose(report::regressionsOf(changes, *line.gate.mostRegression))
                                  : Exit::Clean;
}

Exit machines(const CommandLine& line) {
  const auto show = [&](const auto& what, const std::vector<std::string>& inputs) {
    prepare(line.json, inputs);
    if (line.json != "-") say(report::toText(what));
    deliver(line.json, report::toJson(what));
    return Exit::Clean;
  };
  if (!line.operands.empty()) {
    const Machine machine = driver::openMachine(line.operands[0], line.options.settings);
    return show(machine, machine.files);
  }
  if (!line.options.settings.empty()) throw InputError({}, "--set needs the name of a machine");
  std::vector<Machine> all;
  for (const std::string& name : machineNames()) all.push_back(loadMachine(name));
  return show(all, {});
}

Exit dispatch(const CommandLine& line) {
  if (line.command == "compile") return compile(line);
  if (line.command == "diff") return diff(line);
  if (line.command == "sweep") return sweep(line);
  if (line.command == "correlate") return correlate(line);
  if (line.command == "machines") return machines(line);
  if (line.command == "explain") return explain(line.operands, line.out);
  if (line.command == "examples") return examples(line.operands);
  return gate(line);
}

}  // namespace

Exit attempt(const std::function<Exit()>& action) {
  try {
    return action();
  } catch (const std::exception&) {
    const report::Failure failure = report::currentFailure();
    complain(report::toText(Error(failure.where, failure.message)));
    return static_cast<Exit>(report::exitCodeOf(failure.status));
  }
}

Exit execute(const std::vector<std::string>& words) {
  return attempt([&] {
    const std::optional<CommandLine> line = parseCommandLine(words);
    return line ? dispatch(*line) : Exit::Clean;
  });
}

}  // namespace tilegauge::cli
