#include "tools/cli/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <new>

#include "isa/base/machine_file.h"
#include "isa/base/text.h"
#include "tools/cli/command_line.h"
#include "tools/cli/many_points.h"
#include "tools/cli/rules.h"
#include "tools/cli/streams.h"
#include "tools/driver/equiv/equiv.h"
#include "tools/report/json.h"
#include "tools/report/text.h"

namespace tilegauge::cli {
namespace {

Exit refuse(const Error& error, Exit exit) {
  complain(report::toText(error));
  return exit;
}

/// Turns whatever ends the action into a message and an exit code.
Exit attempt(const std::function<Exit()>& action) {
  try {
    return action();
  } catch (const InputError& error) {
    return refuse(error, Exit::BadInput);
  } catch (const Unsupported& error) {
    return refuse(error, Exit::NoVerdict);
  } catch (const std::bad_alloc&) {
    return refuse(Error({}, "this computer's memory has run out; try smaller buffers, or `estimate`"),
                  Exit::NoVerdict);
  } catch (const std::exception& error) {
    return refuse(Error({}, fmt::format("a fault of tilegauge, not of your input: {}", error.what())),
                  Exit::Fault);
  }
}

/// What kernels print, kept apart from the diagnostics that follow it.
class KernelOutput {
 public:
  void print(std::string_view text) {
    complain(printable(text, "\n\t"));
    if (!text.empty()) isInsideLine_ = !text.ends_with('\n');
  }

  ~KernelOutput() { complain(isInsideLine_ ? "\n" : ""); }

 private:
  bool isInsideLine_ = false;
};

driver::Job openJob(const std::string& path, const driver::Options& options) {
  return driver::Job(inputOf(path), options);
}

Exit diagnose(const Verdict& verdict) {
  for (const Finding& finding : verdict.findings) complain(report::toText(finding));
  return verdict.hasError() ? Exit::WrongProgram : Exit::Clean;
}

Exit present(const CommandLine& line, const report::Report& report) {
  const Exit exit = diagnose(report.verdict);
  if (line.json != "-") say(report::toText(report) + (line.details ? report::detailsOf(report) : ""));
  if (exit != Exit::Clean || !line.strict || report.verdict.notChecked.empty()) return exit;
  for (const NotChecked& gap : report.verdict.notChecked) {
    complain(report::toText(
        Error({report.inputs[0]}, fmt::format("--strict, and not checked: {}: {}", gap.what, gap.why))));
  }
  return Exit::NoVerdict;
}

report::Report simulate(const CommandLine& line, Pictures& pictures) {
  KernelOutput output;
  driver::Options options = line.options;
  options.print = [&](std::string_view text) { output.print(text); };
  pictures.attach(options);
  if (line.command == "equiv") {
    driver::EquivOptions chosen = line.equiv;
    chosen.both = options;
    driver::Equiv equiv(inputOf(line.operands[0]), inputOf(line.operands[1]), chosen);
    prepare(line.json, equiv.filesRead());
    pictures.prepare(equiv.filesRead());
    return equiv.test();
  }
  const driver::Job job = openJob(line.operands[0], options);
  prepare(line.json, job.filesRead());
  pictures.prepare(job.filesRead());
  return line.command == "run" ? job.run(line.out).report : job.estimate();
}

Exit simulateAndPresent(const CommandLine& line) {
  Pictures pictures(line.pictures);
  const report::Report report = simulate(line, pictures);
  // First, for a reader of the text may stop early and so end the process.
  deliver(line.json, report::toJson(report));
  pictures.finish(report);
  return present(line, report);
}

/// One bad input does not keep the others from being checked.
Exit check(const CommandLine& line) {
  std::vector<report::Report> reports;
  Exit worst = Exit::Clean;
  Pictures pictures(line.pictures);
  prepare(line.json, line.operands);
  for (const std::string& path : line.operands) {
    worst = std::max(worst, attempt([&] {
                       const driver::Job job = openJob(path, line.options);
                       prepare(line.json, job.filesRead());
                       pictures.prepare(job.filesRead());
                       return present(line, reports.emplace_back(job.check()));
                     }));
  }
  if (reports.size() != line.operands.size()) return worst;
  const report::Report merged = report::merge(reports);
  deliver(line.json, report::toJson(merged));
  pictures.finish(merged);
  return worst;
}

Exit compile(const CommandLine& line) {
  const driver::Compilation compilation =
      openJob(line.operands[0], line.options).compile(line.emit, line.out);
  if (line.out.empty()) say(compilation.text);
  return diagnose(compilation.verdict);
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
  if (line.command == "machines") return machines(line);
  if (line.command == "explain") return explain(line.operands, line.out);
  if (line.command == "check") return check(line);
  if (line.command == "sweep") return sweep(line);
  if (line.command == "correlate") return correlate(line);
  try {
    return line.command == "compile" ? compile(line) : simulateAndPresent(line);
  } catch (const driver::NeedsWorkload& error) {
    refuse(error, Exit::BadInput);
    if (line.json == "-") {
      complain(error.skeleton());
    } else {
      say(error.skeleton());
    }
    return Exit::BadInput;
  }
}

}  // namespace

Exit execute(const std::vector<std::string>& words) {
  return attempt([&] {
    const std::optional<CommandLine> line = parseCommandLine(words);
    return line ? dispatch(*line) : Exit::Clean;
  });
}

}  // namespace tilegauge::cli
