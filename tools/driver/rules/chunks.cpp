#include "tools/driver/rules/chunks.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/base/file.h"
#include "isa/base/text.h"
#include "tools/driver/plan/program_file.h"
#include "tools/driver/rules/expected.h"
#include "tools/driver/rules/texts.h"

namespace tilegauge::driver {
namespace {

constexpr std::string_view kMarker = "// -----";
constexpr std::string_view kBlank = " \t\r\n";

/// Where the line's comment starts, if that is a marker. A longer row of dashes is a banner.
size_t markerIn(std::string_view line) {
  const size_t comment = line.find("//");
  if (comment == std::string_view::npos) return comment;
  line.remove_prefix(comment);
  return line.starts_with(kMarker) && !line.substr(kMarker.size()).starts_with('-') ? comment
                                                                                    : std::string_view::npos;
}

/// Each part has blank lines in place of what comes before it.
std::vector<std::string> partsOf(const InputText& file) {
  std::vector<std::string> parts;
  std::string part;
  size_t linesBefore = 0;
  size_t number = 0;
  uint64_t bytes = 0;
  const auto finish = [&] {
    if (!withoutLeadingComments(part).empty() || hasDirective(part)) {
      bytes += parts.emplace_back(std::string(linesBefore, '\n') + part).size();
      if (bytes > kMaxProgramBytes) {
        throw Unsupported({file.path},
                          "the file has too many parts for its length to be split, as each is "
                          "given all lines before it; make several files of it");
      }
    }
    part.clear();
    linesBefore = number;
  };
  for (const std::string_view line : linesOf(file.text)) {
    ++number;
    const size_t marker = markerIn(line);
    part += line.substr(0, marker);
    if (marker != std::string_view::npos) finish();
  }
  finish();
  if (parts.empty()) {
    throw InputError({file.path},
                     "the file has nothing but comments and markers, so there is nothing to judge");
  }
  return parts;
}

/// Programs with several parts go through them in step.
std::vector<Input> splitPrograms(const Input& input) {
  std::vector<Input> inputs = {input};
  for (const InputText& program : programsOf(input, textOf(input), false)) {
    if (program.text.find(kMarker) == std::string::npos) continue;
    std::vector<std::string> parts = partsOf(program);
    if (parts.size() == 1) continue;
    if (inputs.size() == 1) inputs.resize(parts.size(), input);
    if (inputs.size() != parts.size()) {
      throw InputError({program.path},
                       fmt::format("{} where another program of {} has {}; each needs one part, or as many",
                                   counted(parts.size(), "part"), input.path, inputs.size()));
    }
    for (size_t i = 0; i < parts.size(); ++i) inputs[i].programs[program.path] = std::move(parts[i]);
  }
  return inputs;
}

}  // namespace

std::vector<Input> splitInput(const Input& input) {
  Input whole = input;
  if (!whole.contents) whole.contents = readFile(input.path, kMaxProgramBytes);
  const InputText file = textOf(whole);
  if (file.text.empty()) return {whole};
  std::vector<Input> chunks;
  for (std::string& part : partsOf(file)) {
    for (Input& chunk : splitPrograms({input.path, std::move(part), input.programs}))
      chunks.push_back(std::move(chunk));
  }
  return chunks;
}

uint32_t firstLineOf(const Input& chunk) {
  if (!chunk.contents) return 1;
  const std::string_view text = chunk.programs.empty() ? *chunk.contents : chunk.programs.begin()->second;
  return 1 + std::ranges::count(text.substr(0, text.find_first_not_of(kBlank)), '\n');
}

}  // namespace tilegauge::driver
