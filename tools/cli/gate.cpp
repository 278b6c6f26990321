#include "tools/cli/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <exception>
#include <optional>

#include "isa/base/machine_file.h"
#include "tools/cli/interrupts.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/streams.h"
#include "tools/cli/watcher.h"
#include "tools/driver/equiv/equiv.h"
#include "tools/driver/gate/baseline.h"
#include "tools/driver/gate/inputs.h"
#include "tools/driver/gate/runner.h"
#include "tools/driver/rules/levels.h"
#include "tools/report/junit.h"
#include "tools/report/result_json.h"
#include "tools/report/result_text.h"
#include "tools/report/sarif.h"
#include "tools/report/text.h"

namespace tilegauge::cli {
namespace {

using report::Command;
using report::Report;
using report::Result;

constexpr size_t kMostNameWidth = 60;

Command commandNamed(const std::string& name) {
  return name == "run"     ? Command::Run
         : name == "check" ? Command::Check
         : name == "equiv" ? Command::Equiv
                           : Command::Estimate;
}

class Gate {
 public:
  explicit Gate(const CommandLine& line)
      : line_(line),
        request_{commandNamed(line.command), line.options, line.out, line.gate.verify, line.strict},
        results_{.command = request_.command},
        pictures_(line.pictures) {}

  Exit pass() {
    gather();
    if (!line_.gate.baseline.empty()) openBaseline();
    prepareFiles(files_);
    return results_.isBatch ? passAll() : passOne();
  }

 private:
  bool showsText() const {
    return line_.json != "-" && line_.gate.junit != "-" && line_.gate.sarif != "-" &&
           line_.pictures.html != "-" && line_.pictures.trace != "-";
  }

  void gather() {
    const GateLine& asked = line_.gate;
    if (request_.command != Command::Equiv) {
      folders_ = line_.operands;
      std::erase_if(folders_, [](const std::string& operand) { return !driver::isFolder(operand); });
      results_.isBatch = line_.operands.size() > 1 || !folders_.empty() || asked.splits;
    }
    if (results_.isBatch && !line_.pictures.trace.empty())
      throw InputError({}, "--trace shows one run; give it one input, and no folder or --split-input-file");
    // The shell has made the file of `> report.json` by now.
    driver::FoundInputs found =
        request_.command == Command::Equiv
            ? driver::FoundInputs{line_.operands, {}, line_.operands}
            : driver::findInputs(line_.operands, {line_.json, asked.junit, asked.sarif, asked.baseline,
                                                  line_.pictures.html, "/dev/stdout"});
    for (const std::string& path : found.paths) {
      const driver::Input input = inputOf(path, asked.verify.has_value());
      pictures_.keep(input);
      for (driver::Member& member :
           asked.splits ? driver::partsOf(input) : std::vector{driver::Member{input}})
        members_.push_back(std::move(member));
    }
    results_.leftOut = std::move(found.leftOut);
    files_ = std::move(found.files);
    if (isMachineFile(line_.options.machine)) files_.push_back(line_.options.machine);
  }

  void prepareFiles(std::vector<std::string> files) {
    const GateLine& asked = line_.gate;
    if (asked.updatesBaseline) prepare(asked.baseline, files);
    if (!asked.baseline.empty()) files.push_back(asked.baseline);
    for (const std::string& destination : {line_.json, asked.junit, asked.sarif}) prepare(destination, files);
    pictures_.prepare(files);
  }

  void openBaseline() {
    report::Results planned{.command = request_.command, .isBatch = results_.isBatch};
    for (const driver::Member& member : members_) planned.each.push_back(member.startResult());
    const GateLine& asked = line_.gate;
    baseline_.emplace(driver::BaselineOptions{asked.baseline, asked.mostRegression.value_or(0),
                                              asked.updatesBaseline, line_.options.rules, folders_},
                      planned);
  }

  /// One file that cannot be written does not cost the others. Returns the exit code of it all.
  Exit writeFiles(const Report* whole, bool isDrawing) {
    Exit exit = static_cast<Exit>(results_.exitCode());
    const auto write = [&](bool isWanted, const std::function<void()>& action) {
      if (isWanted) exit = std::max(exit, attempt([&] { return action(), Exit::Clean; }));
    };
    const GateLine& asked = line_.gate;
    if (asked.updatesBaseline) results_.baseline = {.file = asked.baseline, .isUpdated = false};
    write(baseline_.has_value(), [&] { results_.baseline = baseline_->finish(results_); });
    write(whole != nullptr && !line_.json.empty(), [&] { deliver(line_.json, report::toJson(results_)); });
    write(!asked.junit.empty(), [&] { deliver(asked.junit, report::toJunit(results_)); });
    write(!asked.sarif.empty(), [&] { deliver(asked.sarif, report::toSarif(results_, driver::version())); });
    write(whole != nullptr, [&] {
      if (!isDrawing) return pictures_.finish(*whole);
      // These share nothing with the run, and take the place of any older ones.
      Pictures(line_.pictures).finish(*whole);
    });
    return exit;
  }

  std::string textOf(const Result& result) const {
    return report::toText(result) + (line_.details && result.report ? report::detailsOf(*result.report) : "");
  }

  Exit passAll() {
    size_t width = 0;
    for (const driver::Member& member : members_) width = std::max(width, member.startResult().name().size());
    const bool showsEach = line_.details || request_.command == Command::Check;
    Exit ofText = Exit::Clean;
    const auto show = [&](const std::string& text) {
      if (showsText() && ofText == Exit::Clean) ofText = attempt([&] { return say(text), Exit::Clean; });
    };
    // A reader of the text that stops early is not to cost the files.
    if (baseline_ || !line_.json.empty() || !line_.gate.junit.empty() || !line_.gate.sarif.empty())
      std::signal(SIGPIPE, SIG_IGN);
    ProgressBar bar;
    const auto take = [&](Result result) {
      if (baseline_) baseline_->judge(result);
      bar.hide();
      complain(report::diagnosticsOf(result));
      if (result.status() != report::Status::NotRun) {
        show(showsEach ? (line_.details && !results_.each.empty() ? "\n" : "") + textOf(result)
                       : report::lineOf(result, std::min(width, kMostNameWidth)));
      }
      files_.insert(files_.end(), result.filesRead.begin(), result.filesRead.end());
      result.filesRead.clear();
      results_.each.push_back(std::move(result));
    };
    request_.keepsTiles = !line_.json.empty();
    catchInterrupts();
    request_.options.proceed = [](const sim::Advance&) { return !isInterrupted(); };
    driver::performAll(members_, request_,
                       {line_.batch.jobs, line_.gate.timeoutSeconds, [] { return !isInterrupted(); }}, take,
                       [&](const driver::Progress& progress) { bar.show(progress); });
    bar.hide();
    // Only now are all the files known that the inputs read.
    prepareFiles(files_);
    const Report merged = results_.merged();
    const Exit exit = writeFiles(&merged, /*isDrawing=*/false);
    show(report::summaryOf(results_));
    return std::max(exit, ofText);
  }

  Report perform() {
    const auto opened = [&](const std::vector<std::string>& files) {
      isRefused_ = true;
      prepareFiles(files);
      isRefused_ = false;
    };
    if (request_.command != Command::Equiv) return driver::perform(members_[0].input, request_, opened);
    driver::EquivOptions chosen = line_.equiv;
    chosen.both = request_.options;
    driver::Equiv equiv(members_[0].input, members_[1].input, chosen);
    opened(equiv.filesRead());
    return equiv.test();
  }

  Exit passOne() {
    Report start{.command = request_.command, .settings = line_.options.settings};
    for (const driver::Member& member : members_) start.inputs.push_back(member.input.path);
    pictures_.attach(request_.options);
    Watcher watcher(start, line_.gate.timeoutSeconds, [&](Report soFar, bool hasTimedOut) {
      return attempt([&] {
        driver::applyRuleLevels(line_.options.rules, soFar);
        // The run goes on beside this, and may add to its timeline until it has a time.
        const bool isDrawing = !soFar.timing && request_.options.timeline != nullptr;
        return present({.report = std::move(soFar)}, hasTimedOut, isDrawing);
      });
    });
    watcher.attach(request_.options);
    if (line_.batch.jobs != 0) request_.options.threads = line_.batch.jobs;
    Result result;
    std::string skeleton;
    try {
      result.report = perform();
    } catch (const driver::NeedsWorkload& error) {
      result.failure = report::currentFailure();
      skeleton = error.skeleton();
    } catch (const std::exception&) {
      if (isRefused_) throw;
      result.failure = report::currentFailure();
    }
    watcher.stop();
    const Exit exit = present(std::move(result), watcher.hasTimedOut(), /*isDrawing=*/false);
    (showsText() ? say : complain)(skeleton);
    return exit;
  }

  Exit present(Result given, bool hasTimedOut, bool isDrawing) {
    Result& result = results_.each.emplace_back(std::move(given));
    result.path = members_[0].input.path;
    result.isStrict = line_.strict;
    result.hostSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (hasTimedOut && result.report && result.report->isPartial)
      result.failure = {
          report::Status::Timeout, {result.path}, driver::describeTimeout(line_.gate.timeoutSeconds)};
    if (baseline_) baseline_->judge(result);
    // First, for a reader of the text may stop early and so end the process.
    const Exit exit = writeFiles(result.report ? &*result.report : nullptr, isDrawing);
    complain(report::diagnosticsOf(result));
    if (showsText()) say(textOf(result) + report::summaryOf(results_));
    return exit;
  }

  const CommandLine& line_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  driver::Request request_;
  report::Results results_;
  Pictures pictures_;
  std::vector<std::string> folders_;
  std::vector<driver::Member> members_;
  /// Those that no output may replace.
  std::vector<std::string> files_;
  std::optional<driver::Baseline> baseline_;
  /// A destination has been refused, so that nothing at all is to be written.
  bool isRefused_ = false;
};

}  // namespace

Exit gate(const CommandLine& line) { return Gate(line).pass(); }

}  // namespace tilegauge::cli
