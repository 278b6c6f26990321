#include "tools/report/report.h"

#include <algorithm>

#include "tools/report/order.h"

namespace tilegauge::report {
namespace {

constexpr double kNearPeak = 0.6;

/// Adds each row's `amount` to the row of `totals` with the same `key`.
template <typename Row, typename Key, typename Amount>
void accumulate(std::vector<Row>& totals, const std::vector<Row>& rows, Key Row::* key,
                Amount Row::* amount) {
  for (const Row& row : rows) {
    const auto total = std::ranges::find(totals, row.*key, key);
    if (total == totals.end()) {
      totals.push_back(row);
    } else {
      (*total).*amount += row.*amount;
    }
  }
}

}  // namespace

sim::Cycle Timing::loadCycles() const {
  sim::Cycle cycles = 0;
  for (const sim::CallOutcome& call : calls) cycles += call.loadCycles;
  return cycles;
}

sim::Cycle Timing::hostCycles() const {
  sim::Cycle cycles = 0;
  for (const sim::CallOutcome& call : calls) cycles += call.hostCycles;
  return cycles;
}

std::string_view nameOf(Command command) {
  if (command == Command::Equiv) return "equiv";
  return command == Command::Run ? "run" : command == Command::Check ? "check" : "estimate";
}

void markPartial(Report& report, std::string_view activity) {
  report.isPartial = true;
  report.verdict.notChecked.push_back(
      {"all that was still to come", "it was interrupted while " + std::string(activity)});
}

sim::Profile sumOf(const std::vector<sim::CallOutcome>& calls) {
  sim::Profile total;
  for (const sim::CallOutcome& call : calls) {
    total.cycles += call.profile.cycles;
    accumulate(total.stalls, call.profile.stalls, &sim::Stall::reason, &sim::Stall::cycles);
    accumulate(total.usage, call.profile.usage, &sim::Usage::resource, &sim::Usage::used);
    accumulate(total.lines, call.profile.lines, &sim::LineCycles::location, &sim::LineCycles::cycles);
    for (const auto& [name, count] : call.profile.counters) {
      uint64_t& kept = total.counters[name];
      kept = name.find(".peak_") != std::string::npos ? std::max(kept, count) : kept + count;
    }
  }
  putLargestFirst(total.stalls, &sim::Stall::cycles);
  putLargestFirst(total.lines, &sim::LineCycles::cycles);
  return total;
}

double shareOfPeak(const sim::Usage& usage, sim::Cycle cycles) {
  const double peak = usage.peakPerCycle * cycles;
  return peak > 0 ? usage.used / peak : 0;
}

Limit limitOf(const sim::Profile& profile) {
  Limit limit;
  for (const sim::Usage& usage : profile.usage) {
    const double share = shareOfPeak(usage, profile.cycles);
    if (share >= kNearPeak && share > limit.share) limit = {usage.resource, true, share};
  }
  if (limit.isResource || profile.stalls.empty() || profile.cycles == 0) return limit;
  const auto largest = std::ranges::max_element(profile.stalls, {}, &sim::Stall::cycles);
  return {largest->reason, false, static_cast<double>(largest->cycles) / profile.cycles};
}

Report merge(const std::vector<Report>& reports) {
  if (reports.size() == 1) return reports.front();
  Report merged{.command = reports.at(0).command,
                .machine = reports[0].machine,
                .settings = reports[0].settings,
                .model = reports[0].model};
  for (const Report& report : reports) {
    if (report.machine != merged.machine) merged.machine.clear();
    if (report.model != merged.model) merged.model.clear();
    merged.isPartial |= report.isPartial;
    merged.isCutShort |= report.isCutShort;
    merged.silenced.insert(merged.silenced.end(), report.silenced.begin(), report.silenced.end());
    merged.inputs.push_back(report.inputs.at(0));
    Verdict verdict = report.verdict;
    for (NotChecked& gap : verdict.notChecked) gap.what = merged.inputs.back() + ": " + gap.what;
    merged.verdict.append(verdict);
  }
  return merged;
}

}  // namespace tilegauge::report
