#include "tools/driver/driver.h"

#include <filesystem>

#include "isa/base/machine_file.h"
#include "isa/base/unread.h"
#include "sim/timeline.h"
#include "tools/driver/bound_input.h"
#include "tools/driver/data/output.h"
#include "tools/driver/family/family.h"
#include "tools/driver/family/model.h"
#include "tools/driver/family/unfused.h"
#include "tools/driver/plan/bare.h"
#include "tools/driver/plan/export.h"
#include "tools/driver/plan/footprint.h"
#include "tools/driver/points/pool.h"
#include "tools/driver/rules/levels.h"
#include "tools/driver/values/judge.h"

namespace tilegauge::driver {

using report::Command;
using report::Report;

namespace {

/// In a report. A page shows more.
constexpr size_t kMostLinesOfACall = 10;

/// The fault may lie with the inputs that were made up.
void noteSeededInputs(Verdict& verdict, const std::string& path) {
  for (Finding& finding : verdict.findings) {
    if (finding.severity != Severity::Error) continue;
    finding.locations.push_back(
        {.file = path, .note = "the inputs are random; a workload can give your own"});
  }
}

}  // namespace

struct Job::State : BoundInput {
  State(Input given, Options chosen) : BoundInput(given, std::move(chosen)), input(std::move(given)) {}

  /// The same with all of its files read.
  const State& whole() const {
    if (!options.defersFiles) return *this;
    Options eager = options;
    eager.defersFiles = false;
    if (!reread) reread = std::make_unique<State>(input, std::move(eager));
    return *reread;
  }

  Report startReport(Command command) const {
    return {.command = command,
            .inputs = {path},
            .machine = machine.name,
            .settings = options.settings,
            .verdict = plan.verdict,
            .model = target ? modelOf(machine) : ""};
  }

  /// The machine's rules, as far as they can be applied without a workload.
  Verdict checkBare() const {
    const ProgramFile& program = plan.programs.front();
    if (const auto whole = target ? target->checkAlone(program) : std::nullopt) return *whole;
    Verdict verdict;
    if (!program.mlir) {
      decodeKernels(program);
      if (target) verdict = target->check(plan);
    }
    const std::string what =
        program.mlir ? "compilation and the machine's limits" : "arguments and launch limits";
    try {
      requireCalls();
      verdict = requireTarget().check(plan);
    } catch (const NeedsWorkload&) {
      verdict.notChecked.push_back({what, "these need a workload"});
    } catch (const Error& error) {
      verdict.notChecked.push_back({what, error.what()});
    }
    return verdict;
  }

  void reach(const Report& soFar, std::string_view activity) const {
    if (options.checkpoint) options.checkpoint(soFar, activity);
  }

  /// Adds the verdict, the counters and the time to the report.
  sim::Outcome simulate(Report& report) const {
    const bool hasValues = report.command == Command::Run;
    const bool hasTime = !requireTarget().isReference();
    const double clockMhz = machine.parameters.at("clock_mhz").values.at(0);
    const auto threads = static_cast<uint32_t>(options.threads == 0 ? usableCores() : options.threads);
    sim::Timeline* timeline = hasTime ? options.timeline : nullptr;
    reach(report, hasTime ? "compiling" : "running on the host");
    if (timeline != nullptr) timeline->beginRun(clockMhz);
    sim::Outcome outcome = target->simulate(plan, {.values = hasValues,
                                                   .stepLimit = options.stepLimit,
                                                   .print = options.print,
                                                   .timeline = timeline,
                                                   .proceed = options.proceed,
                                                   .threads = threads});
    if (timeline != nullptr) timeline->endRun(outcome);
    for (sim::CallOutcome& call : outcome.calls)
      call.profile.lines.resize(std::min(call.profile.lines.size(), kMostLinesOfACall));
    report.verdict.append(outcome.verdict);
    if (outcome.interrupted) report::markPartial(report, "simulating");
    const sim::Profile total = report::sumOf(outcome.calls);
    report.counters = total.counters;
    if (!hasTime || !(outcome.finished || outcome.interrupted)) return outcome;
    report.timing = {clockMhz, total, outcome.calls,
                     copiesOf(plan, hasValues && outcome.finished ? &outcome.buffers : nullptr, threads)};
    // What follows is left out after an error.
    applyRuleLevels(options.rules, report);
    if (outcome.finished && !plan.fusions.empty()) {
      reach(report, "timing the launches without fusion");
      report.timing->fusions = compareWithUnfused(plan, machine, outcome, options.stepLimit, report.verdict);
    }
    return outcome;
  }

  Report estimate() const {
    Report report = startReport(Command::Estimate);
    report.isFull = !options.samples;
    requireCalls();
    if (!report.verdict.hasError()) simulate(report);
    report.verdict.notChecked.push_back({"values, races and unwritten reads", "these need `run`"});
    applyRuleLevels(options.rules, report);
    return report;
  }

  void judge(const sim::Outcome& outcome, Report& report) const {
    if (!outcome.finished) {
      report.verdict.notChecked.push_back({"values and time", "an error stopped the run"});
      return;
    }
    reach(report, "comparing values");
    compareWithExpectations(plan, outcome.buffers, report);
    if (target->isReference()) return;
    reach(report, "comparing values with the host reference");
    compareWithReference(plan, outcome.buffers, options.reference, report);
  }

  /// Whether a call takes contents that tilegauge made up.
  bool hasSeededInputs() const {
    return isBare &&
           std::ranges::any_of(plan.steps, [](const Step& step) { return !buffersOf(step.call).empty(); });
  }

  Input input;
  mutable std::unique_ptr<State> reread;
};

std::string_view version() { return TILEGAUGE_VERSION; }

Job::Job(Input input, Options options)
    : state_(std::make_unique<State>(std::move(input), std::move(options))) {}

Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

Report Job::check() const {
  const State& job = *state_;
  Report report = job.startReport(Command::Check);
  job.reach(report, "checking");
  if (!report.verdict.hasError())
    report.verdict.append(job.isBare ? job.checkBare() : job.requireTarget().check(job.plan));
  report.verdict.notChecked.push_back(
      {job.target ? job.target->leftUnchecked() : kLeftToRun, "these need `run`"});
  applyRuleLevels(job.options.rules, report);
  return report;
}

Report Job::estimate() const {
  // A timeline cannot be begun twice.
  if (state_->options.timeline != nullptr) return state_->whole().estimate();
  try {
    return state_->estimate();
  } catch (const UnreadContents&) {
    return state_->whole().estimate();
  }
}

Run Job::run(const std::string& folder) const {
  const State& job = state_->whole();
  const auto fileOf = [&](const std::string& name) {
    return std::filesystem::path(folder) / (name + ".npy");
  };
  Run run{job.startReport(Command::Run)};
  job.requireCalls();
  if (const std::string excess = describeExcess(job.plan); !excess.empty()) {
    run.report.verdict.append(job.requireTarget().check(job.plan));
    if (!run.report.verdict.hasError()) throw Unsupported({job.path}, excess);
  }
  sim::Outcome outcome{.finished = false};
  if (!run.report.verdict.hasError()) {
    job.requireTarget();
    for (const std::string& name : job.plan.names) {
      if (!folder.empty()) prepareOutput(fileOf(name), filesRead());
    }
    outcome = job.simulate(run.report);
  }
  if (!outcome.interrupted) job.judge(outcome, run.report);
  applyRuleLevels(job.options.rules, run.report);
  if (outcome.interrupted) return run;
  if (job.hasSeededInputs() && !outcome.buffers.empty()) noteSeededInputs(run.report.verdict, job.path);
  OutputSet files;
  for (auto& [name, buffer] : outcome.buffers) {
    if (!job.plan.names.contains(name)) continue;
    if (!folder.empty()) files.addNpy(fileOf(name), buffer.tensor.type, buffer.tensor.data);
    run.buffers[name] = std::move(buffer.tensor);
  }
  files.commit();
  return run;
}

Compilation Job::compile(const std::string& stage, const std::string& folder) const {
  const State& job = state_->whole();
  Compilation compilation{job.plan.verdict};
  Lowered lowered;
  if (!compilation.verdict.hasError()) {
    job.requireCalls();
    lowered = job.requireTarget().compile(job.plan, stage);
    compilation.verdict.append(lowered.verdict);
  }
  applyRuleLevels(job.options.rules, compilation);
  if (compilation.verdict.hasError()) return compilation;
  for (const Program& program : lowered.executable.programs) {
    compilation.text += (compilation.text.empty() ? "" : "// -----\n") + program.text;
    if (!compilation.text.ends_with('\n')) compilation.text += '\n';
  }
  const bool isBuiltIn = job.machine.files.empty() && job.options.settings.empty();
  if (!folder.empty()) exportWorkload(job.plan, lowered, job.machine, isBuiltIn, folder, filesRead());
  return compilation;
}

const std::vector<std::string>& Job::filesRead() const { return state_->plan.filesRead; }

Machine openMachine(const std::string& nameOrPath, const std::vector<std::string>& settings) {
  Machine machine = loadMachine(nameOrPath, settings);
  makeTarget(machine, {nameOrPath});
  return machine;
}

}  // namespace tilegauge::driver
