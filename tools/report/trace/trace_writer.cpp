#include "tools/report/trace/trace_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "isa/base/text.h"
#include "tools/report/table.h"

namespace tilegauge::report {
namespace {

constexpr size_t kPieceBytes = 1 << 16;
constexpr size_t kMostFindings = 100;

/// The format knows processes and threads. A group is a process, and a track a thread of it. A thread with
/// the number of a process would be taken for its main one.
constexpr uint32_t kRunProcess = 1;
constexpr uint32_t kFirstGroup = 2;
constexpr uint32_t kCallsThread = 100'000;
constexpr uint32_t kNotesThread = kCallsThread + 1;
constexpr uint32_t kFirstTrack = kCallsThread + 2;

std::string jsonString(std::string_view text) {
  std::string json = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') json += '\\';
    json += letter;
  }
  return json + '"';
}

std::string sourceOf(const Location* location) {
  if (location == nullptr || location->file.empty()) return "";
  return R"(,"source":)" + jsonString(toString(*location));
}

std::string titleOf(const Report& report) {
  return fmt::format("{} {}{}{}", nameOf(report.command), fmt::join(report.inputs, " "),
                     report.machine.empty() ? "" : " on ", report.machine);
}

}  // namespace

TraceWriter::TraceWriter(Recording& recording, Write write, uint64_t mostBytes)
    : recording_(recording),
      write_(std::move(write)),
      mostBytes_(mostBytes),
      // With one event in place, every other starts with a comma.
      pending_(fmt::format(
          R"({{"displayTimeUnit":"ns","traceEvents":[{})"
          R"({{"ph":"M","pid":{},"tid":0,"name":"process_labels","args":{{"labels":"tilegauge"}}}})",
          '\n', kRunProcess)) {
  recording.tell(*this);
}

uint64_t TraceWriter::nanosecondsOf(sim::Cycle cycle) const {
  return cycle == 0 ? 0 : std::llround(static_cast<double>(cycle) * 1000 / recording_.clockMhz());
}

void TraceWriter::flush() {
  try {
    if (!failure_) write_(pending_);
  } catch (...) {
    failure_ = std::current_exception();
  }
  written_ += pending_.size();
  pending_.clear();
}

void TraceWriter::beginSlice(uint32_t process, uint32_t thread, std::string_view name,
                             std::string_view category, CycleRange cycles) {
  if (pending_.size() >= kPieceBytes) flush();
  // Perfetto keeps whole nanoseconds, and truncates to them from microseconds in a double. Rounding both ends
  // and leaving a tenth off the length keeps neighbours apart, whether a reader rounds, truncates or adds.
  const uint64_t begin = nanosecondsOf(cycles.begin);
  const uint64_t tenths = std::max<uint64_t>(10 * (nanosecondsOf(cycles.end) - begin), 1) - 1;
  fmt::format_to(std::back_inserter(pending_),
                 ",\n"
                 R"({{"ph":"X","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:04},"name":{},"cat":"{}",)"
                 R"("args":{{"cycle":{},"cycles":{})",
                 process, thread, begin / 1000, begin % 1000, tenths / 10'000, tenths % 10'000,
                 jsonString(name), category, cycles.begin, cycles.end - cycles.begin);
}

void TraceWriter::add(Recording::Track track, const Recording::Slice& slice) {
  if (written_ + pending_.size() >= mostBytes_) {
    cut_ = std::min(cut_.value_or(slice.begin), slice.begin);
    return;
  }
  if (track >= isWritten_.size()) isWritten_.resize(track + 1);
  isWritten_[track] = true;
  beginSlice(kFirstGroup + recording_.groupOf(track), kFirstTrack + track, slice.name,
             slice.isStall ? "stall" : "work", {slice.begin, slice.end});
  if (slice.bytes != 0) pending_ += fmt::format(R"(,"bytes":{})", slice.bytes);
  pending_ += sourceOf(slice.location) + "}}";
}

void TraceWriter::addInstant(std::string_view name, sim::Cycle cycle, std::string_view message,
                             const Location* location) {
  const uint64_t time = nanosecondsOf(cycle);
  pending_ += fmt::format(
      ",\n"
      R"({{"ph":"i","s":"t","pid":{},"tid":{},"ts":{}.{:03},"name":{},"cat":"note",)"
      R"("args":{{"message":{}{}}}}})",
      kRunProcess, kNotesThread, time / 1000, time % 1000, jsonString(name), jsonString(message),
      sourceOf(location));
}

void TraceWriter::addName(std::string_view kind, uint32_t process, uint32_t thread, std::string_view name,
                          size_t rank) {
  pending_ += fmt::format(
      ",\n"
      R"({{"ph":"M","pid":{0},"tid":{1},"name":"{2}_name","args":{{"name":{3}}}}})"
      ",\n"
      R"({{"ph":"M","pid":{0},"tid":{1},"name":"{2}_sort_index","args":{{"sort_index":{4}}}}})",
      process, thread, kind, jsonString(name), rank);
}

void TraceWriter::addNotes(const Report& report) {
  const size_t before = pending_.size();
  const sim::Cycle end = std::min(recording_.window().end, recording_.cycles());
  if (cut_) addInstant("cut short", *cut_, *warning(), nullptr);
  for (const std::string& warning : recording_.warnings()) addInstant("warning", end, warning, nullptr);
  if (report.isPartial) addInstant("interrupted", end, "the run was ended early", nullptr);
  const std::vector<Finding>& findings = report.verdict.findings;
  for (size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i) {
    addInstant(findings[i].rule, end, findings[i].message,
               findings[i].locations.empty() ? nullptr : &findings[i].locations.front());
  }
  if (pending_.size() > before) addName("thread", kRunProcess, kNotesThread, "notes", 1);
}

void TraceWriter::finish(const Report& report) {
  addName("process", kRunProcess, 0, titleOf(report) + (cut_ ? " (cut short)" : ""), 0);
  addName("thread", kRunProcess, kCallsThread, "calls", 0);
  for (const Recording::CallSpan& call : recording_.calls()) {
    beginSlice(kRunProcess, kCallsThread, call.entry, "call", call.cycles);
    pending_ += fmt::format(R"(,"call":{}}}}})", call.number);
  }
  addNotes(report);

  uint32_t process = kRunProcess;
  size_t rank = 0;
  for (const Recording::Track track : recording_.tracks()) {
    if (track >= isWritten_.size() || !isWritten_[track]) continue;
    const Recording::TrackName& name = recording_.nameOf(track);
    const uint32_t own = kFirstGroup + recording_.groupOf(track);
    ++rank;
    if (std::exchange(process, own) != own) addName("process", own, 0, name.group, rank);
    addName("thread", own, kFirstTrack + track, name.name, rank);
  }
  pending_ += fmt::format(
      "\n"
      R"(],"otherData":{{"run":{},"clock_mhz":{},"cycles":{},"selection":{},"partial":{},)"
      R"("cut_short_at_cycle":{}}}}})"
      "\n",
      jsonString(titleOf(report)), recording_.clockMhz(), recording_.cycles(),
      jsonString(describe(recording_.selection())), report.isPartial, cut_ ? std::to_string(*cut_) : "null");
  flush();
  if (failure_) std::rethrow_exception(failure_);
}

std::optional<std::string> TraceWriter::warning() const {
  if (!cut_) return std::nullopt;
  return fmt::format(
      "the trace was cut short at its limit of {}: it is whole up to cycle {} of {}; choose a part with "
      "--trace-tiles or --trace-cycles",
      withPrefix(static_cast<double>(mostBytes_), "B"), grouped(*cut_), grouped(recording_.cycles()));
}

}  // namespace tilegauge::report
