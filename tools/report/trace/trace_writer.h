#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/report/report.h"
#include "tools/report/trace/recording.h"

namespace tilegauge::report {

/// Of a trace's slices. With all else, the file stays under the 256 MiB that chrome://tracing opens.
inline constexpr uint64_t kMostTraceBytes = 250'000'000;

/// Writes a recording as Chrome trace JSON, which Perfetto opens, while the run goes on.
class TraceWriter final : Recording::Observer {
 public:
  using Write = std::function<void(std::string_view)>;

  /// `write` is handed the file in pieces. What it throws does not disturb the run, and `finish` throws it.
  TraceWriter(Recording& recording, Write write, uint64_t mostBytes = kMostTraceBytes);
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  /// Ends the file, however the run has ended.
  void finish(const Report& report);

  /// Says where the file was cut short. Empty if it is whole.
  std::optional<std::string> warning() const;

 private:
  void add(Recording::Track track, const Recording::Slice& slice) override;
  /// Leaves the event's `args` open.
  void beginSlice(uint32_t process, uint32_t thread, std::string_view name, std::string_view category,
                  CycleRange cycles);
  void addInstant(std::string_view name, sim::Cycle cycle, std::string_view message,
                  const Location* location);
  void addName(std::string_view kind, uint32_t process, uint32_t thread, std::string_view name, size_t rank);
  void addNotes(const Report& report);
  uint64_t nanosecondsOf(sim::Cycle cycle) const;
  void flush();

  const Recording& recording_;
  Write write_;
  uint64_t mostBytes_;
  uint64_t written_ = 0;
  std::string pending_;
  std::exception_ptr failure_;
  /// The start of the earliest slice that was left out.
  std::optional<sim::Cycle> cut_;
  /// By track, whether the file has a slice of it.
  std::vector<bool> isWritten_;
};

}  // namespace tilegauge::report
