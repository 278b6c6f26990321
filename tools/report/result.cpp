#include "tools/report/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>

#include "isa/base/error.h"

namespace tilegauge::report {
namespace {

constexpr std::array<std::string_view, 9> kNames = {
    "ok", "wrong", "bad-input", "unsupported", "no-verdict", "timeout", "interrupted", "not-run", "crashed"};

}  // namespace

std::string_view nameOf(Status status) { return kNames.at(static_cast<size_t>(status)); }

std::optional<Status> statusNamed(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Status>(found - kNames.begin());
}

int exitCodeOf(Status status) {
  switch (status) {
    case Status::Ok: return 0;
    case Status::Wrong: return 1;
    case Status::BadInput: return 2;
    case Status::Crashed: return 4;
    default: return 3;
  }
}

Failure currentFailure() {
  try {
    throw;
  } catch (const InputError& error) {
    return {Status::BadInput, error.where(), error.what()};
  } catch (const Unsupported& error) {
    return {Status::Unsupported, error.where(), error.what()};
  } catch (const std::bad_alloc&) {
    return {
        Status::Unsupported, {}, "this computer's memory has run out; try smaller buffers, or `estimate`"};
  } catch (const std::exception& error) {
    return {Status::Crashed, {}, fmt::format("a fault of tilegauge, not of your input: {}", error.what())};
  }
}

std::string Result::name() const { return line == 0 ? path : fmt::format("{}:{}", path, line); }

Status Result::status() const {
  if (failure) return failure->status;
  if (!report) return Status::NotRun;
  if (report->verdict.hasError()) return Status::Wrong;
  if (report->isPartial) return Status::Interrupted;
  const bool lacksVerdict = report->isCutShort || (isStrict && !report->verdict.notChecked.empty());
  return lacksVerdict ? Status::NoVerdict : Status::Ok;
}

std::string Result::reason() const {
  if (failure) return failure->message;
  if (!report) return "the batch was interrupted before its turn";
  for (const Finding& finding : report->verdict.findings) {
    if (finding.severity == Severity::Error) return fmt::format("{} [{}]", finding.message, finding.rule);
  }
  if (report->isPartial) return "it was interrupted, and its report is partial";
  if (report->isCutShort) return "a finding that is no longer an error stopped it short of its result";
  if (status() == Status::Ok) return "";
  const NotChecked& gap = report->verdict.notChecked.front();
  return fmt::format("--strict, and not checked: {}: {}", gap.what, gap.why);
}

std::optional<sim::Cycle> Result::cycles() const {
  if (!report || !report->timing || report->isPartial) return std::nullopt;
  return report->timing->total.cycles;
}

int Results::exitCode() const {
  // No input is not a pass.
  int code = each.empty() ? exitCodeOf(Status::BadInput) : 0;
  for (const Result& result : each) code = std::max(code, exitCodeOf(result.status()));
  return code;
}

size_t Results::count(Status status) const { return std::ranges::count(each, status, &Result::status); }

bool Results::isPartial() const {
  return std::ranges::any_of(each, [](const Result& result) {
    const Status status = result.status();
    const bool hasPart = result.report && result.report->isPartial && status != Status::Timeout;
    return hasPart || status == Status::Interrupted || status == Status::NotRun;
  });
}

Report Results::merged() const {
  if (each.empty()) return {.command = command};
  const auto first =
      std::ranges::find_if(each, [](const Result& result) { return result.report.has_value(); });
  const Report none;
  std::vector<Report> verdicts;
  for (const Result& result : each) {
    // An input with no report has no say in the machine.
    const Report& own = result.report ? *result.report : first != each.end() ? *first->report : none;
    Report& verdict = verdicts.emplace_back(Report{.command = command,
                                                   .inputs = {result.name()},
                                                   .machine = own.machine,
                                                   .settings = own.settings,
                                                   .model = own.model});
    if (result.report) {
      verdict.verdict = own.verdict;
      verdict.silenced = own.silenced;
      verdict.isPartial = own.isPartial;
      verdict.isCutShort = own.isCutShort;
    } else {
      verdict.verdict.notChecked.push_back({"everything", result.reason()});
      verdict.isPartial = result.status() == Status::NotRun || result.status() == Status::Interrupted;
      verdict.isCutShort = !verdict.isPartial;
    }
  }
  return merge(verdicts);
}

}  // namespace tilegauge::report
