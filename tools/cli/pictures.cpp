#include "tools/cli/pictures.h"

#include <fmt/core.h>

#include <optional>

#include "isa/base/output_file.h"
#include "isa/base/text.h"
#include "tools/cli/streams.h"
#include "tools/report/html/page.h"
#include "tools/report/trace/trace_writer.h"

namespace tilegauge::cli {
namespace {

template <typename Value>
Value readOption(const char* option, const std::string& text, Value (*parse)(std::string_view)) {
  try {
    return text.empty() ? Value() : parse(text);
  } catch (const InputError& error) {
    throw InputError({}, fmt::format("{}: {}", option, error.what()));
  }
}

report::Selection selectionOf(const PictureLine& line) {
  if (line.trace.empty() && line.html.empty() && !(line.traceTiles + line.traceCycles).empty()) {
    throw InputError({}, fmt::format("{} limits a timeline, so it needs --trace or --html",
                                     line.traceTiles.empty() ? "--trace-cycles" : "--trace-tiles"));
  }
  return {readOption("--trace-tiles", line.traceTiles, report::parseTiles),
          readOption("--trace-cycles", line.traceCycles, report::parseCycles)};
}

void warn(const std::string& file, const std::string& message) {
  complain(printable(fmt::format("{}: warning: {}", file == "-" ? "tilegauge" : file, message)) + '\n');
}

}  // namespace

struct Pictures::State {
  explicit State(const PictureLine& given) : line(given), recording(selectionOf(given)) {
    if (!line.html.empty()) sketch.emplace(recording);
    if (line.trace.empty()) return;
    trace.emplace(recording, [this](std::string_view bytes) {
      if (line.trace == "-") return say(bytes);
      if (!traceFile) traceFile.emplace(line.trace);
      traceFile->write(bytes);
    });
  }

  PictureLine line;
  report::Recording recording;
  std::optional<report::Sketch> sketch;
  std::optional<report::TraceWriter> trace;
  std::optional<OutputFile> traceFile;
  report::Sources sources;
};

Pictures::Pictures(const PictureLine& line) : state_(std::make_unique<State>(line)) {}
Pictures::~Pictures() = default;

void Pictures::attach(driver::Options& options) {
  if (state_->sketch || state_->trace) options.timeline = &state_->recording;
}

void Pictures::keep(const driver::Input& input) {
  if (state_->sketch && input.contents) state_->sources.add(input.path, *input.contents);
}

void Pictures::prepare(const std::vector<std::string>& filesRead) {
  cli::prepare(state_->line.trace, filesRead);
  cli::prepare(state_->line.html, filesRead);
  for (const std::string& path : filesRead) state_->sources.addFile(path);
}

void Pictures::finish(const report::Report& report) {
  auto& [line, recording, sketch, trace, traceFile, sources] = *state_;
  if (sketch) deliver(line.html, report::toHtml(report, sources, &*sketch));
  if (trace) {
    trace->finish(report);
    if (traceFile) traceFile->commit();
    if (const std::optional<std::string> cut = trace->warning()) warn(line.trace, *cut);
  }
  // A page that nobody limited shows what there is.
  if (!trace && describe(recording.selection()).empty()) return;
  for (const std::string& warning : recording.warnings()) warn(trace ? line.trace : line.html, warning);
}

}  // namespace tilegauge::cli
