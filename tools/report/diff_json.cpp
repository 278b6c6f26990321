#include "tools/report/diff.h"
#include "tools/report/json_document.h"

namespace tilegauge::report {
namespace {

Document fromSide(const std::optional<Result>& result) {
  if (!result) return nullptr;
  Document json = {{"input", result->name()}, {"status", nameOf(result->status())}, {"machine", nullptr},
                   {"model", nullptr},        {"cycles", orNull(result->cycles())}, {"seconds", nullptr},
                   {"limit", nullptr}};
  if (!result->report) return json;
  json["machine"] = orNull(result->report->machine);
  json["model"] = orNull(result->report->model);
  if (!result->cycles()) return json;
  const Timing& timing = *result->report->timing;
  if (timing.clockMhz > 0) json["seconds"] = timing.secondsOf(timing.total.cycles);
  if (!timing.total.usage.empty()) json["limit"] = limitOf(timing.total).name;
  return json;
}

Document fromChange(const Change& change) {
  const auto figure = [](const std::optional<double>& value) {
    return value ? fromNumber(*value) : Document();
  };
  return {{"name", change.name},
          {"a", figure(change.a)},
          {"b", figure(change.b)},
          {"change", fromNumber(change.growth())}};
}

Document fromVerdict(const Verdict& verdict) {
  return {{"findings", arrayOf(verdict.findings, fromFinding)},
          {"not_checked", arrayOf(verdict.notChecked, fromGap)}};
}

Document fromPairing(const Pairing& pairing) {
  const Difference& difference = pairing.difference;
  return {{"a", fromSide(pairing.a)},
          {"b", fromSide(pairing.b)},
          {"changed", pairing.hasChanged()},
          {"caveat", orNull(difference.caveat.empty() ? "" : "A " + difference.caveat)},
          {"why", orNull(causeOf(difference))},
          {"stalls", arrayOf(difference.stalls, fromChange)},
          {"usage", arrayOf(difference.usage, fromChange)},
          {"calls", arrayOf(difference.calls, fromChange)},
          {"lines", arrayOf(difference.lines, fromChange)},
          {"units", arrayOf(difference.units, fromChange)},
          {"counters", arrayOf(difference.counters, fromChange)},
          {"new", fromVerdict(difference.added)},
          {"gone", fromVerdict(difference.removed)}};
}

}  // namespace

std::string toJson(const Diff& diff) {
  return print({{"version", 1},
                {"kind", "diff"},
                {"files", diff.files},
                {"pairs", arrayOf(diff.pairings, fromPairing)}},
               {"stalls", "usage", "calls", "lines", "units", "counters"});
}

}  // namespace tilegauge::report
