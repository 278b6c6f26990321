#include "tools/driver/rules/texts.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "isa/base/file.h"
#include "isa/base/text.h"
#include "tools/driver/plan/program_file.h"
#include "tools/driver/workload/workload.h"

namespace tilegauge::driver {
namespace {

InputText decode(const std::string& path, std::string bytes) {
  const Language language = languageOf(path, bytes);
  if (bytes.starts_with("ML\xefR")) return {path};
  return {path, decodeText(std::move(bytes), path), language == Language::Workload};
}

std::vector<Word> filesNamed(const InputText& text, bool withLibraries) {
  try {
    const Workload workload = readWorkload(text.text, text.path, folderOf(text.path));
    std::vector<Word> files = withLibraries ? workload.libraries : std::vector<Word>();
    for (const CallRequest& call : workload.calls) files.push_back(call.program);
    return files;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

InputText textOf(const Input& input) {
  return decode(input.path, input.contents ? *input.contents : readFile(input.path, kMaxProgramBytes));
}

std::vector<InputText> programsOf(const Input& input, const InputText& own, bool withLibraries) {
  std::vector<InputText> programs;
  if (!own.isWorkload) return programs;
  for (const Word& file : filesNamed(own, withLibraries)) {
    if (std::ranges::count(programs, file.text, &InputText::path) != 0) continue;
    Input program{file.text};
    if (input.programs.contains(file.text)) program.contents = input.programs.at(file.text);
    // A pipe can be read only once, and that is left to the command.
    if (std::error_code error; !program.contents && !std::filesystem::is_regular_file(file.text, error))
      continue;
    try {
      programs.push_back(textOf(program));
    } catch (const Error&) {
      continue;
    }
  }
  return programs;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

}  // namespace tilegauge::driver
